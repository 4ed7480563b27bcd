//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

const (
	usual      = 5 // conversations
	tenfoldRow = "… with a message and an answer ten times the size"
)

// real measures with the real Claude Code.
func (b bench) real(ctx context.Context) error {
	return b.within(ctx, b.claude, func(w *world) error {
		first, err := w.open(ctx, usual)
		if err != nil {
			return err
		}
		time.Sleep(2 * time.Second) // the last Claude is still starting up
		turns, err := w.oneByOne(ctx, 40, 1, 200*time.Millisecond)
		if err != nil {
			return err
		}
		memory, cpu := w.idle(20 * time.Second)
		large, err := w.oneByOne(ctx, 15, 10, 200*time.Millisecond)
		if err != nil {
			return err
		}
		in, out := spans(turns, turn.toModel).median(), spans(turns, turn.toLark).median()
		row{"Event pushed to model request, median, real Claude", "3,776 ms", "27 ms", "150 ms", in <= 150}.print("%.0f ms", in)
		row{what: tenfoldRow}.print("%.0f ms", spans(large, turn.toModel).median())
		row{"Model's last byte to answer in Lark, median, real Claude", "406 ms", "2 ms", "200 ms", out <= 200}.print("%.0f ms", out)
		row{what: tenfoldRow}.print("%.0f ms", spans(large, turn.toLark).median())
		row{"First answer of a new conversation, median, real Claude", "9.7 s", "0.4 s", "1.5 s", first.median() <= 1500}.print("%.2f s", first.median()/1000)
		row{"Idle memory (PSS) and CPU, 5 conversations, real Claude", "593 MB, 6.4 %", "21 MB, 0 %", "40 MB, 0.1 %", memory <= 40 && cpu <= 0.1}.
			print("%.1f MB, %.2f %%", memory, cpu)
		return w.wantOnePostEach()
	})
}

// own measures the daemon's share, with the stand-in, which takes next to no time.
func (b bench) own(ctx context.Context) error {
	return b.within(ctx, b.standin, func(w *world) error {
		first, err := w.open(ctx, usual)
		if err != nil {
			return err
		}
		turns, err := w.oneByOne(ctx, 300, 1, 30*time.Millisecond)
		if err != nil {
			return err
		}
		large, err := w.oneByOne(ctx, 100, 10, 30*time.Millisecond)
		if err != nil {
			return err
		}
		more, err := w.open(ctx, 10*usual)
		if err != nil {
			return err
		}
		memory, cpu := w.idle(10 * time.Second)
		row{what: "… with 50 conversations, stand-in"}.print("%.1f MB, %.2f %%", memory, cpu)

		written, err := w.turnEnds()
		fromDisk := func(t turn) time.Duration { return t.answered.Sub(written[t.number]) }
		in, out := spans(turns, turn.toModel), spans(turns, fromDisk)
		row{what: "Our own share: event pushed to model request, stand-in", target: "50 ms", met: in.median() < 50}.print("%s", in)
		row{what: tenfoldRow}.print("%s", spans(large, turn.toModel))
		row{what: "Turn's end on disk to request at Lark, stand-in", target: "10 ms; p99 50 ms", met: out.median() <= 10 && out.p99() <= 50}.print("%s", out)
		row{what: tenfoldRow}.print("%s", spans(large, fromDisk))
		row{what: "First answer, stand-in: conversations 1 to 5, and 46 to 50"}.print("%.0f ms, and %.0f ms", first.median(), more[len(more)-usual:].median())
		return errors.Join(err, w.wantOnePostEach())
	})
}

// turnEnds returns the stamp of each turn's last record. The stand-in takes it just before it writes, and rounds it down.
func (w *world) turnEnds() (map[int]time.Time, error) {
	ends, number := map[int]time.Time{}, 0
	for _, file := range follow.Changed(filepath.Join(w.Home, ".claude"), time.Time{}) {
		_, err := follow.Read(file.Path, 0, func(r transcript.Record) bool {
			if m := turnNumber.FindStringSubmatch(r.Text); m != nil {
				number, _ = strconv.Atoi(m[1]) // digits, by the pattern
			} else if r.Kind == transcript.KindTurnEnd {
				ends[number] = r.Time
			}
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	return ends, nil
}

// load sends messages by the clock, whether or not the earlier ones were answered.
func (b bench) load(ctx context.Context) error {
	return b.within(ctx, b.standin, func(w *world) error {
		for _, size := range []struct{ conversations, seconds int }{{20, 15}, {200, 30}} {
			if _, err := w.open(ctx, size.conversations); err != nil {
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
			r := row{what: fmt.Sprintf("%d conversations, %d turns a second, stand-in: event pushed to answer", size.conversations, rate)}
			if size.conversations == 200 {
				r.target, r.met = "100 MB; p99 250 ms; nothing lost", memory <= 100 && trip.p99() < 250
			}
			r.print("%.0f MB at most, %.0f %% CPU; %s; %d answered once", memory, cpu, trip, len(turns))
		}
		return nil
	})
}

// soak makes 10,000 turns as fast as they go, and looks at the daemon at rest in between.
func (b bench) soak(ctx context.Context) error {
	const conversations, rounds, perRound = 20, 5, 2000
	return b.within(ctx, b.standin, func(w *world) error {
		if _, err := w.open(ctx, conversations); err != nil {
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
		const flat = "flat, within 15 %"
		row{what: "After each 2,000 of 10,000 turns in 20 conversations: goroutines", target: flat, met: goroutines.isFlat()}.print("%s", goroutines)
		row{what: "… descriptors", target: flat, met: descriptors.isFlat()}.print("%s", descriptors)
		row{what: "… memory (PSS), MB", target: flat, met: memory.isFlat()}.print("%s", memory)
		row{what: "… turns a second"}.print("%s", rates)
		return w.wantOnePostEach()
	})
}

type series []float64

func (s series) isFlat() bool { return s[len(s)-1] <= 1.15*s[0] }

func (s series) String() string {
	var values []string
	for _, v := range s {
		values = append(values, fmt.Sprintf("%.0f", v))
	}
	return strings.Join(values, ", ")
}
