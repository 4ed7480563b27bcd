// Package link carries inputs from a front down to a host, and updates back up.
//
// Each direction makes the same promise. The sender commits a row to its queue.
// The receiver commits what the row holds, under a key that makes a repeat
// harmless. Only then is the row removed. So nothing is lost or done twice,
// wherever a crash comes, and the rows of one conversation keep their order.
//
// Memory joins a front and a host that run in one process.
package link

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
)

// Host is the end of a link where conversations live.
type Host interface {
	// Receive returns once the input is committed, now or at an earlier call.
	Receive(chat.Input) error
	// Conversations lists the open ones.
	Conversations() ([]chat.Summary, error)
}

// Front is the end of a link that faces the chat.
type Front interface {
	// Apply returns once the update is committed, now or at an earlier call.
	Apply(chat.Update) error
}

// Memory is a link within one process, whose two ends share a store.
type Memory struct {
	store *store.Store
	host  Host
	log   *zap.Logger
}

// NewMemory starts nothing.
func NewMemory(st *store.Store, host Host, log *zap.Logger) *Memory {
	return &Memory{store: st, host: host, log: log}
}

// Conversations is how the front asks for the open conversations.
func (m *Memory) Conversations() ([]chat.Summary, error) { return m.host.Conversations() }

// Run carries rows in both directions until ctx ends.
func (m *Memory) Run(ctx context.Context, front Front) {
	var running sync.WaitGroup
	running.Go(func() { carry(ctx, m.store.Downlink(), m.host.Receive, m.log) })
	running.Go(func() { carry(ctx, m.store.Uplink(), front.Apply, m.log) })
	running.Wait()
}

// carry hands the rows of a queue to their receiver, for as long as ctx lasts.
func carry[T any](ctx context.Context, queue store.Queue[T], receive func(T) error, log *zap.Logger) {
	pauses := retry.Backoff(100*time.Millisecond, 5*time.Second)
	for {
		var tryAgain <-chan time.Time
		if err := carryPending(queue, receive); err != nil {
			log.Error("something could not be handed over between the front and the host, and will be tried again", zap.Error(err))
			tryAgain = time.After(pauses.NextBackOff())
		} else {
			pauses.Reset()
		}
		select {
		case <-ctx.Done():
			return
		case <-queue.Added():
		case <-tryAgain:
		}
	}
}

// carryPending goes through the queue once. A row that fails holds up only its own conversation.
func carryPending[T any](queue store.Queue[T], receive func(T) error) error {
	rows, failures := queue.Pending()
	heldUp := map[chat.ConversationID]bool{}
	var received []int64
	for _, row := range rows {
		if heldUp[row.Conversation] {
			continue
		}
		if err := panics.AsError(func() error { return receive(row.Payload) }); err != nil {
			heldUp[row.Conversation] = true
			failures = errors.Join(failures, err)
			continue
		}
		received = append(received, row.Seq)
	}
	if len(received) == 0 {
		return failures
	}
	return errors.Join(failures, queue.Remove(received))
}
