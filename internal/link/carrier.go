package link

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
)

// removalDelay is how long a received row stays in its queue. Removing it takes a
// commit, which would otherwise come just when the receiver has to act on the row.
const removalDelay = 250 * time.Millisecond

// carrier hands the rows of one queue to their receiver.
type carrier[T any] struct {
	queue   store.Queue[T]
	receive func(T) error
	// received are the rows that the receiver has committed, and that are still in the queue.
	received []int64
}

func newCarrier[T any](queue store.Queue[T], receive func(T) error) *carrier[T] {
	return &carrier[T]{queue: queue, receive: receive}
}

// run works until ctx ends.
func (c *carrier[T]) run(ctx context.Context, log *zap.Logger) {
	pauses := retry.Backoff(100*time.Millisecond, 5*time.Second)
	var removalDue <-chan time.Time
	for {
		var tryAgain <-chan time.Time
		if err := c.carryPending(); err != nil {
			log.Error("something could not be handed over between the front and the host, and will be tried again", zap.Error(err))
			tryAgain = time.After(pauses.NextBackOff())
		} else {
			pauses.Reset()
		}
		if removalDue == nil && len(c.received) > 0 {
			removalDue = time.After(removalDelay)
		}

		select {
		case <-ctx.Done():
			return
		case <-c.queue.Added():
		case <-tryAgain:
		case <-removalDue:
			removalDue = nil
			c.removeReceived()
		}
	}
}

// carryPending goes through the queue once. A row that fails holds up only its own conversation.
//
// A long pass removes rows as it goes. Otherwise a daemon that keeps being restarted
// would hand over the same first rows each time, and never come to the last.
func (c *carrier[T]) carryPending() error {
	rows, failures := c.queue.Pending(c.received...)
	heldUp := map[chat.ConversationID]bool{}
	removalDue := time.Now().Add(removalDelay)
	for _, row := range rows {
		if time.Now().After(removalDue) {
			c.removeReceived()
			removalDue = time.Now().Add(removalDelay)
		}
		if heldUp[row.Conversation] {
			continue
		}
		if err := panics.AsError(func() error { return c.receive(row.Payload) }); err != nil {
			heldUp[row.Conversation] = true
			failures = errors.Join(failures, err)
			continue
		}
		c.received = append(c.received, row.Seq)
	}
	return failures
}

// removeReceived leaves the rows for the next time if it fails. The store's health shows why.
func (c *carrier[T]) removeReceived() {
	if err := c.queue.Remove(c.received); err == nil {
		c.received = nil
	}
}
