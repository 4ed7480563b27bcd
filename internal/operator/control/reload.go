package control

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/support/retry"
)

const reloadPoll = 20 * time.Millisecond

// ErrUnconfirmed means that the daemon was told to reload, and is too old to say what came of it.
var ErrUnconfirmed = errors.New("the running botmux is too old to say whether it has reloaded: see its log")

// Reload has the daemon reload its configuration, and returns the reason if it refuses the file.
// It asks by SIGHUP, since the socket has no route that changes access.
func (c Client) Reload(ctx context.Context) error {
	before, err := c.BriefStatus(ctx)
	if err != nil {
		return err
	}
	pid, err := c.PID(ctx)
	if err != nil {
		return err
	}
	if err := syscall.Kill(pid, syscall.SIGHUP); err != nil {
		return fmt.Errorf("signal botmux (pid %d): %w", pid, err)
	}
	if before.Version == "" {
		return ErrUnconfirmed
	}

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for retry.Sleep(ctx, reloadPoll) == nil {
		now, err := c.BriefStatus(ctx)
		switch {
		case err != nil:
			return err
		case now.Reloads.Attempts == before.Reloads.Attempts:
			continue
		case now.Reloads.Problem != "":
			return fmt.Errorf("nothing was reloaded, and the old settings stay: %s", now.Reloads.Problem)
		default:
			return nil
		}
	}
	return ErrFrozen
}
