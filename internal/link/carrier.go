package link

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
	"github.com/botmux/botmux/internal/support/wakeup"
)

const (
	// Window is how many rows of one queue can be on their way at once.
	Window = 16
	// removalDelay is how long a delivered row stays in its queue. Removing it takes a
	// commit, which would otherwise come just when the receiver has to act on the row.
	removalDelay = 250 * time.Millisecond
)

// Carrier hands the rows of one queue to their receiver. Those of one conversation go one
// at a time, so they keep their order, and a row that is slow or fails holds up no other conversation.
type Carrier[T any] struct {
	queue   store.Queue[T]
	deliver func(context.Context, T) error
	log     *zap.Logger
	// window has a token for each delivery that is under way.
	window       chan struct{}
	hasDelivered wakeup.Signal

	mu    sync.Mutex
	lanes map[chat.ConversationID]*lane
	// delivered are the rows that the receiver has committed, and that are still in the queue.
	delivered []int64
}

// lane has the rows of one conversation that are not delivered yet.
type lane struct {
	rows []int64
	// since is when the first of them became the first.
	since time.Time
}

// NewCarrier starts nothing. deliver returns nil once the receiver has committed a row.
func NewCarrier[T any](queue store.Queue[T], deliver func(context.Context, T) error, log *zap.Logger) *Carrier[T] {
	return &Carrier[T]{
		queue:        queue,
		deliver:      deliver,
		log:          log,
		window:       make(chan struct{}, Window),
		hasDelivered: wakeup.New(),
		lanes:        map[chat.ConversationID]*lane{},
	}
}

// Run works until ctx ends. A carrier runs only once.
func (c *Carrier[T]) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { c.removeDelivered(ctx) })

	var last int64
	for {
		var added []store.QueueEntry
		c.untilDone(ctx, func() (err error) {
			added, err = c.queue.After(last)
			return err
		})
		for _, entry := range added {
			last = entry.Seq
			isNewLane := c.addToLane(entry)
			if isNewLane {
				running.Go(func() { c.runLane(ctx, entry) })
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-c.queue.Added():
		}
	}
}

// HeldUp returns the conversations whose next row has been on its way for longer than patience.
func (c *Carrier[T]) HeldUp(patience time.Duration) []chat.ConversationID {
	c.mu.Lock()
	defer c.mu.Unlock()
	var heldUp []chat.ConversationID
	for id, l := range c.lanes {
		if time.Since(l.since) > patience {
			heldUp = append(heldUp, id)
		}
	}
	return heldUp
}

func (c *Carrier[T]) addToLane(entry store.QueueEntry) (isNewLane bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.lanes[entry.Conversation]
	if l == nil {
		l = &lane{since: time.Now()}
		c.lanes[entry.Conversation] = l
	}
	l.rows = append(l.rows, entry.Seq)
	return len(l.rows) == 1
}

// runLane delivers a row, and then the later ones of its conversation until there are none.
func (c *Carrier[T]) runLane(ctx context.Context, first store.QueueEntry) {
	for seq, hasMore := first.Seq, true; hasMore; {
		isDelivered := c.untilDone(ctx, func() error { return c.deliverRow(ctx, seq) })
		if !isDelivered {
			return
		}
		seq, hasMore = c.advance(first.Conversation)
	}
}

func (c *Carrier[T]) deliverRow(ctx context.Context, seq int64) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case c.window <- struct{}{}:
		defer func() { <-c.window }()
	}
	payload, err := c.queue.Payload(seq)
	if payload == nil {
		return err
	}
	return c.deliver(ctx, *payload)
}

// advance notes that a lane's first row is delivered, and returns the next. A lane with no more rows is dropped.
func (c *Carrier[T]) advance(id chat.ConversationID) (next int64, hasMore bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.lanes[id]
	c.delivered = append(c.delivered, l.rows[0])
	c.hasDelivered.Raise()
	l.rows = l.rows[1:]
	l.since = time.Now()
	if len(l.rows) == 0 {
		delete(c.lanes, id)
		return 0, false
	}
	return l.rows[0], true
}

// removeDelivered takes rows out of the queue, some time after their delivery.
func (c *Carrier[T]) removeDelivered(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.hasDelivered:
		}
		if err := retry.Sleep(ctx, removalDelay); err != nil {
			return
		}
		c.mu.Lock()
		rows := c.delivered
		c.delivered = nil
		c.mu.Unlock()
		c.untilDone(ctx, func() error { return c.queue.Remove(rows) })
	}
}

// untilDone repeats work until it succeeds, and reports false if ctx ends first. It logs the first failure.
func (c *Carrier[T]) untilDone(ctx context.Context, work func() error) bool {
	pauses := retry.Backoff(100*time.Millisecond, 3*time.Second)
	return retry.UntilDone(ctx, pauses, func() error { return panics.AsError(work) }, func(err error) {
		c.log.Warn("something could not be handed over between the front and the host, and will be tried again", zap.Error(err))
	})
}
