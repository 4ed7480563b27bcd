package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/config"
)

func hooksCommand(load loader) *cobra.Command {
	cmd := commandGroup("hooks", "Give approval cards to the Claudes that you adopt")
	cmd.AddCommand(
		&cobra.Command{
			Use:   "install",
			Short: "Add botmux's hooks to your Claude settings",
			Args:  cobra.NoArgs,
			RunE:  func(cmd *cobra.Command, _ []string) error { return installHooks(cmd, load) },
		},
		&cobra.Command{
			Use:   "uninstall",
			Short: "Take botmux's hooks out of your Claude settings",
			Args:  cobra.NoArgs,
			RunE:  func(cmd *cobra.Command, _ []string) error { return uninstallHooks(cmd, load) },
		},
	)
	return cmd
}

func installHooks(cmd *cobra.Command, load loader) error {
	cfg, err := load()
	if err != nil {
		return err
	}
	version, _ := claude.CheckVersion(cmd.Context(), cfg.Claude.Command) // without one, it gets the hooks that every version has
	events := claude.HooksFor(version, claude.OptionalHooks{Words: cfg.Progress == config.ProgressLive, Speakers: true})
	return setHooks(cmd.OutOrStdout(), cfg.Path, events, "Added the hooks to")
}

func uninstallHooks(cmd *cobra.Command, load loader) error {
	cfg, _ := load() // only its path is needed, and the file may be gone already
	return setHooks(cmd.OutOrStdout(), cfg.Path, nil, "Removed the hooks from")
}

// setHooks leaves the person's Claude settings with hooks for just these events, and prints the report if that changes them.
func setHooks(out io.Writer, configPath string, events []hook.Event, report string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	settings := filepath.Join(terminal.ConfigDir(os.Environ()), "settings.json")
	changed, err := hook.Install(settings, hook.Set{Command: hook.Command(self, configPath), Events: events})
	if err != nil {
		return err
	}
	if !changed {
		report = "Nothing had to change in"
	}
	fmt.Fprintln(out, report, settings)
	return nil
}
