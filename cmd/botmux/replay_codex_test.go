package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent/codex/recordings"
	"github.com/botmux/botmux/internal/transcript"
)

func writeRollout(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReplayGivesEveryRolloutItsOutcomes(t *testing.T) {
	codes := map[string]transcript.ErrorCode{
		"internal_server_error": transcript.CodeServer, "http_connection_failed": transcript.CodeAuthentication,
		"context_window_exceeded": transcript.CodeInvalidRequest, "usage_limit_exceeded": transcript.CodeRateLimited,
		"response_too_many_failed_attempts": transcript.CodeRateLimited,
	}
	codesOfOther := map[string]transcript.ErrorCode{"Trigger a 400": transcript.CodeInvalidRequest, "Drop mid stream": transcript.CodeServer}
	for name, scenario := range recordings.All(t) {
		var want []replayed
		for _, turn := range scenario.Turns() {
			line := replayed{Prompts: turn.Prompts, Origin: transcript.OriginHuman, Outcome: turn.Outcome, Answer: turn.Answer, ErrorCode: codes[turn.Error]}
			if turn.Origin != "" {
				line.Origin = transcript.Origin(turn.Origin)
			}
			if turn.Error == "other" {
				line.ErrorCode = codesOfOther[turn.Prompt]
			}
			if turn.ResetsAt > 0 {
				line.ResetsAt = time.Unix(turn.ResetsAt, 0).UTC()
			}
			want = append(want, line)
		}
		var got []replayed
		replayLines(t, func(line replayed) string {
			got = append(got, line)
			return ""
		}, recordings.Path(name))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
		}
	}
}

func TestReplayGivesTheAnswerOfARolloutsOpenTurn(t *testing.T) {
	for name, want := range map[string]string{
		"tool_loop": "[Check two things] open Both are fine.",
		"plan":      "[Make a plan] open Here is my plan.\n\n# Plan\n1. Do it.",
		"goal":      "[] open One step done.",
	} {
		whole := recordings.Read(t, name)
		beforeEnd, _, _ := bytes.Cut(whole, []byte(`"task_complete"`))
		open := beforeEnd[:bytes.LastIndexByte(beforeEnd, '\n')]
		if got := replayLines(t, describeReplayed, writeRollout(t, string(open))); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestReplayReadsARolloutThatMarksNoTurns(t *testing.T) {
	var file strings.Builder
	for _, event := range []string{"user q", "user r", "agent A", "user s", "agent B"} {
		author, text, _ := strings.Cut(event, " ")
		fmt.Fprintf(&file, `{"type":"event_msg","payload":{"type":"%s_message","message":%q}}`+"\n", author, text)
	}
	for rest, want := range map[string]string{
		"":                                    "[q r] answered A|[s] open B",
		string(recordings.Read(t, "clear.1")): "[q r] answered A|[s] answered B|[Question C1] answered Answer to: Question C1",
	} {
		if got := replayLines(t, describeReplayed, writeRollout(t, file.String()+rest)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// piped returns the name of a pipe from which content can be read once.
func piped(t *testing.T, content string) string {
	t.Helper()
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	written := make(chan struct{})
	go func() {
		defer close(written)
		_, _ = io.WriteString(writer, content) // what is missing shows in the output
		_ = writer.Close()
	}()
	t.Cleanup(func() {
		_ = reader.Close() // this ends a write that nobody reads
		<-written
	})
	return fmt.Sprintf("/dev/fd/%d", reader.Fd())
}

func TestReplayReadsARolloutHoweverItWasSaved(t *testing.T) {
	whole := string(recordings.Read(t, "tools"))
	_, afterHeader, _ := strings.Cut(whole, "\n")
	for _, flags := range [][]string{nil, {"--json"}, {"--path"}, {"--path", "--json"}} {
		want, _ := runReplay(append(flags, recordings.Path("tools"))...)
		for name, c := range map[string]struct{ path, complaint string }{
			"no last newline":     {path: writeRollout(t, strings.TrimSpace(whole))},
			"CRLF":                {path: writeRollout(t, strings.ReplaceAll(whole, "\n", "\r\n"))},
			"a byte order mark":   {path: writeRollout(t, "\ufeff"+whole)},
			"blank lines":         {path: writeRollout(t, "\n"+strings.ReplaceAll(whole, "\n", "\n \n"))},
			"a pipe":              {path: piped(t, whole)},
			"its first line gone": {path: writeRollout(t, afterHeader)},
			"its start cut off":   {writeRollout(t, whole[100:]), "botmux: skipped 1 unreadable lines\n"},
		} {
			got, complaint := runReplay(append(flags, c.path)...)
			if got != want || !strings.Contains(got, "Done.") || complaint != c.complaint {
				t.Errorf("%s %s: %q\n%s", name, flags, complaint, got)
			}
		}
	}
}

func TestReplayTakesNoTranscriptForARollout(t *testing.T) {
	quoting := `{"type":"user","toolUseResult":{"type":"event_msg","payload":{}},"message":{"content":"hi"}}`
	if got := replayLines(t, describeReplayed, writeRollout(t, quoting)); got != "[hi] open " {
		t.Errorf("got %q", got)
	}
}

func TestReplayPrintsARolloutsPath(t *testing.T) {
	const want = `user      [lark:tag001] Run it
call      exec_command touch made
refused   exec_command touch made
          → (nothing)
assistant The command was declined.
`
	if got, _ := runReplay("--path", recordings.Path("declined")); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s", got)
	}

	home := t.TempDir()
	rewound := recordings.Install(t, home, "02", "rewinds.4")
	out, complaint := runReplay("--path", rewound)
	if !strings.HasPrefix(out, "user      Question W7") || !strings.Contains(complaint, "the path lacks its start") {
		t.Errorf("without the earlier file: %q, %q", out, complaint)
	}
	recordings.Install(t, home, "01", "rewinds.1")
	got := replayLines(t, func(e transcript.Entry) string { return e.Text }, "--path", rewound)
	if got != "Question W1|Answer to: Question W1|Question W7|Answer to: Question W7" {
		t.Errorf("with the earlier file: %q", got)
	}
}

func TestALongLineOfARolloutCostsLittleMoreThanWhatIsPrinted(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	const shorter, longer = 1 << 20, 3 << 20
	for what, c := range map[string]struct {
		recording, text string
		copies          float64
	}{
		"a picture": {"image", "iVBORw0KGgo", 0.1},
		"an output": {"tools", `oops\n`, 0.1},
		"a prompt":  {"tools", "Use the tools", 1.1},
		"an answer": {"tools", "Done.", 2.1}, // two records hold it
	} {
		allocated := func(size int) int {
			padding, _ := json.Marshal(strings.Repeat("a line\n", size/len(`a line\n`))) // every string has an encoding
			content := strings.ReplaceAll(string(recordings.Read(t, c.recording)), c.text, strings.Trim(string(padding), `"`))
			path := writeRollout(t, content)
			return allocatedBy(t, func() error { return replayTo(io.Discard, "--json", path) })
		}
		if copies := float64(allocated(longer)-allocated(shorter)) / (longer - shorter); copies > c.copies {
			t.Errorf("%s costs %.1f times its size", what, copies)
		}
	}
}
