package front

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
)

const (
	// burstGap is how long intake has to be quiet for a burst to count as over.
	burstGap = 8 * time.Millisecond
	// longestBurst bounds the wait for that.
	longestBurst = 2 * time.Second
)

// burst tells the router whether messages are still coming in. Lark's SDK hands
// over a burst in any order, so routing waits for its end and then sorts it.
type burst struct {
	mu      sync.Mutex
	lastEnd time.Time
	// arriving has the time of writing of each message that is being stored.
	arriving []time.Time
	// missable has the same for each message that was arriving at any time since the router began its last read.
	missable []time.Time
}

// begin notes that a message is being stored, until end is called.
func (b *burst) begin(written time.Time) (end func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.arriving = append(b.arriving, written)
	b.missable = append(b.missable, written)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		i := slices.IndexFunc(b.arriving, written.Equal)
		b.arriving = slices.Delete(b.arriving, i, i+1)
		b.lastEnd = time.Now()
	}
}

func (b *burst) timeUntilOver() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.arriving) > 0 {
		return burstGap
	}
	return burstGap - time.Since(b.lastEnd)
}

func (b *burst) waitUntilOver(ctx context.Context) {
	for start := time.Now(); time.Since(start) < longestBurst; {
		pause := b.timeUntilOver()
		if pause <= 0 {
			return
		}
		if err := retry.Sleep(ctx, pause); err != nil {
			return
		}
	}
}

// withoutOvertakers reads the inbox, and leaves out what was written later than a
// message that was being stored meanwhile. The router runs again once that is stored.
func (b *burst) withoutOvertakers(read func() ([]store.Message, error)) ([]store.Message, error) {
	b.mu.Lock()
	b.missable = slices.Clone(b.arriving)
	b.mu.Unlock()

	messages, err := read()

	b.mu.Lock()
	defer b.mu.Unlock()
	overtakes := func(m store.Message) bool { return slices.ContainsFunc(b.missable, m.Created.After) }
	return slices.DeleteFunc(messages, overtakes), err
}
