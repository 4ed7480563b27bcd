package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const maxRequest = 32 << 20

// Listen opens the socket. The caller holds the state directory's lock, so one that is there is stale.
func Listen(stateDir string) (l *net.UnixListener, err error) {
	path := filepath.Join(stateDir, socketName)
	if err := os.RemoveAll(path); err != nil {
		return nil, err
	}
	err = withAddress(stateDir, func(address string) error {
		l, err = net.ListenUnix("unix", &net.UnixAddr{Name: address})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("open the local socket: %w", err)
	}
	return l, os.Chmod(path, 0o600)
}

// Serve answers calls until ctx ends. A hook that is still waiting then is cut off, and calls the next daemon.
func Serve(ctx context.Context, l *net.UnixListener, d Daemon) error {
	var calls sync.WaitGroup
	defer calls.Wait()
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	for {
		conn, err := l.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil { // out of descriptors, which passes
			time.Sleep(100 * time.Millisecond)
			continue
		}
		calls.Go(func() { serve(ctx, conn, d) })
	}
}

func serve(ctx context.Context, conn *net.UnixConn, d Daemon) {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	var req request
	if json.NewDecoder(io.LimitReader(conn, maxRequest)).Decode(&req) != nil {
		// Without an answer, a hook would take this for a restart and call again.
		_ = json.NewEncoder(conn).Encode(response{Error: fmt.Sprintf("the request is unreadable, or larger than %d MB", maxRequest>>20)})
		return
	}
	watching.Go(func() {
		_, _ = io.Copy(io.Discard, conn) // until the caller is gone
		hangUp()
	})
	var resp response
	caller, err := peer(conn)
	switch {
	case err != nil:
	case req.Hook != nil:
		resp.Decision, err = d.Hook(ctx, caller, *req.Hook)
	case req.Send != nil:
		err = d.Send(caller, *req.Send)
	case req.Wake != "":
		err = d.Wake(req.Wake)
	default:
		resp.Status, err = d.Status()
	}
	if err != nil {
		resp.Error = err.Error()
	}
	if ctx.Err() == nil {
		_ = json.NewEncoder(conn).Encode(resp) // a caller that has left needs no answer
	}
}

func peer(conn *net.UnixConn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	failed := raw.Control(func(fd uintptr) { pid, err = peerPID(int(fd)) })
	return pid, errors.Join(failed, err)
}
