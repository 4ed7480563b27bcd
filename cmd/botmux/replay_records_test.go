package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/transcript"
)

// scriptedTranscript writes a file from steps such as "p1< hi; a1<p1 m1 hello; e1<a1", and returns its path.
// Each step is a uuid, its parent's, and then a prompt's text, or a reply's message id and text, or nothing for a turn's end.
func scriptedTranscript(t *testing.T, script string) string {
	t.Helper()
	var file strings.Builder
	for step := range strings.SplitSeq(script, "; ") {
		link, text, _ := strings.Cut(step, " ")
		id, parent, _ := strings.Cut(link, "<")
		body := `"type":"system","subtype":"turn_duration"`
		switch id[0] {
		case 'p':
			body = fmt.Sprintf(`"type":"user","message":{"content":%q}`, text)
		case 'a':
			message, text, _ := strings.Cut(text, " ")
			body = fmt.Sprintf(`"type":"assistant","message":{"id":%q,"content":%q}`, message, text)
		}
		fmt.Fprintf(&file, `{"uuid":%q,"parentUuid":%q,%s}`+"\n", id, parent, body)
	}
	path := filepath.Join(t.TempDir(), "a.jsonl")
	if err := os.WriteFile(path, []byte(file.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// replayLines runs replay --json, and joins what describe makes of each line.
func replayLines[Line any](t *testing.T, describe func(Line) string, args ...string) string {
	t.Helper()
	out, complaints := runReplay(append(args, "--json")...)
	if complaints != "" {
		t.Fatal(complaints)
	}
	var described []string
	for text := range strings.Lines(out) {
		var line Line
		if err := json.Unmarshal([]byte(text), &line); err != nil {
			t.Fatal(err)
		}
		described = append(described, describe(line))
	}
	return strings.Join(described, "|")
}

func describeReplayed(turn replayed) string {
	return fmt.Sprintf("%s %s %s", turn.Prompts, turn.Outcome, turn.Answer)
}

func TestReplayGivesEachAnswerOnce(t *testing.T) {
	for _, c := range []struct{ name, script, turns, path string }{
		{"lines written twice", "p1< q; p1< q; a1<p1 m A; a1<p1 m A; e1<a1", "[q] answered A", "q|A"},
		{"a reply under a second uuid", "p1< q; a1<p1 m A; a2<a1 m A; e1<a2; p2<e1 r", "[q] answered A|[r] open ", "q|A|r"},
		{"a reply again after its turn", "p1< q; a1<p1 m A; e1<a1; a2<e1 m A", "[q] answered A", "q|A"},
		{"the history written again", "p1< q; a1<p1 m A; p2<a1 r; p1< q; a1<p1 m A; a2<p2 n B", "[q] answered A|[r] open B", "q|A|r|B"},
		{"a reply that grew", "p1< q; a1<p1 m It; a2<a1 m It is; e1<a2", "[q] answered It is", "q|It|It is"},
		{"two parts of a message", "p1< q; a1<p1 m A; a2<a1 m B; e1<a2", "[q] answered A\n\nB", "q|A|B"},
		{"the same words in two messages", "p1< q; a1<p1 m A; a2<a1 n A; e1<a2", "[q] answered A\n\nA", "q|A|A"},
		{"one id for all messages", "p1< q; a1<p1 m A; p2<a1 q; a2<p2 m A; e2<a2", "[q] answered A|[q] answered A", "q|A|q|A"},
		{"no closing record", "p1< q; a1<p1 m A", "[q] open A", "q|A"},
		{"reasoning", "p1< q; a1<p1 m <think>x</think>A; e1<a1", "[q] answered A", "q|A"},
		{"reasoning in a record of its own", "p1< q; a1<p1 m <think>x</think>; a2<a1 m A", "[q] open A", "q|<think>x</think>|A"},
		{"nothing but reasoning", "p1< q; a1<p1 m <think>x</think>; e1<a1", "[q] answered <think>x</think>", "q|<think>x</think>"},
	} {
		file := scriptedTranscript(t, c.script)
		if got := replayLines(t, describeReplayed, file); got != c.turns {
			t.Errorf("%s: the turns are %q, want %q", c.name, got, c.turns)
		}
		if got := replayLines(t, func(e transcript.Entry) string { return e.Text }, file, "--path"); got != c.path {
			t.Errorf("%s: the path is %q, want %q", c.name, got, c.path)
		}
	}
}

func TestReplayJoinsAFirstTurnThatWasWrittenOutOfOrder(t *testing.T) {
	got := replayLines(t, describeReplayed, "../../internal/transcript/testdata/tasks_by_model.2.1.123.jsonl")
	if want := "[absorb] answered re: absorb|[fg] "; !strings.HasPrefix(got, want) {
		t.Errorf("got %q", got)
	}
}
