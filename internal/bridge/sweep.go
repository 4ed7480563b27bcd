package bridge

import (
	"context"
	"errors"
	"os"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/store"
)

// leftSessionsKept is how long it is remembered that a session was another conversation's.
const leftSessionsKept = 30 * 24 * time.Hour

// Sweep ends the agents that no conversation has any more, and deletes what is left of
// conversations that closed longer ago than limits.retention. The agent's own records stay.
func (b *Bridge) Sweep(ctx context.Context) error {
	return errors.Join(b.discardOrphans(ctx), b.deleteExpired())
}

// discardOrphans is for a database that was removed or replaced while its agents ran on.
// A conversation is committed before its launch, so one that is just starting is no orphan.
func (b *Bridge) discardOrphans(ctx context.Context) error {
	var failures error
	for _, id := range b.options.Agent.Launched() {
		open, err := b.store.OpenConversation(id)
		if err == nil && open == nil {
			b.options.Log.Info("ending an agent whose conversation is gone", zap.String("conversation", string(id)))
			err = b.options.Agent.Discard(ctx, id)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

func (b *Bridge) deleteExpired() error {
	cfg, now := b.options.Config, time.Now()
	expired, err := b.store.ExpiredConversations(now.Add(-cfg.Limits.Retention.Duration))
	if err != nil {
		return err
	}
	for _, id := range expired {
		// The row goes last, so a sweep that is cut short is taken up again.
		if err := errors.Join(b.options.DeleteStream(id), os.RemoveAll(cfg.AttachmentDir(string(id)))); err != nil {
			return err
		}
		if err := b.store.UpdateHost(func(tx *store.HostTx) error { return tx.DeleteConversation(id) }); err != nil {
			return err
		}
	}
	return b.store.UpdateHost(func(tx *store.HostTx) error { return tx.PruneLeftSessions(now.Add(-leftSessionsKept)) })
}
