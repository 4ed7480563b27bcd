package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/doctor"
	"github.com/botmux/botmux/internal/operator/selftest"
)

func selftestCommand(locate locator) *cobra.Command {
	cmd := commandGroup("selftest", "Try what botmux depends on")
	for _, name := range chat.AgentNames {
		cmd.AddCommand(selftestAgentCommand(locate, name))
	}
	cmd.AddCommand(selftestLarkCommand(locate))
	return cmd
}

func selftestAgentCommand(locate locator, name chat.AgentName) *cobra.Command {
	var executable string
	cmd := &cobra.Command{
		Use:   string(name),
		Short: fmt.Sprintf("Try the installed %s with botmux, with no network and at no cost", selftest.Product(name)),
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := selftestAgent(cmd, locate, name, executable); err != nil {
				return errors.New(err.Error()) // the status is 1 whatever the cause, and never service.ExitConfig
			}
			return nil
		},
	}
	usage := fmt.Sprintf("the %s `executable`, instead of %s.command", selftest.Product(name), name)
	cmd.Flags().StringVar(&executable, string(name), "", usage)
	return cmd
}

func selftestAgent(cmd *cobra.Command, locate locator, name chat.AgentName, executable string) error {
	began := time.Now()
	cfg, err := selftestConfig(cmd, locate)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a closed output must not end the process before it has cleaned up

	configured := map[chat.AgentName]string{chat.Claude: cfg.Claude.Command, chat.Codex: cfg.Codex.Command}
	version, err := selftest.Run(ctx, selftest.Options{
		Agent:    name,
		Botmux:   self,
		Command:  cmp.Or(executable, configured[name]),
		StateDir: cfg.StateDir,
		OnResult: func(result selftest.Result) {
			finding := doctor.Finding{Check: result.Check, Verdict: doctor.Failed, Text: result.Text}
			if result.Passed {
				finding.Verdict = doctor.Passed
			}
			printFinding(cmd.OutOrStdout(), finding)
		},
	})
	fmt.Fprintln(cmd.OutOrStdout())
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s %s passed, in %.1f s.\n", selftest.Product(name), version, time.Since(began).Seconds())
	return nil
}

// selftestConfig returns the defaults if setup has not made the file yet.
func selftestConfig(cmd *cobra.Command, locate locator) (config.Config, error) {
	path, err := locate()
	if err != nil {
		return config.Config{}, err
	}
	_, err = os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) && !cmd.Flag("config").Changed {
		return config.Load(os.DevNull)
	}
	cfg, err := loadAsDaemonWould(cmd.Context(), path)
	return cfg, errors.Join(err, os.Unsetenv(config.EnvSecret))
}
