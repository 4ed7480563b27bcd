//go:build linux

// Bench measures the real daemon from outside, and prints a Markdown table.
// Where an earlier release can do the same, that runs beside it, so that the two can be compared on a noisy machine.
// It runs from the root of the repository, and reads memory and CPU time from /proc.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/sandbox/rig"
)

// bench has the executables, and a directory for large files.
type bench struct{ botmux, released, standin, claude, dir string }

type part struct {
	name    string
	measure func(bench, context.Context) error
}

var parts = []part{
	{"real", bench.real}, {"direct", bench.direct}, {"words", bench.liveWords}, {"standin", bench.own}, {"load", bench.load},
	{"replay", bench.replay}, {"soak", bench.soak}, {"year", bench.year}, {"line", bench.longLine}, {"post", bench.longPost}, {"link", bench.link}, {"fleet", bench.fleet},
}

func main() {
	claude := flag.String("claude", "claude", "the real Claude Code")
	released := flag.String("released", "", "the released botmux to compare with")
	flag.Parse()
	if err := run(*claude, *released, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(claude, released string, wanted []string) (err error) {
	for _, name := range wanted {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			return fmt.Errorf("there is no part %q: name real, direct, words, standin, load, replay, soak, year, line, post, link or fleet, or none for all", name)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var b bench
	if b.claude, err = filepath.Abs(claude); err != nil {
		return err
	}
	if b.released, err = exec.LookPath(released); err != nil {
		return fmt.Errorf("-released must name a botmux, as it does in `make bench`: %w", err)
	}
	if b.released, err = filepath.Abs(b.released); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "botmux-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir) //nolint:errcheck // it is temporary
	if b.botmux, b.standin, err = rig.Build(b.dir); err != nil {
		return err
	}

	load, _ := os.ReadFile("/proc/loadavg") // the figures stand without it
	fmt.Printf("%d cores, %s, load average %.14s at the start.\n\n", runtime.NumCPU(), runtime.Version(), load)
	fmt.Println("| | Released | This build | Ratio |\n|---|---|---|---|")
	for _, p := range parts {
		if len(wanted) == 0 || slices.Contains(wanted, p.name) {
			if err := p.measure(b, ctx); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	return nil
}

// printRow prints a line of the table for something that is measured for this build alone.
func printRow(what, format string, args ...any) {
	fmt.Printf("| %s | | %s | |\n", what, fmt.Sprintf(format, args...))
}

// printComparison prints a line of the table with one figure for each build. format is that of one figure.
func printComparison(what, format string, figures pair[float64]) {
	released, current := fmt.Sprintf(format, figures.released), fmt.Sprintf(format, figures.current)
	fmt.Printf("| %s | %s | %s | %.2f |\n", what, released, current, figures.current/figures.released)
}

// millis are measured times.
type millis []float64

func (m *millis) add(d time.Duration) { *m = append(*m, d.Seconds()*1000) }
func (m millis) median() float64      { return percentile(m, 50) }
func (m millis) p99() float64         { return percentile(m, 99) }
func (m millis) String() string       { return fmt.Sprintf("%.1f ms; p99 %.1f ms", m.median(), m.p99()) }

// percentile is by nearest rank.
func percentile[T cmp.Ordered](values []T, p int) T {
	return slices.Sorted(slices.Values(values))[(len(values)*p+99)/100-1]
}
