package codex

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/launch"
	"github.com/botmux/botmux/internal/support/retry"
)

const temporaryServerTimeout = 30 * time.Second

func ignoreMessage(appserver.Message) {}

// askTemporaryServer starts an app-server just to ask it something, and then ends it. It loads no thread, and trusts the directory.
func (l Launcher) askTemporaryServer(ctx context.Context, directory string, ask func(context.Context, *appserver.Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, temporaryServerTimeout)
	defer cancel()
	scratch, err := os.MkdirTemp("", "botmux-codex")
	if err != nil {
		return err
	}
	socket := filepath.Join(scratch, "server.sock")
	defer removeSocket(socket) //nolint:errcheck // it is in the temporary directory

	argv := l.serverArgv(socket, directory)
	server := exec.CommandContext(ctx, argv[0], argv[1:]...)
	server.Dir = directory
	server.Env = launch.WithoutTerminal(l.Env)
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) } // npm's wrapper passes this on
	server.WaitDelay = time.Second
	if err := server.Start(); err != nil {
		return err
	}
	var running sync.WaitGroup
	running.Go(func() {
		_ = server.Wait() // whatever its status, nothing more can be asked
		cancel()
	})
	defer running.Wait()
	defer cancel()

	client, err := dialOnceListening(ctx, socket)
	if err != nil {
		return fmt.Errorf("`%s app-server` did not start: %w", l.Command, err)
	}
	defer client.Close()
	return ask(ctx, client)
}

func dialOnceListening(ctx context.Context, socket string) (*appserver.Client, error) {
	for {
		client, err := appserver.Dial(ctx, socket, ignoreMessage)
		if !errors.Is(err, appserver.ErrNoServer) {
			return client, err
		}
		if err := retry.Sleep(ctx, startPause); err != nil {
			return nil, appserver.ErrNoServer
		}
	}
}
