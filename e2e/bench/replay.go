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
	return errors.Join(b.replayOf(ctx, "the recordings' lines", recordings), b.replayOf(ctx, "large tool results", readingTurn))
}

// replayOf measures replay with transcripts that are made of one kind of piece.
func (b bench) replayOf(ctx context.Context, kind string, piece func(int) []byte) error {
	path := filepath.Join(b.dir, "transcript.jsonl")
	defer os.Remove(path) //nolint:errcheck // its directory is temporary
	if err := writeTranscript(path, 100*megabyte, piece); err != nil {
		return err
	}
	builds := pair[string]{released: b.released, current: b.botmux}
	speedOf := func(botmux string) (float64, error) {
		return bestSpeed(ctx, path, []string{botmux, "replay", "--json", path})
	}
	memoryOf := func(botmux string) (float64, error) {
		return peakOf(exec.CommandContext(ctx, botmux, "replay", "--json", path))
	}
	node, nodeErr := bestSpeed(ctx, path, []string{"node", "-e", nodeReader, path})
	speeds, speedErr := tryEach(builds, speedOf)
	memory, memoryErr := tryEach(builds, memoryOf)
	if err := errors.Join(nodeErr, speedErr, memoryErr); err != nil {
		return err
	}
	printComparison("`replay` of 100 MB of "+kind, "%.0f MB/s", speeds)
	printComparison(fmt.Sprintf("… against Node's %.0f MB/s", node), "%.1f times", each(speeds, func(speed float64) float64 { return speed / node }))
	printComparison("… peak memory", "%.0f MB", memory)

	if err := writeTranscript(path, 1000*megabyte, piece); err != nil {
		return err
	}
	speed, speedErr := speedOf(b.botmux)
	peak, memoryErr := memoryOf(b.botmux)
	printRow("… of 1,000 MB", "%.0f MB/s; %.0f MB", speed, peak)
	return errors.Join(speedErr, memoryErr)
}

// bestSpeed is that of the fastest of five runs, in MB a second from start to exit.
func bestSpeed(ctx context.Context, path string, argv []string) (speed float64, err error) {
	file, err := os.Stat(path)
	for i := 0; i < 5 && err == nil; i++ {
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
