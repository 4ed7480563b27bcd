package outbox

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// perSecond is how many messages Lark takes for one chat, and how many patches for one card.
const perSecond = 5

// backoff doubles from first to most.
type backoff struct{ first, most time.Duration }

// whileParked is slow, since every try counts against the monthly quota.
var whileParked = backoff{time.Minute, 6 * time.Hour}

// after is shortened by up to a quarter, so that threads which failed together drift apart.
func (b backoff) after(failures int) time.Duration {
	d := min(b.first<<min(failures, 20), b.most)
	return d - rand.N(d/4)
}

// sleep returns early if woken, and reports false if ctx has ended.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-wake:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// pace holds, for each of a chat's sends in a second, the time when it is free again.
type pace chan time.Time

func (o *Outbox) paceOf(id chat.ChatID) pace {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.paces[id] == nil {
		o.paces[id] = make(pace, perSecond)
		for range perSecond {
			o.paces[id] <- time.Time{}
		}
	}
	return o.paces[id]
}

// keep runs send within the rate. The second counts from its end, because Lark
// may have seen it at any time until then.
func (p pace) keep(ctx context.Context, send func() error) error {
	free := <-p // whoever holds one gives it back when ctx ends
	defer func() { p <- time.Now().Add(time.Second) }()
	if !sleep(ctx, time.Until(free), nil) {
		return ctx.Err()
	}
	return send()
}
