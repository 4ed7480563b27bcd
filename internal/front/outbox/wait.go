package outbox

import (
	"context"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/retry"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// callsPerSecond is how many messages Lark takes for one chat, and how many patches for one card.
const callsPerSecond = 5

// The pauses before a call is tried again after a temporary failure.
const (
	firstPause   = 200 * time.Millisecond
	longestPause = 30 * time.Second
)

// The pauses while a post is parked, which means that it cannot be delivered until a person
// fixes something. They are long, because every try counts against Lark's monthly quota.
const (
	firstParkedPause   = time.Minute
	longestParkedPause = 6 * time.Hour
)

// sleepUnlessWoken waits for d, or until wake is raised. It returns the error of ctx if that has ended.
func sleepUnlessWoken(ctx context.Context, d time.Duration, wake wakeup.Signal) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-wake:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// rateLimiter keeps the messages to one chat within callsPerSecond.
type rateLimiter struct {
	// slots has an entry for each call that a second allows: the time from which it may be used again.
	slots chan time.Time
}

func newRateLimiter() *rateLimiter {
	limiter := &rateLimiter{slots: make(chan time.Time, callsPerSecond)}
	for range callsPerSecond {
		limiter.slots <- time.Time{}
	}
	return limiter
}

func (o *Outbox) limiterOf(id chat.ChatID) *rateLimiter {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.limiters[id] == nil {
		o.limiters[id] = newRateLimiter()
	}
	return o.limiters[id]
}

// do waits for a free slot and then calls send. The slot is free again one second after
// send has returned, because Lark may have counted the call at any time until then.
func (l *rateLimiter) do(ctx context.Context, send func() error) error {
	freeAt := <-l.slots // This need not watch ctx, since the holders give their slots back when ctx ends.
	defer func() { l.slots <- time.Now().Add(time.Second) }()
	if err := retry.Sleep(ctx, time.Until(freeAt)); err != nil {
		return err
	}
	return send()
}
