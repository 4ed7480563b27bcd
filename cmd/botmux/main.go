// Command botmux lets people drive Claude Code or Codex from Lark or Feishu.
// This package holds the subcommands and the wiring, and nothing else.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/launch"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/service"
	"github.com/botmux/botmux/internal/store"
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
	if withStatus, hasOwn := errors.AsType[exitError](err); hasOwn {
		os.Exit(withStatus.status)
	}
	if needsOperator(err) {
		os.Exit(service.ExitConfig)
	}
	os.Exit(1)
}

// exitError is an error with an exit status of its own.
type exitError struct {
	status int
	error
}

// needsOperator reports whether an error stays until a person acts.
func needsOperator(err error) bool {
	for _, lasting := range []error{
		config.ErrInvalid, tmux.ErrUnusable, store.ErrLocked, store.ErrNewer, store.ErrDamaged, convstream.ErrCorrupt, convstream.ErrFormatVersion,
		fleet.ErrKeys,
	} {
		if errors.Is(err, lasting) {
			return true
		}
	}
	if refusal, isFromFront := errors.AsType[*fleet.Refusal](err); isFromFront {
		return refusal.EndsMembership()
	}
	refusal, ok := errors.AsType[*lark.Error](err)
	return ok && refusal.Class == lark.Parked
}

type (
	// locator returns the absolute path that --config names.
	locator = func() (string, error)
	// loader reads the configuration there.
	loader = func() (config.Config, error)
)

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
	find := func() (config.Config, error) { return loadDespiteTypos(*path, root.ErrOrStderr()) }

	addGroup(root, "Setting up", setupCommand(locate), serviceCommand(locate, load, find), runCommand(load), hooksCommand(load), demoCommand())
	addGroup(root, "Several machines", fleetCommand(load), joinCommand(locate))
	addGroup(root, "Day to day", statusCommand(find), attachCommand(find), logCommand(find), reloadCommand(find))
	addGroup(root, "Work that starts by itself", askCommand(find), scheduleCommand(find))
	addGroup(root, "When something is wrong", doctorCommand(locate), selftestCommand(locate), replayCommand())
	addGroup(root, "Run by an agent", sendCommand(find), hookCommand(find))
	root.AddCommand(versionCommand(), manCommand(), tmuxServerCommand(load), launchCommand())
	return root
}

// loadDespiteTypos is for the commands that need only the state directory. A daemon
// that is running does not mind a file that has been spoilt since, so neither do they.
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

// muteSDK keeps standard output for the command. Lark's SDK prints notes there, and has no option against it.
func muteSDK(cmd *cobra.Command, _ []string) (err error) {
	cmd.SetOut(os.Stdout)
	os.Stdout, err = os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	return err
}

// group is a command that only holds others. Left to itself, cobra would let a misspelt one succeed.
func group(name, short string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
}

// launchCommand is the first process of a managed pane.
func launchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "launch FILE", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return launch.Exec(args[0]) },
	}
}
