//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/sandbox/aged"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// request is something that a person or a monitor asks of the daemon.
type request struct {
	what  string
	times int
	pause time.Duration
	make  func(*world, context.Context) error
}

var requests = []request{
	{"`/list`", 21, 300 * time.Millisecond, (*world).list}, // the pause keeps to the daemon's pace for a chat
	{"`botmux status`", 41, 0, func(w *world, _ context.Context) error { return w.Command("status").Run() }},
	{"`/metrics`", 201, 0, getter("/metrics")},
	{"a turn", 41, 100 * time.Millisecond, func(w *world, ctx context.Context) error { _, err := w.talk(ctx, 0, 1); return err }},
	{"`botmux status --json`, which lists all", 21, 0, func(w *world, _ context.Context) error { return w.Command("status", "--json").Run() }},
	{"`/v1/conversations`, which lists all", 21, 0, getter("/v1/conversations")},
}

func getter(route string) func(*world, context.Context) error {
	return func(w *world, ctx context.Context) error {
		_, err := w.get(ctx, route)
		return err
	}
}

func (w *world) list(ctx context.Context) error {
	_, err := w.reply(ctx, w.Sim.Say(larksim.Say{From: rig.Owner, Text: "/list"}))
	return err
}

// year compares a daemon that has a year's state with a new one. Each has the usual conversations awake.
func (b bench) year(ctx context.Context) error {
	return b.within(ctx, b.standin, func(old *world) error {
		old.Stop(syscall.SIGTERM)
		old.Config["limits.retention"] = `"400d"` // so that all stay open
		if err := aged.Year.Write(ctx, old.StateDir); err != nil {
			return err
		}
		if err := old.measureStarts(ctx); err != nil {
			return err
		}
		if err := old.open(ctx, usual); err != nil {
			return err
		}
		memory, cpu := old.idle(10 * time.Second) // before a second daemon shares the program's pages
		printRow("… idle memory (PSS) and CPU, 5 conversations awake, stand-in", "%.1f MB, %.2f %%", memory, cpu)

		err := b.within(ctx, b.standin, func(young *world) error {
			err := young.open(ctx, usual)
			for _, r := range requests {
				err = errors.Join(err, r.compare(ctx, young, old))
			}
			return err
		})
		memory, _ = old.idle(time.Second)
		printRow("… memory (PSS) a few seconds after those", "%.1f MB", memory)
		if err != nil {
			return err
		}
		return old.measureExpiry(ctx)
	})
}

// measureExpiry shortens the retention, so that eleven months of conversations close themselves at once, and talks meanwhile.
func (w *world) measureExpiry(ctx context.Context) error {
	const leftOpen = 500 // somewhat more than those of the last month
	w.Stop(syscall.SIGTERM)
	w.Config["limits.retention"] = `"30d"`
	began := time.Now()
	if err := w.Start(ctx); err != nil {
		return err
	}
	var turns millis
	for open := aged.Year.Conversations; open > leftOpen; {
		t, talkErr := w.talk(ctx, len(turns)%usual, 1)
		status, statusErr := control.Client(w.StateDir).BriefStatus(ctx)
		if err := errors.Join(talkErr, statusErr); err != nil {
			return err
		}
		turns.add(t.roundTrip())
		open = len(status.Conversations) + status.Unlisted
	}
	printRow("… 4,500 conversations close themselves at once: how long, the turns meanwhile, peak memory", "%.0f s; %s; %.0f MB", time.Since(began).Seconds(), turns, peakRSS(w.PID()))
	return nil
}

// measureStarts leaves the daemon running.
func (w *world) measureStarts(ctx context.Context) error {
	const starts = 5
	var took millis
	for i := range starts {
		if i > 0 {
			w.Stop(syscall.SIGTERM)
		}
		began := time.Now()
		if err := w.Start(ctx); err != nil {
			return err
		}
		took.add(time.Since(began))
	}
	time.Sleep(2 * time.Second) // for what the daemon does in the background
	slowest := slices.Max(took)
	printRow("With a year's state: start to connected, slowest of 5", "%.0f ms; %.1f MB read", slowest, megabytesRead(w.PID()))
	return nil
}

// compare makes the request of both daemons in turn, so that a busy machine slows both alike.
func (r request) compare(ctx context.Context, young, old *world) error {
	var asNew, afterYear cost
	for range r.times {
		if err := errors.Join(asNew.measure(ctx, young, r), afterYear.measure(ctx, old, r)); err != nil {
			return fmt.Errorf("%s: %w", r.what, err)
		}
	}
	printRow("… "+r.what+": time, and the daemon's CPU", "%s; new: %s", afterYear, asNew)
	return nil
}

// cost is how long each of several requests took, and how much CPU time the daemon spent on it.
type cost struct{ took, cpu millis }

func (c *cost) measure(ctx context.Context, w *world, r request) error {
	cpuBefore, began := cpuTime(w.PID()), time.Now()
	err := r.make(w, ctx)
	c.took.add(time.Since(began))
	time.Sleep(max(r.pause, 5*time.Millisecond)) // the scheduler counts a thread's time once it has stopped running
	c.cpu.add(cpuTime(w.PID()) - cpuBefore)
	return err
}

func (c cost) String() string {
	return fmt.Sprintf("%.1f ms, %.1f ms", c.took.median(), c.cpu.median())
}
