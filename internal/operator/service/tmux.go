package service

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/agent/tmux"
)

// ExecTmux replaces this process with the state directory's tmux server. If a daemon has
// started one already, this process only waits for that server to end, after which systemd restarts it.
func ExecTmux(ctx context.Context, stateDir string) error {
	if err := errors.Join(tmux.Check(), os.MkdirAll(stateDir, 0o700)); err != nil {
		return err
	}
	server := tmux.Private(stateDir)
	cmd := server.Command(ctx, "-D")
	if isServerUp(ctx, server) {
		// Nothing ever signals this channel, so the wait lasts as long as the server.
		cmd = server.Command(ctx, "wait-for", "botmux-server-ends")
	}
	if err := os.Chdir(cmd.Dir); err != nil {
		return err
	}
	return syscall.Exec(cmd.Path, cmd.Args, cmd.Environ())
}

const (
	awaitTimeout = 20 * time.Second
	awaitPoll    = 20 * time.Millisecond
)

// AwaitTmux returns once the state directory's tmux server answers.
func AwaitTmux(ctx context.Context, stateDir string) error {
	ctx, cancel := context.WithTimeout(ctx, awaitTimeout)
	defer cancel()
	server := tmux.Private(stateDir)
	for !isServerUp(ctx, server) {
		if ctx.Err() != nil {
			return fmt.Errorf("no tmux server answers on %s: run `botmux doctor`", server)
		}
		time.Sleep(awaitPoll)
	}
	return nil
}

// EndTmux ends the state directory's tmux server with all its agents, if there is one.
// Stopping the tmux unit does not end a server that a daemon has started.
func EndTmux(ctx context.Context, stateDir string) error {
	server := tmux.Private(stateDir)
	if !isServerUp(ctx, server) {
		return nil
	}
	return server.End(ctx)
}

func isServerUp(ctx context.Context, server tmux.Server) bool {
	_, err := server.PID(ctx)
	return err == nil
}
