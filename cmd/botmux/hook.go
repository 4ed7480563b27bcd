package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/operator/control"
)

// hookCommand never fails: on any trouble it prints no decision, and Claude's own dialog stays.
func hookCommand(load loader) *cobra.Command {
	return &cobra.Command{
		Use: "hook", Short: "Pass a hook call of Claude Code's to the daemon", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			err := passHook(cmd, load)
			if err != nil && !errors.Is(err, control.ErrDown) {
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

// callDaemon waits for as long as it takes if a person has to decide, and otherwise only for a moment.
func callDaemon(ctx context.Context, daemon control.Client, event hook.Event, call json.RawMessage) (json.RawMessage, error) {
	if event != hook.PermissionRequest {
		return daemon.Notify(ctx, call)
	}
	claudeLives := func() bool { return claude.ProcessAbove(os.Getppid()) != "" }
	return daemon.Ask(ctx, call, claudeLives)
}
