package convstream

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

func benchID(i int) string { return fmt.Sprintf("%c%035d", "pa"[i&1], i) }

// BenchmarkAppendToReader times an append, with its sync, until a waiting reader has the batch.
func BenchmarkAppendToReader(b *testing.B) {
	store := openOnDisk(b, b.TempDir())
	w, err := newWriter(bg, store, quiet, conv, "bench")
	check(b, err)
	wake, read := make(chan struct{}, 1), make(chan error)
	defer close(wake)
	defer store.Subscribe(path1, func() { wake <- struct{}{} })()
	go func() {
		var page Page
		for range wake {
			var err error
			page, err = store.Read(bg, path1, page.Next, 0)
			read <- err
		}
	}()
	records := entries(strings.Repeat("x", 250))
	var took []time.Duration
	for b.Loop() {
		start := time.Now()
		check(b, w.write(bg, Submission{}, records))
		check(b, <-read)
		took = append(took, time.Since(start))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "p99-ms")
}

// BenchmarkOpen folds 100,000 entries of 200 bytes of text, none of them rewound.
func BenchmarkOpen(b *testing.B) {
	for _, perBatch := range []int{1, 100} { // as a live conversation is written, and an adopted one
		store := openOnDisk(b, b.TempDir())
		_, err := store.writer.Exec(`PRAGMA synchronous = off`) // only to fill it sooner
		check(b, err)
		w, err := newWriter(bg, store, quiet, conv, "bench")
		check(b, err)
		var records []Record
		for i := 1; i <= 100_000; i++ {
			records = append(records, Record{Kind: KindEntry, Session: transcript.SessionID(benchID(0)), Entry: &transcript.Entry{
				ID: transcript.ID(benchID(i)), Parent: transcript.ID(benchID(i - 1)), Time: time.Now().UTC(),
				Role: transcript.RoleAssistant, Text: strings.Repeat("word ", 40),
			}})
			if len(records) == perBatch {
				check(b, w.write(bg, Submission{}, records))
				records = nil
			}
		}
		open := func(b *testing.B) {
			for b.Loop() {
				equal(b, len(load(b, store).Entries), 100_000)
			}
		}
		b.Run(fmt.Sprintf("perBatch=%d/replay", perBatch), open)
		check(b, writeCheckpoint(bg, store, path1))
		b.Run(fmt.Sprintf("perBatch=%d/checkpoint", perBatch), open)
	}
}

// longSession has n entries, in lines that are padded to size.
func longSession(b *testing.B, n, size int) *session {
	s := newSession(b, b.TempDir(), "s1")
	file, err := os.Create(s.Path)
	check(b, err)
	out := bufio.NewWriter(file)
	for i := range n {
		fmt.Fprintf(out, "%*s", size, line(benchID(i), benchID(i-1), time.Now()))
	}
	check(b, out.Flush())
	check(b, file.Close())
	return s
}

// BenchmarkProjectOne takes one new line from the file to the disk.
func BenchmarkProjectOne(b *testing.B) {
	for _, n := range []int{1000, 100_000} {
		b.Run(fmt.Sprint("entries=", n), func(b *testing.B) {
			s, p := longSession(b, n, 0), newProjector(openOnDisk(b, b.TempDir()))
			check(b, p.project(bg, s.Source))
			b.ReportAllocs()
			for i := n; b.Loop(); i++ {
				s.chain(benchID(i-1), benchID(i))
				check(b, p.project(bg, s.Source))
			}
		})
	}
}

// BenchmarkAdopt projects 400 MB and writes its checkpoint. It reports how much
// memory that takes from the system at most, and how much stays in use.
func BenchmarkAdopt(b *testing.B) {
	for _, size := range []int{4000, 1000} {
		b.Run(fmt.Sprint("lineBytes=", size), func(b *testing.B) {
			s := longSession(b, 400e6/size, size)
			for b.Loop() {
				store := openOnDisk(b, b.TempDir())
				p := newProjector(store)
				debug.FreeOSMemory()
				heapBefore, heldBefore := memory()
				ctx, stop := context.WithCancel(bg)
				peak := make(chan float64)
				go func() {
					var most float64
					for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
						_, held := memory()
						most = max(most, held)
					}
					peak <- most
				}()
				check(b, p.project(bg, s.Source))
				check(b, writeCheckpoint(bg, store, path1))
				stop()
				b.ReportMetric(<-peak-heldBefore, "peak-MB")
				runtime.GC()
				heap, _ := memory()
				b.ReportMetric(heap-heapBefore, "kept-MB")
				runtime.KeepAlive(p)
			}
		})
	}
}

func memory() (heap, held float64) {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc) / 1e6, float64(m.Sys-m.HeapReleased) / 1e6
}
