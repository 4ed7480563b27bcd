package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/operator/doctor"
	"github.com/botmux/botmux/internal/operator/service"
)

func serviceCommand(locate locator, load, find loader) *cobra.Command {
	cmd := group("service", "Keep botmux running, under your user's systemd")
	cmd.AddCommand(
		&cobra.Command{
			Use:   "install",
			Short: "Write the units with this shell's PATH and proxy, and start or restart the daemon",
			Args:  cobra.NoArgs,
			RunE:  func(cmd *cobra.Command, _ []string) error { return installService(cmd, load) },
		},
		&cobra.Command{
			Use:   "status",
			Short: "Show whether the units run, and if not, why",
			Args:  cobra.NoArgs,
			RunE:  runChecks(locate, doctor.RunOnService),
		},
		serviceLogsCommand(locate),
		&cobra.Command{
			Use:   "uninstall",
			Short: "Stop the daemon and its Claudes, and remove the units",
			Args:  cobra.NoArgs,
			RunE:  func(cmd *cobra.Command, _ []string) error { return uninstallService(cmd, locate, find) },
		},
	)
	return cmd
}

func serviceLogsCommand(locate locator) *cobra.Command {
	var options service.LogOptions
	cmd := &cobra.Command{
		Use:   "logs",
		Short: "Print the end of the service's log",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			path, err := locate()
			if err != nil {
				return err
			}
			return service.For(path).PrintLog(cmd.Context(), options, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	cmd.Flags().BoolVarP(&options.Follow, "follow", "f", false, "keep printing what is added")
	cmd.Flags().UintVarP(&options.Lines, "lines", "n", 50, "start this `number` of lines before the end")
	cmd.Flags().BoolVar(&options.OnlyWarnings, "warnings", false, "print only warnings and errors")
	return cmd
}

func uninstallService(cmd *cobra.Command, locate locator, find loader) error {
	ctx := cmd.Context()
	out := cmd.OutOrStdout()
	path, err := locate()
	if err != nil {
		return err
	}
	units := service.For(path)
	if err := units.Uninstall(ctx); err != nil {
		return err
	}
	fmt.Fprintf(out, "Removed %s and %s. The configuration and the state stay.\n", units.Unit(), units.TmuxUnit())

	cfg, err := find()
	if err != nil {
		fmt.Fprintln(out, "Warning: a tmux server outside the units was not looked for, since state_dir is not known:", err)
		return nil
	}
	return service.EndTmux(ctx, cfg.StateDir)
}

func installService(cmd *cobra.Command, load loader) error {
	ctx := cmd.Context()
	out := cmd.OutOrStdout()
	cfg, err := load()
	if err != nil {
		return err
	}
	if err := errors.Join(cfg.Check(), tmux.Check()); err != nil {
		return err
	}
	// Check the credentials now. The daemon reports ready before it has heard
	// from Lark, so a wrong secret would not make the unit fail to start.
	if err := lark.New(lark.Config(cfg.Lark), zap.NewNop(), nil).Probe(ctx); needsOperator(err) {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	units := service.For(cfg.Path)
	variables, err := units.Install(ctx, self, os.Environ())
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Started %s. Its log: %s\n", units.Unit(), units.Command("service logs"))
	fmt.Fprintf(out, "Its environment, in %s: %s\n", units.EnvFile(), strings.Join(variables, " "))
	if err := service.CheckLingering(ctx); err != nil {
		fmt.Fprintln(out, "Warning:", err)
	}
	fmt.Fprintf(out, "Check it with `botmux doctor%s`.\n", configFlag(cmd))
	return nil
}

// tmuxServerCommand is what the tmux unit runs.
func tmuxServerCommand(load loader) *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:    "tmux-server",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := load()
			if err != nil {
				return err
			}
			// Every pane would inherit the secret from the server.
			if err := os.Unsetenv(config.EnvSecret); err != nil {
				return err
			}
			if wait {
				return service.AwaitTmux(cmd.Context(), cfg.StateDir)
			}
			return service.ExecTmux(cmd.Context(), cfg.StateDir)
		},
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "only wait until it answers")
	return cmd
}
