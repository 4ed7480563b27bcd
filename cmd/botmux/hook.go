package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/control"
)

// hookCommand never fails: on any trouble it prints no decision, and Claude's own dialog stays.
func hookCommand(load loader) *cobra.Command {
	return &cobra.Command{
		Use: "hook", Short: "Pass a hook call of Claude Code's to the daemon", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			if err := passHook(cmd, load); err != nil && !errors.Is(err, control.ErrDown) {
				fmt.Fprintln(cmd.ErrOrStderr(), "botmux:", err)
			}
		},
	}
}

func passHook(cmd *cobra.Command, load loader) error {
	var call hook.Call
	if err := json.NewDecoder(cmd.InOrStdin()).Decode(&call); err != nil {
		return err
	}
	call.Called = time.Now()
	cfg, err := load()
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(call)
	if err != nil {
		return err
	}
	answer, err := callDaemon(cmd.Context(), control.Client(cfg.StateDir), call.Event, encoded)
	if err != nil {
		return err
	}
	var decision hook.Decision
	if err := json.Unmarshal(answer, &decision); err != nil {
		return err
	}
	output, err := decision.Output(call.Event)
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(output)
	return err
}

// callDaemon waits for as long as a person needs, or else only for a moment.
func callDaemon(ctx context.Context, daemon control.Client, event hook.Event, call json.RawMessage) (json.RawMessage, error) {
	if event != hook.PermissionRequest {
		return daemon.Notify(ctx, call)
	}
	claudeLives := func() bool { return claude.ProcessAbove(os.Getppid()) != "" }
	return daemon.Ask(ctx, call, claudeLives)
}

func hooksCommand(load loader) *cobra.Command {
	edit := func(add bool, done string) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, _ []string) error {
			cfg, err := load()
			if err != nil && add {
				return err
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			settings := filepath.Join(terminal.ConfigDir(os.Environ()), "settings.json")
			hooks := hook.Set{Command: hook.Command(self, cfg.Path)}
			if add {
				version, _ := claude.CheckVersion(cmd.Context(), cfg.Claude.Command) // without one, it gets the hooks that every version has
				hooks.Events = claude.HooksFor(version, claude.Wishes{Words: cfg.Progress == config.ProgressLive, Speakers: true})
			}
			changed, err := hook.Install(settings, hooks)
			if err != nil {
				return err
			}
			if !changed {
				done = "Nothing had to change in"
			}
			fmt.Fprintln(cmd.OutOrStdout(), done, settings)
			return nil
		}
	}
	cmd := group("hooks", "Give approval cards to the Claudes that you adopt")
	cmd.AddCommand(
		&cobra.Command{Use: "install", Short: "Add botmux's hooks to your Claude settings", Args: cobra.NoArgs, RunE: edit(true, "Added the hooks to")},
		&cobra.Command{Use: "uninstall", Short: "Take botmux's hooks out of your Claude settings", Args: cobra.NoArgs, RunE: edit(false, "Removed the hooks from")},
	)
	return cmd
}
