//go:build linux

package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// BenchmarkAdopt has the real daemon take over a Claude with a long transcript. It reports the time
// from /adopt to its reply and the memory added by then, the time of the first turn behind that,
// and the most memory added until the stream, which is built meanwhile, has caught up.
func BenchmarkAdopt(b *testing.B) {
	var tools bench
	var err error
	if tools.botmux, tools.standin, err = rig.Build(b.TempDir()); err != nil {
		b.Fatal(err)
	}
	for _, size := range []int{40, 400} {
		b.Run(fmt.Sprint(size, "MB"), func(b *testing.B) {
			for b.Loop() {
				if err := tools.within(b.Context(), tools.standin, func(w *world) error { return w.adopt(b, size*megabyte) }); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(0, "ns/op") // most of that is writing the file
		})
	}
}

func (w *world) adopt(b *testing.B, size int) error {
	ctx, session := b.Context(), terminal.NewSessionID()
	_, err := w.Desk(ctx, "desk", w.Claude, "--session-id", string(session))
	if err != nil {
		return err
	}
	if err := w.open(ctx, 1); err != nil { // the daemon is warm, and the project's folder there
		return err
	}
	projects, _ := filepath.Glob(filepath.Join(w.Home, ".claude", "projects", "*")) // the pattern is well formed
	if err := writeTranscript(filepath.Join(projects[0], string(session)+".jsonl"), size, readingTurn); err != nil {
		return err
	}

	before, start := peakRSS(w.PID()), time.Now()
	root := w.Sim.Say(larksim.Say{From: rig.Owner, Text: "/adopt desk"})
	reply, err := w.reply(ctx, root)
	if err != nil || !strings.Contains(reply.Text, "It loads a file.") {
		return errors.Join(err, fmt.Errorf("/adopt got %q, and not the last exchange", reply.Text))
	}
	b.ReportMetric(reply.Arrived.Sub(start).Seconds()*1000, "reply-ms")
	b.ReportMetric(peakRSS(w.PID())-before, "reply-MB")

	w.threads = append(w.threads, root)
	first, err := w.talk(ctx, 1, 1)
	b.ReportMetric(first.roundTrip().Seconds()*1000, "turn-ms")
	for busy := true; busy; {
		busy = w.cpuShare(func() { time.Sleep(300 * time.Millisecond) }) > 2
	}
	b.ReportMetric(time.Since(start).Seconds(), "stream-s")
	b.ReportMetric(peakRSS(w.PID())-before, "stream-MB")
	return err
}
