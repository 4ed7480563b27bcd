package bridge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/workspace"
)

// leftSessionsKept is how long it is remembered that a session was another conversation's.
const leftSessionsKept = 30 * 24 * time.Hour

// Sweep ends the agents that no conversation has any more. It closes the managed conversations that have been unused
// for limits.retention, and deletes what is left of those that closed so long ago. The agent's own records stay.
func (b *Bridge) Sweep(ctx context.Context) error {
	now := time.Now()
	expiry, err := b.store.Expiry(now, b.options.Config.Limits.Retention.Duration)
	if err != nil {
		return err
	}
	forgotten := expiry.OlderThan(now.Add(-leftSessionsKept))
	return errors.Join(
		b.discardOrphans(ctx),
		b.closeUnused(ctx, expiry),
		b.deleteExpired(ctx, expiry),
		b.store.Update(func(tx *store.HostTx) error { return tx.PruneLeftSessions(forgotten) }),
	)
}

// discardOrphans ends the agents that have no conversation, as after the database was removed or replaced.
// A conversation is committed before its agent is launched, so an agent that is just starting is no orphan.
func (b *Bridge) discardOrphans(ctx context.Context) error {
	var failures error
	for _, installed := range b.agents {
		for _, id := range installed.Launched() {
			open, err := b.store.OpenConversation(id)
			if err == nil && open == nil {
				b.options.Log.Info("ending an agent whose conversation is gone", zap.String("conversation", string(id)))
				err = installed.Discard(ctx, id)
			}
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

func (b *Bridge) closeUnused(ctx context.Context, expiry store.Period) error {
	unused, err := b.store.UnusedConversations(expiry)
	if err != nil {
		return err
	}
	return b.forEachDormant(ctx, unused, func(id chat.ConversationID) error { return b.closeIfUnused(ctx, id, expiry.Before) })
}

func (b *Bridge) closeIfUnused(ctx context.Context, id chat.ConversationID, usedBefore time.Time) error {
	state, stateErr := loadState(b.store, id)
	arrivals, arrivalsErr := loadArrivals(b.store, id)
	if err := errors.Join(stateErr, arrivalsErr); err != nil {
		return err
	}
	change := conversation.Expire(time.Now(), usedBefore, *state, arrivals)
	if change.IsEmpty() {
		return nil
	}
	log := b.options.Log.With(zap.String("conversation", string(id)))
	log.Info("closing a conversation that was unused for limits.retention")
	if worktree := state.Record.Worktree; worktree.Path != "" {
		if err := b.worktrees.Remove(ctx, workspace.Worktree(worktree)); err != nil {
			log.Info("its worktree is kept", zap.String("path", worktree.Path), zap.Error(err))
		}
	}
	return b.commit(id, change)
}

func (b *Bridge) deleteExpired(ctx context.Context, expiry store.Period) error {
	expired, err := b.store.ExpiredConversations(expiry)
	if err != nil {
		return err
	}
	return b.forEachDormant(ctx, expired, func(id chat.ConversationID) error {
		// The row goes last, so a sweep that is cut short is taken up again.
		if err := errors.Join(b.options.DeleteStream(id), os.RemoveAll(b.options.Config.AttachmentDir(string(id)))); err != nil {
			return err
		}
		return b.store.Update(func(tx *store.HostTx) error { return tx.DeleteConversation(id) })
	})
}

// forEachDormant goes on after a failure, and returns the first. A conversation that has a loop is left to the next sweep.
func (b *Bridge) forEachDormant(ctx context.Context, ids []chat.ConversationID, change func(chat.ConversationID) error) error {
	var firstFailure error
	for _, id := range ids {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := b.loops.whileDormant(id, func() error { return change(id) })
		if err != nil && firstFailure == nil {
			firstFailure = fmt.Errorf("conversation %s: %w", id, err)
		}
	}
	return firstFailure
}

// KeptCheckpoint returns the agent and the checkpoint of a conversation whose stream is to be kept.
// They are empty if there is no such conversation, or if that closed longer ago than the retention.
func KeptCheckpoint(st store.Host, id chat.ConversationID, retention time.Duration) (chat.AgentName, agent.Checkpoint, error) {
	row, err := st.Conversation(id)
	if row == nil {
		return "", "", err
	}
	expiry, err := st.Expiry(time.Now(), retention)
	hasExpired := !row.Closed.IsZero() && expiry.Holds(row.Closed)
	if err != nil || hasExpired {
		return "", "", err
	}
	return row.Agent, agent.Checkpoint(row.Checkpoint), nil
}
