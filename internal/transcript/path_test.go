package transcript_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

func eachRecorded(t *testing.T, name string, visit follow.Visit) {
	t.Helper()
	progress, err := follow.Read(filepath.Join("../../testdata/transcripts", name), 0, visit)
	if err != nil || progress.End == 0 {
		t.Fatalf("read %s: %+v, %v", name, progress, err)
	}
}

func TestActivePathOfRecordings(t *testing.T) {
	for name, want := range map[string]string{
		"rewind":                 "user Question A1|assistant Answer A1.|user Question A2 redone|assistant Answer A2 redone.",
		"interrupt_before_token": "system /clear|user Next prompt|assistant Next answer.",
		"permission_hook_allow":  "system /clear|user Create file f3|assistant|tool|assistant Done.",
		"queue_tool_1":           "system /clear|user First question|assistant Working.|assistant|tool|user Second question|assistant First answer.",
		"parallel_tools": "system /clear|user Read both files|assistant Reading in parallel.|assistant|assistant|assistant|tool|tool|tool|" +
			"assistant Read them all.|user Again, slowly streamed|assistant|tool|assistant|tool|assistant|tool|assistant Read again.",
		"compact": "user Question A1|assistant Answer A1.|user Question A2 redone|assistant Answer A2 redone.|" +
			"system Conversation compacted|system /compact|user Question after compact|assistant Answer after compact.",
		"auto_compact": "system /clear|user Question 1|assistant Answer 1.|user Question 2|assistant Answer 2.|" +
			"user Question 3|system Conversation compacted|assistant Answer after auto compact.",
		"subagent.agent": "",
	} {
		var entries transcript.Entries
		eachRecorded(t, name+".jsonl", entries.Add)
		var lines []string
		var parent transcript.ID
		for _, e := range entries.Active() {
			if e.Parent != parent {
				t.Errorf("%s: the parent of %s is %q, want %q", name, e.ID, e.Parent, parent)
			}
			lines, parent = append(lines, strings.TrimSpace(string(e.Role)+" "+e.Text)), e.ID
		}
		if got := strings.Join(lines, "|"); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestOnlyRewindsCutTheRecordings(t *testing.T) {
	want := map[string]int{"rewind.jsonl": 1, "compact.jsonl": 1, "interrupt_before_token.jsonl": 1}
	files, _ := filepath.Glob("../../testdata/transcripts/*.jsonl")
	if len(files) == 0 {
		t.Fatal("no recordings")
	}
	for _, file := range files {
		var path transcript.Path
		name, cuts := filepath.Base(file), 0
		eachRecorded(t, name, func(r transcript.Record) bool {
			before := path.Leaf()
			path.Add(r, true)
			if path.LastShared(before) != before {
				cuts++
			}
			if r.Kind == transcript.KindToolResult && path.Key(path.Leaf()) != r.ID.Key() {
				t.Errorf("%s: result %s is off the path", name, r.ID)
			}
			return true
		})
		if cuts != want[name] {
			t.Errorf("%s was cut %d times, want %d", name, cuts, want[name])
		}
	}
}

func TestPathShapes(t *testing.T) {
	// A record is "id<parent". The id's letter is its kind; a capital is another process's.
	kinds := map[byte]transcript.Kind{
		'p': transcript.KindPrompt, 'a': transcript.KindReply, 't': transcript.KindToolResult,
		'c': transcript.KindCommand, 'z': transcript.KindCompacted, 'x': transcript.KindOther,
	}
	for _, c := range []struct{ name, file, want string }{
		{"rewind to the start", "p1< a1<p1 p2<", "p2"},
		{"rewind to the start, then a command", "p1< a1<p1 x1< c1<x1", "c1"},
		{"back to an abandoned branch", "p1< a1<p1 p2<a1 a2<p2 p3<a1 p4<a2", "p1 a1 p2 a2 p4"},
		{"rewind, then compact", "p1< a1<p1 p2<a1 a2<p2 z1<a1 c1<z1", "p1 a1 z1 c1"},
		{"a lost parent", "p1< a1<p1 p2<gone a2<p2", "p1 a1 p2 a2"},
		{"a compaction that names no parent", "p1< a1<p1 z1< p2<z1", "p1 a1 z1 p2"},
		{"a cycle", "p1< p2<p3 p3<p2 a1<a1", "p1 p2 p3 a1"},
		{"a command amid parallel tools", "p1< a1<p1 a2<a1 c1<a2 t1<a1 t2<a2", "p1 a1 a2 c1 t1 t2"},
		{"two writers", "p1< a1<p1 C1<a1 P1<C1 p2<a1 A1<P1 a2<p2 P2<A1 A2<P2", "p1 a1 p2 a2"},
	} {
		var path transcript.Path
		var ids, got []string
		for word := range strings.FieldsSeq(c.file) {
			id, parent, _ := strings.Cut(word, "<")
			path.Add(transcript.Record{
				Kind: kinds[strings.ToLower(id)[0]], ID: transcript.ID(id), Parent: transcript.ID(parent), Text: id, Offset: int64(len(ids)),
			}, id == strings.ToLower(id))
			ids = append(ids, id)
		}
		for n := path.Next(transcript.Root); n != transcript.Root; n = path.Next(n) {
			got = append(got, ids[path.Offset(n)])
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: got %v, want %s", c.name, got, c.want)
		}
	}
}

func TestLongPathRewindsToItsStart(t *testing.T) {
	var entries transcript.Entries
	var parent transcript.ID
	for i := range 10_000 {
		id := transcript.ID(fmt.Sprint(i))
		entries.Add(transcript.Record{Kind: transcript.KindPrompt, ID: id, Parent: parent})
		parent = id
	}
	if got := len(entries.Active()); got != 10_000 {
		t.Fatalf("%d entries", got)
	}
	entries.Add(transcript.Record{Kind: transcript.KindPrompt, ID: "again", Parent: "1"})
	if got := entries.Active(); len(got) != 3 || got[2].ID != "again" {
		t.Fatalf("%d entries after the rewind", len(got))
	}
}

func TestEntryCutsPayloadsAndDropsImages(t *testing.T) {
	r, err := transcript.Decode(fmt.Appendf(nil, `{"type":"user","uuid":"u","message":{"content":[{"type":"tool_result","tool_use_id":"c","is_error":true,`+
		`"content":[{"type":"image","source":{"data":"PIXELS"}},{"type":"text","text":%q}]}]}}`, strings.Repeat("好", 100_000)))
	if err != nil {
		t.Fatal(err)
	}
	tool := r.Entry("").Tools[0]
	if len(tool.Output) > 3000 || !utf8.ValidString(tool.Output) || !strings.HasSuffix(tool.Output, "好… [cut]") ||
		strings.Contains(tool.Output, "PIXELS") || tool.ID != "c" || !tool.Error {
		t.Errorf("got %+v", tool)
	}
}

func TestASummaryLeavesTheTurnsThatClaudeKeeps(t *testing.T) {
	const (
		one   = "user one|assistant re: one|"
		later = "system Conversation compacted|user four|assistant re: four|user five|assistant re: five"
	)
	for name, want := range map[string]string{
		"summarize_up_to.2.1.358": one + "user two|assistant re: two|user three|assistant re: three|" + later,
		"summarize_from.2.1.358":  one + later,
		"summarize_from.2.1.123":  one + later,
	} {
		if got := describePath(recorded(t, name)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestAFirstTurnThatWasWrittenOutOfOrderStaysWhole(t *testing.T) {
	const want = "assistant|user absorb|tool|assistant|tool|assistant|tool|assistant re: absorb|user fg|"
	if got := describePath(recorded(t, "tasks_by_model.2.1.123")); !strings.HasPrefix(got, want) {
		t.Errorf("got %s", got)
	}
}
