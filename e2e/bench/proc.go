//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// field is the number behind a name at the start of a line, or 0.
func field(text []byte, name string) float64 {
	m := regexp.MustCompile(`(?m)^` + name + `:?\s+(\S+)`).FindSubmatch(text)
	if m == nil {
		return 0
	}
	n, _ := strconv.ParseFloat(string(m[1]), 64) // or it is no number
	return n
}

// megabytes reads a size from a process's file in /proc. One that has ended has none.
func megabytes(pid int, file, name string) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return field(text, name) * 1024 / 1e6
}

func pss(pid int) float64 { return megabytes(pid, "smaps_rollup", "Pss") }

// ownMemory is the part of the PSS that is not pages of files, which the kernel can drop and read again.
func ownMemory(pid int) float64 { return megabytes(pid, "smaps_rollup", "Pss_Anon") }

func peakRSS(pid int) float64 { return megabytes(pid, "status", "VmHWM") }

// cpuTime sums what the scheduler counts for each thread, which unlike clock ticks can show a thousandth.
func cpuTime(pid int) (total time.Duration) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid)) // the pattern is well formed
	for _, file := range files {
		text, _ := os.ReadFile(file) // a thread may end
		ran, _, _ := strings.Cut(string(text), " ")
		n, _ := strconv.ParseInt(ran, 10, 64)
		total += time.Duration(n)
	}
	return total
}

// cpuShare is the percentage of one core that the daemon takes while work runs.
func (w *world) cpuShare(work func()) float64 {
	before, start := cpuTime(w.PID()), time.Now()
	work()
	return 100 * (cpuTime(w.PID()) - before).Seconds() / time.Since(start).Seconds()
}

// idle lets the last turn's work end, and then measures a stretch with nothing to do.
func (w *world) idle(stretch time.Duration) (memory, cpu float64) {
	time.Sleep(3 * time.Second)
	cpu = w.cpuShare(func() { time.Sleep(stretch) })
	return pss(w.PID()), cpu
}

// megabytesRead counts all that a process has read, whether or not it came from the disk.
func megabytesRead(pid int) float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/io", pid))
	return field(text, "rchar") / megabyte
}

func (w *world) metrics(ctx context.Context) ([]byte, error) { return w.get(ctx, "/metrics") }

func (w *world) get(ctx context.Context, route string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+w.site+route, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", route, response.Status)
	}
	return io.ReadAll(response.Body)
}
