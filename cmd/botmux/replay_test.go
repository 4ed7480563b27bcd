package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

const claudeRecordings = "../../testdata/transcripts"

func runReplay(args ...string) (out, complaints string) {
	var stdout, stderr strings.Builder
	cmd := rootCommand()
	cmd.SetOut(&stdout)
	cmd.SetErr(&stderr)
	cmd.SetArgs(append([]string{"replay"}, args...))
	if err := cmd.Execute(); err != nil {
		stderr.WriteString(err.Error())
	}
	return stdout.String(), stderr.String()
}

func TestReplayGivesEveryRecordingItsOutcomes(t *testing.T) {
	var expected struct {
		Scenarios map[string]struct {
			History []string `json:"copied_history"`
			Turns   []struct {
				Prompt, Origin, Answer, Error string
				Outcome                       chat.Outcome
				ResetsAt                      int64 `json:"resets_at"`
			}
		}
	}
	data, err := os.ReadFile(filepath.Join(claudeRecordings, "expected.json"))
	files, _ := filepath.Glob(filepath.Join(claudeRecordings, "*.jsonl"))
	if err := errors.Join(err, json.Unmarshal(data, &expected)); err != nil || len(files) != len(expected.Scenarios) {
		t.Fatalf("%d recordings, %d scenarios: %v", len(files), len(expected.Scenarios), err)
	}
	origins := map[string]transcript.Origin{"": "human", "task-notification": "task", "auto-continuation": "auto"}
	codes := map[string]transcript.ErrorCode{
		"rate_limit": transcript.CodeRateLimited, "server_error": transcript.CodeServer, "authentication_failed": transcript.CodeAuthentication,
		"invalid_request": transcript.CodeInvalidRequest, "billing_error": transcript.CodeInvalidRequest, "max_output_tokens": transcript.CodeUnknown,
	}
	for name, scenario := range expected.Scenarios {
		var got, want []replayed
		for _, turn := range scenario.Turns {
			switch turn.Outcome {
			case chat.Answered, chat.NoAnswer, chat.Interrupted, chat.RateLimited, chat.Failed:
				want = append(want, replayed{Prompts: []string{}, Origin: origins[turn.Origin], Outcome: turn.Outcome, Answer: turn.Answer, ErrorCode: codes[turn.Error]})
			case "merged":
			default:
				continue
			}
			last := &want[len(want)-1]
			if turn.Prompt != "" {
				last.Prompts = append(last.Prompts, transcript.Normalise(turn.Prompt))
			}
			if turn.ResetsAt > 0 {
				last.ResetsAt = time.Unix(turn.ResetsAt, 0).UTC()
			}
		}
		out, complaints := runReplay(filepath.Join(claudeRecordings, name+".jsonl"), "--json")
		for text := range strings.Lines(out) {
			var line replayed
			if err := json.Unmarshal([]byte(text), &line); err != nil {
				t.Fatal(err)
			}
			for i, prompt := range line.Prompts {
				line.Prompts[i] = transcript.Normalise(prompt)
			}
			if len(scenario.History) > 0 && reflect.DeepEqual(line.Prompts, scenario.History[:1]) {
				scenario.History = scenario.History[1:]
			} else {
				got = append(got, line)
			}
		}
		if !reflect.DeepEqual(got, want) || len(scenario.History) > 0 || complaints != "" {
			t.Errorf("%s: %s\n got %+v\nwant %+v\nhistory not shown: %q", name, complaints, got, want, scenario.History)
		}
	}
}

func TestReplayOfOddFiles(t *testing.T) {
	const (
		prompt = `{"type":"user","uuid":"a","message":{"content":"hi"}}` + "\n"
		quote  = `{"type":"assistant","uuid":"b","parentUuid":"a","message":{"content":"You've hit your weekly limit"}}` + "\n"
		limit  = `{"type":"assistant","uuid":"c","timestamp":"2026-08-01T10:00:00Z","isApiErrorMessage":true,` +
			`"message":{"content":"You've hit your weekly limit · resets Aug 3, 7am (Europe/Zurich)"}}` + "\n"
		end = `{"type":"system","subtype":"turn_duration"}`
	)
	for name, c := range map[string]struct{ file, flags, out, complaint string }{
		"empty":                {},
		"an open turn":         {prompt + `{"type":"assis`, "--json", `{"prompts":["hi"],"origin":"human","outcome":"open"}`, "skipped 1 unreadable"},
		"a limit in words":     {prompt + limit, "--json", `"outcome":"rate_limited","error_code":"provider_rate_limited","resets_at":"2026-08-03T05:00:00Z"}`, ""},
		"a limit quoted":       {prompt + quote + end, "--json", `"outcome":"answered","answer":"You've hit your weekly limit"}`, ""},
		"for a person to read": {prompt + quote + end, "", "human     hi\n  ->      answered", ""},
		"the path":             {prompt + quote, "--path --json", `{"id":"a","role":"user","text":"hi"}` + "\n" + `{"id":"b","parentId":"a"`, ""},
		"no transcript":        {"a,b\n1,2\n", "", "", "one JSON record on each"},
	} {
		path := filepath.Join(t.TempDir(), "a.jsonl")
		if err := os.WriteFile(path, []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}
		out, complaint := runReplay(append(strings.Fields(c.flags), path)...)
		if !strings.Contains(out, c.out) || !strings.Contains(complaint, c.complaint) || (out == "") != (c.out == "") || (complaint == "") != (c.complaint == "") {
			t.Errorf("%s: %q, %q", name, out, complaint)
		}
	}
	if _, complaint := runReplay(filepath.Join(t.TempDir(), "none")); !strings.Contains(complaint, "name a .jsonl file") {
		t.Errorf("a missing file: %q", complaint)
	}
}
