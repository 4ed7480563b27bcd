//go:build linux

package main

import (
	"context"
	"errors"
	"sync"
	"time"
)

// pair has one value for the released botmux, and one for this build.
type pair[T any] struct{ released, current T }

// each applies a function to both values of a pair, one after the other.
func each[T, U any](p pair[T], apply func(T) U) pair[U] {
	return pair[U]{released: apply(p.released), current: apply(p.current)}
}

// tryEach is each for a function that can fail.
func tryEach[T, U any](p pair[T], apply func(T) (U, error)) (pair[U], error) {
	released, releasedErr := apply(p.released)
	current, currentErr := apply(p.current)
	return pair[U]{released: released, current: current}, errors.Join(releasedErr, currentErr)
}

// rivals are two worlds that differ only in their botmux.
type rivals struct{ worlds pair[*world] }

// sideBySide starts a world for each build, and closes both after use.
func (b bench) sideBySide(ctx context.Context, claude string, use func(rivals) error) error {
	earlier := b
	earlier.botmux = b.released
	return earlier.within(ctx, claude, func(released *world) error {
		return b.within(ctx, claude, func(current *world) error {
			return use(rivals{pair[*world]{released: released, current: current}})
		})
	})
}

// open starts conversations in both worlds by turns until each has n, and returns their first turns.
func (r rivals) open(ctx context.Context, n int) (pair[[]turn], error) {
	opened := len(r.worlds.current.threads)
	return r.byTurns(n-opened, 0, func(w *world, i int) (turn, error) { return w.talk(ctx, opened+i, 1) })
}

// oneByOne makes n turns in both worlds by turns, going round the conversations, with a pause before each.
func (r rivals) oneByOne(ctx context.Context, n, scale int, pause time.Duration) (pair[[]turn], error) {
	return r.byTurns(n, pause, func(w *world, i int) (turn, error) { return w.talk(ctx, i%len(w.threads), scale) })
}

// byTurns alternates between the worlds, so that a busy machine slows both alike.
func (r rivals) byTurns(n int, pause time.Duration, makeTurn func(w *world, i int) (turn, error)) (turns pair[[]turn], err error) {
	for i := range n {
		made, err := tryEach(r.worlds, func(w *world) (turn, error) {
			time.Sleep(pause)
			return makeTurn(w, i)
		})
		if err != nil {
			return turns, err
		}
		turns.released = append(turns.released, made.released)
		turns.current = append(turns.current, made.current)
	}
	return turns, nil
}

// idle measures both daemons over the same stretch with nothing to do.
func (r rivals) idle(stretch time.Duration) (memory, cpu pair[float64]) {
	var measuring sync.WaitGroup
	measuring.Go(func() { memory.released, cpu.released = r.worlds.released.idle(stretch) })
	measuring.Go(func() { memory.current, cpu.current = r.worlds.current.idle(stretch) })
	measuring.Wait()
	return memory, cpu
}

func (r rivals) wantOnePostEach() error {
	return errors.Join(r.worlds.released.wantOnePostEach(), r.worlds.current.wantOnePostEach())
}

// percentiles returns a percentile of one span of each build's turns, in milliseconds.
func percentiles(turns pair[[]turn], span func(turn) time.Duration, p int) pair[float64] {
	return each(turns, func(turns []turn) float64 { return percentile(spans(turns, span), p) })
}

func medians(turns pair[[]turn], span func(turn) time.Duration) pair[float64] {
	return percentiles(turns, span, 50)
}
