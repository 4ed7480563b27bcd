package front

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
)

const (
	// burstGap is how long intake has to be quiet for a burst to count as over.
	burstGap = 8 * time.Millisecond
	// loneGap is the same for a message that has come alone so far. Those of a burst come far closer together than that.
	loneGap = time.Millisecond
	// freshFor is how old a message may be to count as lone. An older one is likely to be part of a backlog.
	freshFor = time.Second
	// longestBurst bounds the wait for that.
	longestBurst = 2 * time.Second
)

// burst tells the router whether messages are still coming in. Lark's SDK hands
// over a burst in any order, so routing waits for its end and then sorts it.
type burst struct {
	mu      sync.Mutex
	lastEnd time.Time
	// isLone says that the latest message was written just now, and had no other just before it.
	isLone bool
	// arriving has the messages that have been pushed, and are not stored yet.
	arriving []arrival
	// missable has those that were arriving at any time since the router began its last read.
	missable []arrival
}

// arrival is a message on its way into the inbox.
type arrival struct {
	written     time.Time
	lane        lane
	mentionsBot bool
	// isSlow says that it may wait for a call to Lark. It then holds up only its own lane.
	isSlow bool
}

func arrivalOf(m chat.Message) arrival {
	return arrival{written: m.Created, lane: laneOf(m), mentionsBot: m.MentionsBot}
}

// holdsUp reports whether a stored message has to wait for this one.
func (a arrival) holdsUp(m store.Message) bool {
	return m.Created.After(a.written) && (!a.isSlow || a.lane == laneOf(m.Message))
}

// begin notes that a message is being stored, until end is called.
func (b *burst) begin(m chat.Message) (end func()) { return b.add(arrivalOf(m)) }

// beginSlow is begin for a message about which Lark may have to be asked first.
func (b *burst) beginSlow(m chat.Message) (end func()) {
	a := arrivalOf(m)
	a.isSlow = true
	return b.add(a)
}

func (b *burst) add(a arrival) (end func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	followsAnother := len(b.arriving) > 0 || time.Since(b.lastEnd) < burstGap
	isFresh := time.Since(a.written).Abs() < freshFor
	b.isLone = isFresh && !followsAnother
	b.arriving = append(b.arriving, a)
	b.missable = append(b.missable, a)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		i := slices.Index(b.arriving, a)
		b.arriving = slices.Delete(b.arriving, i, i+1)
		b.lastEnd = time.Now()
	}
}

// hasMentionIn reports whether a message that mentions the bot is arriving in a lane.
func (b *burst) hasMentionIn(in lane) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.arriving, func(a arrival) bool { return a.lane == in && a.mentionsBot })
}

func (b *burst) timeUntilOver() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	gap := burstGap
	if b.isLone {
		gap = loneGap
	}
	isBeingStored := func(a arrival) bool { return !a.isSlow }
	if slices.ContainsFunc(b.arriving, isBeingStored) {
		return gap
	}
	return gap - time.Since(b.lastEnd)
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
	overtakes := func(m store.Message) bool {
		return slices.ContainsFunc(b.missable, func(a arrival) bool { return a.holdsUp(m) })
	}
	return slices.DeleteFunc(messages, overtakes), err
}
