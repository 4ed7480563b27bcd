package front

import (
	"context"
	"sync/atomic"
	"time"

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
	inProgress atomic.Int32
	lastEnd    atomic.Int64 // in Unix nanoseconds
}

func (b *burst) begin() { b.inProgress.Add(1) }

func (b *burst) end() {
	b.lastEnd.Store(time.Now().UnixNano())
	b.inProgress.Add(-1)
}

func (b *burst) waitUntilOver(ctx context.Context) {
	for start := time.Now(); time.Since(start) < longestBurst; {
		pause := burstGap - time.Since(time.Unix(0, b.lastEnd.Load()))
		if b.inProgress.Load() > 0 {
			pause = burstGap
		}
		if pause <= 0 {
			return
		}
		if err := retry.Sleep(ctx, pause); err != nil {
			return
		}
	}
}
