//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/sandbox/aged"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/transcript/follow"
)

const longLineSize = 40 * megabyte

// longLine measures by how much one long line of each kind raises the peak memory.
func (b bench) longLine(ctx context.Context) error {
	for _, kind := range slices.Concat(aged.LongLines, []aged.LongLine{aged.ManyBlocks}) {
		inReplay, fromPipe, err := b.replayLongLine(ctx, kind)
		if err != nil {
			return err
		}
		var inDaemon float64
		err = b.within(ctx, b.standin, func(w *world) (err error) {
			inDaemon, err = w.followLongLine(ctx, kind)
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", kind.What, err)
		}
		printRow("Peak memory that a line of 40 MB adds: "+kind.What, "daemon %.0f MB, `replay` %.0f MB, of a pipe %.0f MB", inDaemon, inReplay, fromPipe)
	}
	return nil
}

func (b bench) replayLongLine(ctx context.Context, kind aged.LongLine) (fromFile, fromPipe float64, err error) {
	path := filepath.Join(b.dir, "long.jsonl")
	peakWith := func(lines []byte) (float64, error) {
		if err := os.WriteFile(path, lines, 0o600); err != nil {
			return 0, err
		}
		return peakOf(exec.CommandContext(ctx, b.botmux, "replay", "--json", path))
	}
	lines := kind.Turn("", longLineSize)
	short, shortErr := peakWith(kind.Turn("", 100))
	long, longErr := peakWith(lines)
	piped := exec.CommandContext(ctx, b.botmux, "replay", "--json", "/dev/stdin")
	piped.Stdin = bytes.NewReader(lines)
	longPiped, pipedErr := peakOf(piped)
	return long - short, longPiped - short, errors.Join(shortErr, longErr, pipedErr, os.Remove(path))
}

// followLongLine adds a turn to the transcript of a running conversation, and waits until the chat and the stream have it.
func (w *world) followLongLine(ctx context.Context, kind aged.LongLine) (added float64, err error) {
	if err := w.open(ctx, 1); err != nil {
		return 0, err
	}
	time.Sleep(time.Second)
	before := peakRSS(w.PID())
	path := follow.Changed(filepath.Join(w.Home, ".claude"), time.Time{})[0].Path
	if err := kind.AppendTurn(path, longLineSize); err != nil {
		return 0, err
	}
	for deadline := time.Now().Add(patience); !w.hasEndOfLongTurn(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			return 0, errors.New("the turn did not reach both the chat and the stream")
		}
	}
	return max(peakRSS(w.PID())-before, 0), nil // the kernel's count is not exact
}

func (w *world) hasEndOfLongTurn() bool {
	hasLastWords := func(post larksim.Message) bool { return strings.Contains(post.Text, aged.LastWords) }
	streams, _ := filepath.Glob(filepath.Join(w.StateDir, "streams.db*")) // the pattern is well formed
	inStream := false
	for _, file := range streams {
		stored, _ := os.ReadFile(file) // a side file may go
		inStream = inStream || strings.Contains(string(stored), aged.LastWords)
	}
	return inStream && slices.ContainsFunc(w.Sim.Posts(), hasLastWords)
}
