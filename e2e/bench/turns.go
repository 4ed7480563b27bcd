//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	usual      = 5 // conversations
	tenfoldRow = "… median with a message and an answer ten times the size"
)

// real measures with the real Claude Code.
func (b bench) real(ctx context.Context) error {
	return b.sideBySide(ctx, b.claude, func(r rivals) error {
		first, err := r.open(ctx, usual)
		if err != nil {
			return err
		}
		time.Sleep(2 * time.Second) // the last Claude is still starting up
		turns, err := r.oneByOne(ctx, 60, 1, 200*time.Millisecond)
		if err != nil {
			return err
		}
		memory, cpu := r.idle(30 * time.Second)
		unshared := each(r.worlds, func(w *world) float64 { return ownMemory(w.PID()) })
		large, err := r.oneByOne(ctx, 15, 10, 200*time.Millisecond)
		if err != nil {
			return err
		}
		printComparison("Real Claude, groups: event to answer in Lark, median", "%.0f ms", medians(turns, turn.roundTrip))
		printComparison(tenfoldRow, "%.0f ms", medians(large, turn.roundTrip))
		printComparison("… event to model request", "%.0f ms", medians(turns, turn.toModel))
		printComparison("… model's last byte to answer in Lark", "%.0f ms", medians(turns, turn.toLark))
		printComparison("Real Claude: first answer of a new conversation, median", "%.0f ms", medians(first, turn.roundTrip))
		printComparison("Idle memory (PSS), 5 conversations", "%.1f MB", memory)
		printComparison("… without the pages of the program's file", "%.1f MB", unshared)
		printComparison("Idle CPU, 5 conversations", "%.3f %%", cpu)
		return r.wantOnePostEach()
	})
}

// direct measures with the real Claude Code in a direct chat, where no hook has to name the writer of each message.
func (b bench) direct(ctx context.Context) error {
	return b.sideBySide(ctx, b.claude, func(r rivals) error {
		talk := func(w *world, _ int) (turn, error) { return w.talkDirectly(ctx) }
		if _, err := r.byTurns(1, 0, talk); err != nil {
			return err
		}
		time.Sleep(2 * time.Second) // Claude is still starting up
		turns, err := r.byTurns(60, 250*time.Millisecond, talk)
		if err != nil {
			return err
		}
		printComparison("Real Claude, direct chat: event to answer in Lark, median", "%.0f ms", medians(turns, turn.roundTrip))
		printComparison("… event to model request", "%.0f ms", medians(turns, turn.toModel))
		return r.wantOnePostEach()
	})
}

// own measures the daemon's share, with the stand-in, which takes next to no time.
func (b bench) own(ctx context.Context) error {
	return b.sideBySide(ctx, b.standin, func(r rivals) error {
		if _, err := r.open(ctx, usual); err != nil {
			return err
		}
		turns, err := r.oneByOne(ctx, 200, 1, 30*time.Millisecond)
		if err != nil {
			return err
		}
		large, err := r.oneByOne(ctx, 50, 10, 30*time.Millisecond)
		if err != nil {
			return err
		}
		if _, err := r.open(ctx, 10*usual); err != nil {
			return err
		}
		memory, cpu := r.idle(30 * time.Second)

		printComparison("Stand-in: event to model request, median", "%.1f ms", medians(turns, turn.toModel))
		printComparison("… 99th percentile", "%.1f ms", percentiles(turns, turn.toModel, 99))
		printComparison(tenfoldRow, "%.1f ms", medians(large, turn.toModel))
		printComparison("Stand-in: model's last byte to answer in Lark, median", "%.1f ms", medians(turns, turn.toLark))
		printComparison(tenfoldRow, "%.1f ms", medians(large, turn.toLark))
		printComparison("Idle memory (PSS), 50 conversations", "%.1f MB", memory)
		printComparison("Idle CPU, 50 conversations", "%.3f %%", cpu)
		return r.wantOnePostEach()
	})
}

// load sends messages by the clock, whether or not the earlier ones were answered.
func (b bench) load(ctx context.Context) error {
	return b.within(ctx, b.standin, func(w *world) error {
		for _, size := range []struct{ conversations, seconds int }{{20, 15}, {200, 30}} {
			if err := w.open(ctx, size.conversations); err != nil {
				return err
			}
			rate := size.conversations / 10
			turns := make([]turn, rate*size.seconds)
			var err error
			cpu := w.cpuShare(func() {
				var talking errgroup.Group
				start := time.Now()
				for i := range turns {
					time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / time.Duration(rate))))
					talking.Go(func() (err error) {
						turns[i], err = w.talk(ctx, i%size.conversations, 1)
						return err
					})
				}
				err = talking.Wait()
			})
			if err = errors.Join(err, w.wantOnePostEach()); err != nil {
				return err
			}
			trip, memory := spans(turns, turn.roundTrip), peakRSS(w.PID())
			what := fmt.Sprintf("%d conversations, %d turns a second, stand-in: event pushed to answer", size.conversations, rate)
			printRow(what, "%.0f MB at most, %.0f %% CPU; %s; %d answered once", memory, cpu, trip, len(turns))
		}
		return nil
	})
}

// soak makes 10,000 turns as fast as they go, and looks at the daemon at rest in between.
func (b bench) soak(ctx context.Context) error {
	const conversations, rounds, perRound = 20, 5, 2000
	return b.within(ctx, b.standin, func(w *world) error {
		if err := w.open(ctx, conversations); err != nil {
			return err
		}
		var goroutines, descriptors, memory, rates series
		for range rounds {
			var talking errgroup.Group
			start := time.Now()
			for n := range conversations {
				talking.Go(func() (err error) {
					for i := 0; i < perRound/conversations && err == nil; i++ {
						_, err = w.talk(ctx, n, 1)
					}
					return err
				})
			}
			if err := talking.Wait(); err != nil {
				return err
			}
			rates = append(rates, perRound/time.Since(start).Seconds())
			time.Sleep(time.Second)
			metrics, err := w.metrics(ctx)
			if err != nil {
				return err
			}
			goroutines, descriptors = append(goroutines, field(metrics, "go_goroutines")), append(descriptors, field(metrics, "process_open_fds"))
			memory = append(memory, pss(w.PID()))
		}
		printRow("After each 2,000 of 10,000 turns in 20 conversations: goroutines", "%s", goroutines)
		printRow("… descriptors", "%s", descriptors)
		printRow("… memory (PSS), MB", "%s", memory)
		printRow("… turns a second", "%s", rates)
		return w.wantOnePostEach()
	})
}

type series []float64

func (s series) String() string {
	var values []string
	for _, v := range s {
		values = append(values, fmt.Sprintf("%.0f", v))
	}
	return strings.Join(values, ", ")
}
