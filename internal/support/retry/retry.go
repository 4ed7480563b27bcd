// Package retry has the one backoff by which botmux waits between attempts.
package retry

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Pauses gives the pause before each next attempt, and can be reset after a success.
type Pauses = backoff.BackOff

// Backoff returns pauses that double from first up to longest. Each varies by a
// quarter, so that callers which failed together drift apart.
func Backoff(first, longest time.Duration) Pauses {
	return &backoff.ExponentialBackOff{
		InitialInterval:     first,
		MaxInterval:         longest,
		Multiplier:          2,
		RandomizationFactor: 0.25,
	}
}

// UntilDone repeats work until it succeeds, and reports false if ctx ends first.
// It calls onFailure with the first failure only.
func UntilDone(ctx context.Context, pauses Pauses, work func() error, onFailure func(error)) bool {
	for isFirst := true; ctx.Err() == nil; isFirst = false {
		err := work()
		if err == nil {
			return true
		}
		if isFirst && ctx.Err() == nil {
			onFailure(err)
		}
		_ = Sleep(ctx, pauses.NextBackOff()) // the loop's condition sees the end of ctx
	}
	return false
}

// Sleep waits for d. It returns the error of ctx if that has ended.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
