//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

const (
	// minPeople is one for each kind of place: a direct chat, a group and an adopted pane.
	minPeople = 3
	// patience bounds the wait for all to be answered. It outlasts the daemon's longest backoff and its wait for a lost Enter.
	patience = 90 * time.Second
)

// plan is one run.
type plan struct {
	seed           uint64
	faults, people int
	// hosts is how many machines there are beside the front.
	hosts int
	// The executables. With claude and codex empty, the stand-in runs.
	botmux, standin, claude, codex string
}

// world is a run in progress.
type world struct {
	plan
	*journal
	// The front is the first of the machines.
	*machine
	machines []*machine
	// tmux is held by a stall, and shared by hands at a terminal.
	tmux  sync.RWMutex
	crowd []*person
	// stormy says that faults are being drawn.
	stormy atomic.Bool
}

func newWorld(p plan) *world {
	front := &machine{crash: make(chan struct{})}
	w := &world{plan: p, journal: newJournal(), machine: front, machines: []*machine{front}}
	w.seen.isOfCodex = p.hasCodex()
	return w
}

// run returns the evidence, and an error that names the seed if anything is wrong with it.
func (p plan) run(ctx context.Context, report io.Writer) (e evidence, err error) {
	w := newWorld(p)
	options := rig.Options{
		Botmux: p.botmux, Codex: p.codex, Script: w.script(),
		Lark: larksim.Options{PingInterval: time.Second, NoRateLimits: true}, // its refusals come as faults
	}
	if !p.hasCodex() {
		options.Claude = cmp.Or(p.claude, p.standin)
	}
	w.Rig, err = rig.New(options)
	if err != nil {
		return e, err
	}
	defer func() { err = errors.Join(err, w.close()) }()

	began := time.Now()
	e, err = w.play(ctx)
	for _, v := range check(e) {
		err = errors.Join(err, v)
	}
	if log := w.logs(); strings.Contains(log, "panic:") || strings.Contains(log, "DATA RACE") {
		err = errors.Join(err, errors.New("the daemon's log holds a panic or a race"))
	}
	if strays := w.Strays(); len(strays) > 0 {
		err = errors.Join(err, fmt.Errorf("the agent tried to reach %q", strays))
	}
	fmt.Fprintf(report, "seed %d, %s, %s: %s\n  %s\n", p.seed, filepath.Base(cmp.Or(w.Codex, w.Claude)), time.Since(began).Round(time.Second), e.summary(), w.tally(w.kindsOfFault()))
	if err = errors.Join(err, w.broken); err != nil {
		return e, fmt.Errorf("FAILED with seed %d (%s):\n%w", p.seed, w.keep(e), err)
	}
	fmt.Fprintln(report, "  all six promises held")
	return e, nil
}

func (w *world) close() (err error) {
	for _, m := range slices.Backward(w.machines) {
		err = errors.Join(err, m.Close())
		if m.isHost() {
			err = errors.Join(err, m.network.close())
		}
	}
	return err
}

func (w *world) logs() (text string) {
	for _, m := range w.machines {
		text += fmt.Sprintf("The log of %s:\n%s\n", cmp.Or(m.name, "the front"), m.Log())
	}
	return text
}

// play returns the evidence as it was when everything had come to rest, or when the run gave up.
func (w *world) play(ctx context.Context) (evidence, error) {
	if err := w.gather(ctx); err != nil {
		return w.evidence(), err
	}
	watching, stopWatching := context.WithCancel(ctx)
	var watchers sync.WaitGroup
	defer watchers.Wait()
	defer stopWatching()
	watchers.Go(func() { w.refuseTools(watching) })
	watchers.Go(func() { w.watchConnection(watching) })
	watchers.Go(func() { w.watchPosts(watching) })
	if e, err := w.roundTrip(ctx); err != nil {
		return e, fmt.Errorf("before any fault: %w", err)
	}

	w.storm(ctx)
	w.Sim.DropConnections() // an event that Lark never pushed is found by the sweep, sooner than by a look
	if e, err := w.settle(ctx); err != nil {
		return e, err
	}
	return w.roundTrip(ctx)
}

// storm has people talk and things break, until there have been enough faults.
func (w *world) storm(ctx context.Context) {
	ctx, calm := context.WithCancel(ctx)
	var actors sync.WaitGroup
	defer actors.Wait()
	defer calm()
	w.stormy.Store(true)
	defer w.stormy.Store(false)
	for _, p := range w.crowd {
		actors.Go(func() { p.live(ctx) })
	}
	for _, m := range w.machines {
		actors.Go(func() { w.neighbour(ctx, m) })
	}
	actors.Go(func() { w.intrude(ctx) })
	culprit := &saboteur{world: w}
	actors.Go(func() { culprit.breakThings(ctx) })
	until(ctx, func() bool { return w.hasEnough(w.faults, w.kindsOfFault()) })
}

// roundTrip has everyone answered once more. A late double would come before that answer.
func (w *world) roundTrip(ctx context.Context) (evidence, error) {
	for _, p := range w.crowd {
		p.say("%s")
	}
	return w.settle(ctx)
}

// settle waits until every message has its outcome, and every request its answer.
func (w *world) settle(ctx context.Context) (evidence, error) {
	const pause = time.Second // each check goes through the whole run
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		e := w.evidence()
		if !slices.ContainsFunc(check(e), func(v violation) bool { return v.kind == loss }) {
			return e, nil
		}
		if !sleep(ctx, pause) {
			return e, fmt.Errorf("waiting for every outcome: %w", ctx.Err())
		}
	}
}

func (w *world) evidence() evidence {
	e := w.snapshot()
	e.posts = w.Sim.Posts()
	return e
}

// keep saves what is needed to find the cause of a failure, and says where.
func (w *world) keep(e evidence) string {
	dir, err := os.MkdirTemp("", "botmux-chaos")
	if err == nil {
		err = errors.Join(
			os.WriteFile(filepath.Join(dir, "seen.txt"), []byte(e.timeline()+w.screens()), 0o600),
			os.WriteFile(filepath.Join(dir, "botmux.log"), []byte(w.logs()), 0o600),
		)
		records := ".claude/projects"
		if w.hasCodex() {
			records = ".codex/sessions"
		}
		for _, m := range w.machines {
			err = errors.Join(err, os.CopyFS(filepath.Join(dir, filepath.Base(records)), os.DirFS(filepath.Join(m.Home, records))))
		}
	}
	if err != nil {
		return err.Error()
	}
	return "its records are in " + dir
}

// dice is a sequence of draws that depends only on the seed and its name. It is safe for concurrent use.
type dice struct {
	mu   sync.Mutex
	rand *rand.Rand
}

func (p plan) dice(name string) *dice {
	hash := fnv.New64()
	hash.Write([]byte(name))
	return &dice{rand: rand.New(rand.NewPCG(p.seed, hash.Sum64()))}
}

func (d *dice) below(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.rand.IntN(n)
}

func (d *dice) upTo(limit time.Duration) time.Duration { return time.Duration(d.below(int(limit))) }

func pick[T any](d *dice, from ...T) T { return from[d.below(len(from))] }

// until waits for a condition, and reports false if ctx ends first.
func until(ctx context.Context, holds func() bool) bool {
	for !holds() {
		if !sleep(ctx, 30*time.Millisecond) {
			return false
		}
	}
	return true
}

// sleep reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
