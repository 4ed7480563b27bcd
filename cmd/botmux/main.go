// Command botmux lets people drive Claude Code from Lark or Feishu.
// This package holds the subcommands and the wiring, and nothing else.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/store"
)

// version is set by the release build.
var version string

// exitConfig is EX_CONFIG: starting again will not help, and the systemd units do not.
const exitConfig = 78

func main() {
	if err := rootCommand().Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "botmux:", err)
		if needsOperator(err) {
			os.Exit(exitConfig)
		}
		os.Exit(1)
	}
}

// needsOperator reports whether an error stays until a person acts.
func needsOperator(err error) bool {
	for _, lasting := range []error{
		config.ErrInvalid, tmux.ErrUnusable, store.ErrLocked, store.ErrNewer, store.ErrDamaged, convstream.ErrCorrupt, convstream.ErrFormatVersion,
	} {
		if errors.Is(err, lasting) {
			return true
		}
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
	root := &cobra.Command{Use: "botmux", Short: "Drive Claude Code from Lark or Feishu", SilenceUsage: true, SilenceErrors: true}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see %s --help", err, cmd.CommandPath())
	})
	path := root.PersistentFlags().String("config", config.DefaultPath(), "the configuration `file`")
	load := func() (config.Config, error) { return config.Load(*path) }
	locate := func() (string, error) { return filepath.Abs(config.Resolve(".", *path)) }
	root.AddCommand(
		setupCommand(locate), serviceCommand(locate, load), doctorCommand(locate), selftestCommand(locate), tmuxServerCommand(load),
		runCommand(load), statusCommand(load), attachCommand(load), logCommand(load), replayCommand(),
		sendCommand(load), hookCommand(load), hooksCommand(load), demoCommand(), versionCommand(), launchCommand(),
	)
	return root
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

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			build, _ := debug.ReadBuildInfo() // every module build has it
			fmt.Fprintf(cmd.OutOrStdout(), "botmux %s %s/%s\n", cmp.Or(version, build.Main.Version), runtime.GOOS, runtime.GOARCH)
		},
	}
}

// launchCommand is the first process of a managed pane.
func launchCommand() *cobra.Command {
	return &cobra.Command{
		Use: "launch FILE", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return terminal.Exec(args[0]) },
	}
}
