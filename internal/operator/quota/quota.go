// Package quota counts the daemon's calls to Lark in this calendar month, since a free tenant has few.
//
// The count is saved within a minute of a call and when the daemon stops, so a crash forgets at most a minute's calls.
// It may be too high, since Lark does not charge for every kind of call. It knows nothing of the tenant's other apps.
package quota

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
	"github.com/botmux/botmux/internal/support/wakeup"
)

const (
	// FreeCalls is how many calls a month all the apps of a free tenant have together.
	FreeCalls = 10_000
	// NearlySpent is the count from which an operator is warned.
	NearlySpent = FreeCalls * 8 / 10

	saveAfter = time.Minute
)

// Counter is safe for concurrent use.
type Counter struct {
	store   store.Front
	zone    *time.Location
	unsaved wakeup.Signal

	mu    sync.Mutex
	month store.Month
	calls int
}

// Load returns a counter that goes on from what was saved. Its months begin at midnight in the given zone.
func Load(st store.Front, zone *time.Location) (*Counter, error) {
	c := &Counter{store: st, zone: zone, unsaved: wakeup.New()}
	c.month = c.thisMonth()
	calls, err := st.LarkCalls(c.month)
	c.calls = calls
	return c, err
}

func (c *Counter) thisMonth() store.Month { return store.MonthOf(time.Now().In(c.zone)) }

// Add counts one call. It does not wait for the disk.
func (c *Counter) Add() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := c.thisMonth(); now != c.month {
		c.month = now
		c.calls = 0
	}
	c.calls++
	c.unsaved.Raise()
}

// ThisMonth returns the month that it is now, and its calls so far.
func (c *Counter) ThisMonth() (store.Month, int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := c.thisMonth(); now != c.month {
		return now, 0
	}
	return c.month, c.calls
}

// Run saves the count until ctx ends, and then once more. While there are no calls it does nothing.
func (c *Counter) Run(ctx context.Context, log *zap.Logger) {
	for {
		select {
		case <-ctx.Done():
		case <-c.unsaved:
		}
		stopping := retry.Sleep(ctx, saveAfter)
		month, calls := c.ThisMonth()
		err := c.store.Update(func(tx *store.FrontTx) error { return tx.SaveLarkCalls(month, calls) })
		if err != nil {
			log.Warn("the month's count of Lark calls could not be saved", zap.Error(err))
		}
		if stopping != nil {
			return
		}
	}
}
