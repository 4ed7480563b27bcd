package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/doctor"
	"github.com/botmux/botmux/internal/operator/service"
)

func serviceCommand(locate locator, load, loadLeniently loader) *cobra.Command {
	cmd := commandGroup("service", "Keep botmux running, under your user's systemd, or launchd on macOS")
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
			Short: "Stop the daemon and its agents, and remove the units",
			Args:  cobra.NoArgs,
			RunE:  func(cmd *cobra.Command, _ []string) error { return uninstallService(cmd, locate, loadLeniently) },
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
			printLog := service.For(path).PrintLog
			if service.UsesLaunchd {
				printLog = service.For(path).LaunchAgent().PrintLog
			}
			return printLog(cmd.Context(), options, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	cmd.Flags().BoolVarP(&options.Follow, "follow", "f", false, "keep printing what is added")
	cmd.Flags().UintVarP(&options.Lines, "lines", "n", 50, "start this `number` of lines before the end")
	cmd.Flags().BoolVar(&options.OnlyWarnings, "warnings", false, "print only warnings and errors")
	return cmd
}

func uninstallService(cmd *cobra.Command, locate locator, loadLeniently loader) error {
	ctx := cmd.Context()
	out := cmd.OutOrStdout()
	path, err := locate()
	if err != nil {
		return err
	}
	units := service.For(path)
	uninstall, removed := units.Uninstall, units.Unit()+" and "+units.TmuxUnit()
	if service.UsesLaunchd {
		uninstall, removed = units.LaunchAgent().Uninstall, units.LaunchAgent().File()
	}
	if err := uninstall(ctx); err != nil {
		return err
	}
	fmt.Fprintf(out, "Removed %s. The configuration and the state stay.\n", removed)

	cfg, err := loadLeniently()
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
	if err := checkCredentials(ctx, cfg); err != nil {
		return err
	}

	self, err := os.Executable()
	if err != nil {
		return err
	}
	install := installUnits
	if service.UsesLaunchd {
		install = installLaunchAgent
	}
	if err := install(ctx, out, service.For(cfg.Path), self); err != nil {
		return err
	}
	fmt.Fprintf(out, "Check it with `botmux doctor%s`.\n", configFlag(cmd))
	return nil
}

// checkCredentials fails if Lark refuses the app, or a host lacks its keys. The start of the unit
// would not show a wrong secret, since the daemon reports ready before it has heard from Lark.
func checkCredentials(ctx context.Context, cfg config.Config) error {
	if cfg.Fleet.IsHost() {
		_, err := fleet.HostKeys(cfg.FleetDir())
		return err
	}
	err := lark.New(lark.Config(cfg.Lark), zap.NewNop(), nil).Probe(ctx)
	if needsOperator(err) {
		return err
	}
	return nil // the daemon waits out an outage
}

func installLaunchAgent(ctx context.Context, out io.Writer, s service.Service, self string) error {
	agent := s.LaunchAgent()
	variables, err := agent.Install(ctx, self, os.Environ())
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Started %s under launchd. It runs while you are logged in. Its log: %s\n", agent.Label(), s.Command("service logs"))
	fmt.Fprintf(out, "Its environment, in %s: %s\n", agent.File(), strings.Join(variables, " "))
	fmt.Fprintln(out, "Warning: botmux has never been run on macOS. Please report how it goes.")
	return nil
}

func installUnits(ctx context.Context, out io.Writer, units service.Service, self string) error {
	variables, err := units.Install(ctx, self, os.Environ())
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Started %s. Its log: %s\n", units.Unit(), units.Command("service logs"))
	fmt.Fprintf(out, "Its environment, in %s: %s\n", units.EnvFile(), strings.Join(variables, " "))
	if err := service.CheckLingering(ctx); err != nil {
		fmt.Fprintln(out, "Warning:", err)
	}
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
