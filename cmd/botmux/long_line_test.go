package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/sandbox/aged"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

// allocatedFor counts the bytes that use allocates for a transcript with one line of the given size.
func allocatedFor(t *testing.T, kind aged.LongLine, size int, use func(path string) error) int {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	if err := os.WriteFile(path, kind.Turn("", size), 0o600); err != nil {
		t.Fatal(err)
	}
	return allocatedBy(t, func() error { return use(path) })
}

func allocatedBy(t *testing.T, work func() error) int {
	// Two collections empty every pool, so that no run is spared a buffer which another has to allocate.
	runtime.GC()
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := work(); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func replayTo(out io.Writer, args ...string) error {
	cmd := replayCommand()
	cmd.SetOut(out)
	cmd.SetArgs(args)
	return cmd.Execute()
}

// All that is allocated is counted, so the result holds however late the garbage is collected.
func TestALongLineCostsAtMostThreeTimesItsSize(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	// Both sizes are beyond what is kept of an abridged line, so their difference is the cost of the bytes between.
	const shorter, longer = 1 << 20, 3 << 20
	for reader, use := range map[string]func(string) error{
		"replay":        func(path string) error { return replayTo(io.Discard, path) },
		"replay --json": func(path string) error { return replayTo(io.Discard, "--json", path) },
		"the daemon's turns and its stream": func(path string) error {
			var queue turnqueue.Queue
			var tasks transcript.Tasks
			_, err := follow.Read(path, 0, func(r transcript.Record) bool {
				queue.Step(r)
				tasks = tasks.After(r)
				return true
			})
			if err != nil {
				return err
			}
			_, err = convstream.ProjectInMemory(t.Context(), "c", convstream.Source{Format: follow.Format{}, Session: "s", Path: path}, func(string) chat.MessageID { return "" })
			return err
		},
	} {
		for _, kind := range slices.Concat(aged.LongLines, []aged.LongLine{aged.Answer}) {
			cost := allocatedFor(t, kind, longer, use) - allocatedFor(t, kind, shorter, use)
			if times := float64(cost) / (longer - shorter); times > 3 {
				t.Errorf("%s: %s costs %.1f times its size", reader, kind.What, times)
			}
		}
	}
}

func TestReplayWritesTheJSONThatAnEncoderWould(t *testing.T) {
	long := strings.Repeat("<读\"\n😀\u2028\xff\ufffd\x01\\a", 20_000)
	for _, line := range []replayed{
		{Prompts: []string{}},
		{Prompts: []string{"", long}, Origin: transcript.OriginHuman, Outcome: chat.Answered, Answer: long, ErrorCode: "a\"b", ResetsAt: time.Now()},
	} {
		var got, want bytes.Buffer
		out := bufio.NewWriter(&got)
		line.writeJSON(out)
		if out.Flush() != nil || json.NewEncoder(&want).Encode(line) != nil || got.String() != want.String() {
			t.Errorf("got %.300s\nwant %.300s", &got, &want)
		}
	}
}

func TestReplayReadsALongLastLineWithoutANewline(t *testing.T) {
	answer := strings.Repeat("word ", 100_000) + "end"
	path := filepath.Join(t.TempDir(), "s.jsonl")
	lines := `{"type":"user","uuid":"u","message":{"content":"hi"}}` + "\n" + `{"type":"assistant","uuid":"a","parentUuid":"u","message":{"content":"` + answer + `"}}`
	if err := os.WriteFile(path, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := replayTo(&out, path); err != nil || !strings.Contains(out.String(), answer) {
		t.Errorf("%v: %.200s", err, out.String())
	}
}
