package main

import (
	"context"
	"fmt"
	"io"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/service"
)

type (
	// locator returns the absolute path that --config names.
	locator = func() (string, error)
	// loader reads the configuration there.
	loader = func() (config.Config, error)
)

// loadDespiteTypos is for the commands that need only the state directory. A daemon
// that is running does not mind a file that has been broken since, so neither do they.
func loadDespiteTypos(path string, warnings io.Writer) (config.Config, error) {
	cfg, err := config.Load(path)
	if err == nil {
		return cfg, nil
	}
	salvaged, isSure := config.Salvage(path)
	if !isSure {
		return cfg, err
	}
	fmt.Fprintln(warnings, "Warning: mend this before botmux next starts:", err)
	return salvaged, nil
}

// loadAsDaemonWould reads the configuration in the service's environment, if there is a service.
// This process keeps that environment.
func loadAsDaemonWould(ctx context.Context, path string) (config.Config, error) {
	units := service.For(path)
	if units.Exists(ctx) {
		if err := units.TakeEnvironment(ctx); err != nil {
			return config.Config{}, err
		}
	}
	return config.Load(path)
}
