package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/service"
)

// withAdvice adds to the error of a call to the daemon what to do about it.
func withAdvice(ctx context.Context, cfg config.Config, err error) error {
	return service.For(cfg.Path).Explain(ctx, control.Client(cfg.StateDir), err)
}

// configFlag returns the --config flag as it was given, or "", to be added to a command that botmux suggests.
func configFlag(cmd *cobra.Command) string {
	if flag := cmd.Flag("config"); flag.Changed {
		return fmt.Sprintf(" --config %q", flag.Value)
	}
	return ""
}
