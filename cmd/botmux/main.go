// Command botmux lets people drive Claude Code or Codex from Lark or Feishu.
// This package holds the subcommands and the wiring, and nothing else.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/launch"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/service"
)

func main() {
	err := rootCommand().Execute()
	if err == nil {
		return
	}
	message := fmt.Sprintln("botmux:", err)
	if service.LogsToJournal() {
		message = service.WithPriority(zap.ErrorLevel, message)
	}
	fmt.Fprint(os.Stderr, message)
	os.Exit(exitStatusFor(err))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "botmux",
		Short:         "Drive Claude Code or Codex from Lark or Feishu",
		Long:          description + "\n\n" + firstSteps,
		Version:       versionWithPlatform(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("botmux {{.Version}}\n")
	root.Flags().Bool("version", false, "print the version")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see %s --help", err, cmd.CommandPath())
	})
	path := root.PersistentFlags().String("config", config.DefaultPath(), "the configuration `file`")
	load := func() (config.Config, error) { return config.Load(*path) }
	locate := func() (string, error) { return filepath.Abs(config.Resolve(".", *path)) }
	loadLeniently := func() (config.Config, error) { return loadDespiteTypos(*path, root.ErrOrStderr()) }

	addGroup(root, "Setting up",
		setupCommand(locate), serviceCommand(locate, load, loadLeniently), runCommand(load), hooksCommand(load), demoCommand())
	addGroup(root, "Several machines", fleetCommand(load), joinCommand(locate))
	addGroup(root, "Day to day",
		statusCommand(loadLeniently), attachCommand(loadLeniently), logCommand(loadLeniently), reloadCommand(loadLeniently))
	addGroup(root, "Work that starts by itself", askCommand(loadLeniently), scheduleCommand(loadLeniently))
	addGroup(root, "When something is wrong", doctorCommand(locate), selftestCommand(locate), replayCommand())
	addGroup(root, "Run by an agent", sendCommand(loadLeniently), hookCommand(loadLeniently))
	root.AddCommand(versionCommand(), manCommand(), tmuxServerCommand(load), launchCommand())
	return root
}

// muteSDK keeps standard output for the command. Lark's SDK prints notes there, and has no option against it.
func muteSDK(cmd *cobra.Command, _ []string) (err error) {
	cmd.SetOut(os.Stdout)
	os.Stdout, err = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	return err
}

// commandGroup is a command that only holds others. Without Args and RunE, cobra would let a misspelt one succeed.
func commandGroup(name, short string) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}

// untilInterrupted returns a context that ends with Ctrl+C, a kill or the closing of the terminal, so that a command can clean up.
func untilInterrupted(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// launchCommand is the first process of a managed pane.
func launchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "launch FILE", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return launch.Exec(args[0]) },
	}
}
