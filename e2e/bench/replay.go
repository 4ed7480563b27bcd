//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// nodeReader is what replay is compared with. It does nothing with what it parses.
const nodeReader = `for (const line of require("fs").readFileSync(process.argv[1], "utf8").split("\n")) if (line) JSON.parse(line)`

func (b bench) replay(ctx context.Context) error {
	recordings, err := recorded()
	if err != nil {
		return err
	}
	path := filepath.Join(b.dir, "transcript.jsonl")
	ours := []string{b.botmux, "replay", "--json", path}
	for _, kind := range []struct {
		what, origin string
		piece        func(int) []byte
	}{{"the recordings' lines", "79 MB/s, 494 MB", recordings}, {"large tool results", "", readingTurn}} {
		if err := writeTranscript(path, 100*megabyte, kind.piece); err != nil {
			return err
		}
		speed, failed := bestSpeed(ctx, path, ours)
		node, nodeFailed := bestSpeed(ctx, path, []string{"node", "-e", nodeReader, path})
		memory, err := peakOf(exec.CommandContext(ctx, ours[0], ours[1:]...))
		if err = errors.Join(err, failed, nodeFailed); err != nil {
			return err
		}
		row{"`replay` of 100 MB of " + kind.what, kind.origin, "", "4 times Node; 64 MB", speed >= 4*node && memory <= 64}.
			print("%.0f MB/s, %.1f times Node's %.0f MB/s; %.0f MB", speed, speed/node, node, memory)

		if err := writeTranscript(path, 1000*megabyte, kind.piece); err != nil {
			return err
		}
		speed, failed = bestSpeed(ctx, path, ours)
		if memory, err = peakOf(exec.CommandContext(ctx, ours[0], ours[1:]...)); err != nil || failed != nil {
			return errors.Join(err, failed)
		}
		row{what: "… of 1,000 MB"}.print("%.0f MB/s; %.0f MB", speed, memory)
	}
	return os.Remove(path)
}

// bestSpeed is that of the fastest of three runs, in MB a second from start to exit.
func bestSpeed(ctx context.Context, path string, argv []string) (speed float64, err error) {
	file, err := os.Stat(path)
	for i := 0; i < 3 && err == nil; i++ {
		start := time.Now()
		if err = exec.CommandContext(ctx, argv[0], argv[1:]...).Run(); err != nil {
			return 0, fmt.Errorf("%s: %w", argv[0], err)
		}
		speed = max(speed, float64(file.Size())/megabyte/time.Since(start).Seconds())
	}
	return speed, err
}

// peakOf watches a command's memory. What wait4 reports would include its parent's.
func peakOf(cmd *exec.Cmd) (peak float64, err error) {
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	for now := peakRSS(cmd.Process.Pid); now > 0; now = peakRSS(cmd.Process.Pid) {
		peak = now
		time.Sleep(time.Millisecond)
	}
	return peak, cmd.Wait()
}
