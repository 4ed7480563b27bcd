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

// BecomeTmux replaces this process with the state directory's tmux server. If a daemon has
// started one already, it only waits for that one's end, on which systemd starts it again.
func BecomeTmux(ctx context.Context, stateDir string) error {
	if err := errors.Join(tmux.Check(), os.MkdirAll(stateDir, 0o700)); err != nil {
		return err
	}
	server := tmux.Private(stateDir)
	cmd := server.Command(ctx, "-D")
	if answers(ctx, server) {
		cmd = server.Command(ctx, "wait-for", "botmux-server-ends")
	}
	if err := os.Chdir(cmd.Dir); err != nil {
		return err
	}
	return syscall.Exec(cmd.Path, cmd.Args, cmd.Environ())
}

// AwaitTmux returns once the state directory's tmux server answers.
func AwaitTmux(ctx context.Context, stateDir string) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	for server := tmux.Private(stateDir); !answers(ctx, server); time.Sleep(20 * time.Millisecond) {
		if ctx.Err() != nil {
			return fmt.Errorf("no tmux server answers on %s: run `botmux doctor`", server)
		}
	}
	return nil
}

func answers(ctx context.Context, server tmux.Server) bool {
	return server.Command(ctx, "list-sessions").Run() == nil
}
