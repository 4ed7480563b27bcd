package follow

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	return path
}

func at(minute int) time.Time { return time.Unix(1798200000+60*int64(minute), 0) }

func line(kind string, minute int, text string) string {
	return fmt.Sprintf(`{"type":%q,"timestamp":%q,"message":{"content":"%s"}}`+"\n", kind, at(minute).Format(time.RFC3339), text)
}

func texts(t *testing.T, path string, from int64) (found []string, p Progress) {
	t.Helper()
	p, err := Read(path, from, func(r transcript.Record) bool {
		found = append(found, r.Text)
		return true
	})
	check(t, err)
	return found, p
}

func TestALineSplitAnywhereIsReadOnceAndWhole(t *testing.T) {
	path, whole := filepath.Join(t.TempDir(), "a.jsonl"), line("user", 0, "你好🎉")+"\r\n{broken\n"+line("assistant", 1, "é")
	if found, p := texts(t, path, 0); found != nil || p != (Progress{}) {
		t.Errorf("a missing file has %q, %+v", found, p)
	}
	for cut := range len(whole) {
		head, first := texts(t, write(t, path, whole[:cut]), 0)
		tail, second := texts(t, write(t, path, whole), first.End)
		if !slices.Equal(append(head, tail...), []string{"你好🎉", "é"}) || first.Unreadable+second.Unreadable != 1 || second.End != int64(len(whole)) {
			t.Fatalf("cut at %d: %q %+v, then %q %+v", cut, head, first, tail, second)
		}
	}
	for _, other := range []string{"", strings.Repeat("x", 999)} {
		if _, err := Read(write(t, path, other), int64(len(whole)), nil); !errors.Is(err, transcript.ErrRewritten) {
			t.Errorf("replaced by %d bytes: %v", len(other), err)
		}
	}
}

// gauge is an endless line, which notes the live heap after every so many bytes.
type gauge struct {
	read int
	peak uint64
}

func (g *gauge) Read(p []byte) (int, error) {
	const every = 16 << 20
	if g.read += len(p); g.read%every < len(p) {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		g.peak = max(g.peak, stats.HeapAlloc)
	}
	return copy(p, filler), nil
}

var filler = strings.Repeat("x", 1<<20)

func TestMemoryIsBoundedByTheLongestLineThatIsRead(t *testing.T) {
	for _, c := range []struct {
		size, lines, read int
		bound             uint64
	}{{20 << 20, 5, 5, 75 << 20}, {2 * MaxLine, 1, 0, MaxLine + 30<<20}} {
		var g gauge
		var parts []io.Reader
		for range c.lines {
			parts = append(parts, strings.NewReader(`{"type":"user","message":{"content":"`), io.LimitReader(&g, int64(c.size)), strings.NewReader("\"}}\n"))
		}
		var sizes []int
		p, err := Scan(io.MultiReader(append(parts, strings.NewReader(line("user", 0, "after")))...), 0, func(r transcript.Record) bool {
			sizes = append(sizes, len(r.Text))
			return true
		})
		if err != nil || !slices.Equal(sizes, append(slices.Repeat([]int{c.size}, c.read), len("after"))) || p.Unreadable != c.lines-c.read || g.peak > c.bound {
			t.Errorf("%+v: read %d, %+v, %v, holding %d MB", c, sizes, p, err, g.peak>>20)
		}
	}
}

func TestTailsAreFoundWithoutReadingAll(t *testing.T) {
	file := `{"type":"mode"}` + "\n"
	for i := range 100 {
		file += line("user", i, fmt.Sprint("q", i)) + line("assistant", i, filler[:40<<10])
	}
	file += `{"type":"queue-operation","operation":"enqueue","content":"queued","timestamp":"2030-01-01T00:00:00Z"}` + "\n" +
		line("user", 100, "<task-notification>") + filler[:300<<10]
	path := write(t, filepath.Join(t.TempDir(), "a.jsonl"), file)

	if first, err := FirstTime(path, 0); err != nil || !first.Equal(at(0)) {
		t.Errorf("born %v, %v", first, err)
	}
	since, err := Since(path, at(90))
	last, err2 := LastTurns(path)
	check(t, errors.Join(err, err2))
	for want, offset := range map[string]int64{"q90": since, "q98": last} {
		if found, _ := texts(t, path, offset); !slices.Contains(found, want) || slices.Contains(found, "q50") {
			t.Errorf("the tail with %s starts at %d of %d", want, offset, len(file))
		}
	}
	for from, want := range map[int]int{-5: 101, 0: 101, 98: 3, 100: 1} {
		if inputs, err := Inputs(path, at(from)); err != nil || len(inputs) != want || inputs[want-1].Text != "queued" {
			t.Errorf("%d inputs since minute %d, %v", len(inputs), from, err)
		}
	}
}

func TestASessionIsFoundByItsIDInAnyProject(t *testing.T) {
	dir := t.TempDir()
	old, moved := write(t, dir+"/projects/a/s.jsonl", ""), write(t, dir+"/projects/[b]*/s.jsonl", "x")
	write(t, dir+"/projects/a/s/subagents/t.jsonl", "")
	write(t, dir+"/projects/a/notes.txt", "")
	check(t, os.Chtimes(old, time.Time{}, time.Now().Add(-time.Hour)))
	file, ok := Find(dir, "s")
	if _, other := Find(dir, "t"); !ok || other || file.Path != moved || file.Session != "s" || file.Size != 1 {
		t.Errorf("found %+v, and a sub-agent's: %t", file, other)
	}
	if changed := Changed(dir, time.Now().Add(-time.Minute)); !slices.Equal(changed, []File{file}) {
		t.Errorf("changed: %+v", changed)
	}
}

func TestTheWatcherWakesThoseWhoseFileChanged(t *testing.T) {
	w, err := NewWatcher()
	check(t, err)
	ended := make(chan error)
	go func() { ended <- w.Run(t.Context()) }()
	t.Cleanup(func() { check(t, <-ended) })
	woken := func(wake chan struct{}) {
		t.Helper()
		select {
		case <-wake:
		case <-time.After(20 * time.Second):
			t.Fatal("no wake-up")
		}
	}
	dir, a, b := filepath.Join(t.TempDir(), "late"), make(chan struct{}, 1), make(chan struct{}, 1)
	w.Watch(a, dir+"/a", "")
	check(t, os.Mkdir(dir, 0o700))
	w.Watch(a, dir+"/a", "")
	w.Watch(b, dir+"/b")
	woken(a)
	woken(b)
	w.Watch(b)
	write(t, dir+"/b", "x")
	write(t, dir+"/a", "x")
	woken(a)
	if w.Watch(a); len(b) > 0 || len(w.paths)+len(w.dirs)+len(w.events.WatchList()) > 0 {
		t.Errorf("%d wake-ups and %v are left", len(b), w.dirs)
	}
}
