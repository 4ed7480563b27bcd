package larksim

import (
	"time"
)

// limiter keeps the rate limits.
type limiter struct {
	world *world
	rates map[string][]time.Time // the recent calls that count against each limit
}

func newLimiter(w *world) *limiter { return &limiter{world: w, rates: map[string][]time.Time{}} }

// throttle counts a call against a limit and returns 0. If the limit is reached, it returns how long to wait instead.
func (l *limiter) throttle(key string, limit int, per time.Duration) time.Duration {
	if l.world.opts.NoRateLimits {
		return 0
	}
	recent := l.rates[key]
	now := l.world.now()
	if len(recent) == limit {
		if wait := recent[0].Add(per).Sub(now); wait > 0 {
			return wait
		}
		recent = recent[1:]
	}
	l.rates[key] = append(recent, now)
	return 0
}
