//go:build linux

// Chaos runs the real daemon with many conversations, breaks things at random,
// and checks the six promises against what the simulated Lark and the model saw.
// A seed fixes what each person says and each kind of fault draws; how those
// interleave is up to the machine. It needs Linux, for the full disk.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"github.com/botmux/botmux/internal/sandbox/rig"
)

func main() {
	var p plan
	flag.IntVar(&p.faults, "faults", 1000, "how many faults to inject, at least")
	flag.IntVar(&p.people, "people", 20, "how many people talk at once, each to an agent")
	flag.StringVar(&p.claude, "claude", "", "the real Claude Code, to run instead of the stand-in")
	flag.StringVar(&p.codex, "codex", "", "the real Codex, to run instead of any Claude, in a network namespace that leads nowhere")
	flag.IntVar(&p.hosts, "hosts", 0, "how many machines to join to the front, each in a network namespace and with five of the people")
	runs := flag.Int("runs", 1, "how often to run each seed")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: chaos [flags] SEED...")
		flag.PrintDefaults()
	}
	if flag.Parse(); flag.NArg() == 0 || p.people < max(minPeople, p.hosts*peoplePerMachine) || *runs < 1 {
		flag.Usage()
		fmt.Fprintln(os.Stderr, "It needs a seed, a run, and at least", minPeople, "people, or", peoplePerMachine, "for each host.")
		os.Exit(2)
	}
	if p.hasCodex() && (p.claude != "" || p.hosts > 0) {
		fmt.Fprintln(os.Stderr, "A run with -codex has one agent on one machine: leave out -claude and -hosts.")
		os.Exit(2)
	}
	if err := runSeeds(p, flag.Args(), *runs); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runSeeds(p plan, seeds []string, runs int) error {
	if p.hosts > 0 || p.hasCodex() {
		if err := enterOwnNetwork(); err != nil {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "botmux-bin")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is temporary
	if p.botmux, p.standin, err = rig.Build(dir); err != nil {
		return err
	}
	if p.claude != "" {
		if p.claude, err = wrapClaude(dir, p.claude); err != nil {
			return err
		}
	}
	if p.hasCodex() {
		if p.codex, err = wrapCodex(dir, p.codex); err != nil {
			return err
		}
	}
	failures := 0
	for _, seed := range slices.Repeat(seeds, runs) {
		if p.seed, err = strconv.ParseUint(seed, 10, 64); err != nil {
			return fmt.Errorf("a seed is a whole number: %w", err)
		}
		if _, err := p.run(ctx, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			failures++
		}
		if ctx.Err() != nil {
			break
		}
	}
	if failures > 0 {
		return fmt.Errorf("runs that failed: %d", failures)
	}
	return nil
}
