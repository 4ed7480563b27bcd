package transcript_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

func decode(t *testing.T, line string) transcript.Record {
	t.Helper()
	r, err := transcript.Decode([]byte(line))
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return r
}

func user(fields, content string) string {
	return `{"type":"user",` + fields + `"message":{"content":` + content + `}}`
}

var kinds = []struct {
	line string
	kind transcript.Kind
	text string
}{
	{user("", `"hi"`), transcript.KindPrompt, "hi"},
	{"\ufeff" + user("", `"hi"`) + "\r\n", transcript.KindPrompt, "hi"},
	{user("", `[{"type":"text","text":"a"},{"type":"image"},{"type":"text","text":"b"}]`), transcript.KindPrompt, "a\n\nb"},
	{user("", `[{"type":"image"}]`), transcript.KindPrompt, ""},
	{user("", `"\n\n<pasted_content id=\"9\">\na <\\pasted_content\n</pasted_content id=\"9\">\n"`), transcript.KindPrompt, "a <pasted_content"},
	{user("", `"<command-message>x</command-message><command-name>/review</command-name><command-args>42</command-args>"`), transcript.KindPrompt, "/review 42"},
	{user("", `"<bash-input>ls</bash-input>"`), transcript.KindPrompt, "!ls"},
	{user(`"origin":{"kind":"human"},`, `"[Request interrupted by user]"`), transcript.KindPrompt, "[Request interrupted by user]"},
	{user("", `"[Request interrupted by user]"`), transcript.KindInterrupt, ""},
	{user("", `[{"type":"tool_result","content":"[lark:aaaaaa] hi"}]`), transcript.KindToolResult, ""},
	{user(`"isMeta":true,`, `"Stop hook feedback: no"`), transcript.KindRejected, ""},
	{user("", `"<command-name>/clear</command-name>"`), transcript.KindCommand, "/clear"},
	{user("", `"<local-command-stdout>\u001b[1mSet\u001b[22m</local-command-stdout>"`), transcript.KindPrinted, "Set"},
	{user("", `" "`), transcript.KindOther, ""},
	{user("", `"<local-command-caveat>"`), transcript.KindOther, ""},
	{user(`"isMeta":true,`, `"go on"`), transcript.KindOther, ""},
	{user(`"isCompactSummary":true,`, `"so far"`), transcript.KindOther, ""},
	{user(`"isSidechain":true,`, `"hi"`), transcript.KindOther, ""},
	{`{"type":"assistant","message":{"content":"bare"}}`, transcript.KindReply, "bare"},
	{`{"type":"assistant","message":{"model":"<synthetic>","content":"No response requested."}}`, transcript.KindSynthetic, ""},
	{`{"type":"attachment","attachment":{"type":"queued_command","prompt":[{"type":"text","text":"more"}]}}`, transcript.KindAbsorbed, "more"},
	{`{"type":"attachment","attachment":{"type":"queued_command","prompt":"x","commandMode":"task-notification"}}`, transcript.KindOther, ""},
	{`{"type":"queue-operation","operation":"enqueue","content":"next"}`, transcript.KindEnqueued, "next"},
	{`{"type":"queue-operation","operation":"popAll","content":"next"}`, transcript.KindWithdrawn, "next"},
	{`{"type":"system","subtype":"informational","content":"set to continue automatically at 7pm"}`, transcript.KindResumeArmed, ""},
	{`{"type":"api-request-blob","message":{"role":"user","content":"hi"}}`, transcript.KindOther, ""},
	{`{"type":"of-the-future","message":7,"content":{},"error":[]}`, transcript.KindOther, ""},
}

func TestEachLineHasOneKind(t *testing.T) {
	for _, c := range kinds {
		if r := decode(t, c.line); r.Kind != c.kind || r.Text != c.text {
			t.Errorf("%s: kind %d, %q; want kind %d, %q", c.line, r.Kind, r.Text, c.kind, c.text)
		}
	}
	for _, line := range []string{"", "text", "[1]", `{"type":"user"`, `{"type":"user","message":7}`, "{} {}"} {
		if r, err := transcript.Decode([]byte(line)); err == nil {
			t.Errorf("%q is read as %+v", line, r)
		}
	}
}

func TestErrorsGetTheirCodes(t *testing.T) {
	for _, c := range []struct {
		name       string
		status     int
		text, code string
		retry      bool
	}{
		{" Rate_Limit ", 0, "", "rate_limited", false},
		{"auth", 429, "overloaded", "rate_limited", false},
		{"authentication_failed", 0, "", "authentication_failed", false},
		{"", 401, "", "authentication_failed", false},
		{"", 407, "", "authentication_failed", false},
		{"permission_error", 0, "", "permission_denied", false},
		{"authorization_error", 0, "", "permission_denied", false},
		{"", 403, "", "permission_denied", false},
		{"invalid_request", 0, "connection reset", "invalid_request", false},
		{"terms_changed", 0, "", "invalid_request", false},
		{"billing_error", 400, "", "invalid_request", false},
		{"cancelled", 0, "", "cancelled", false},
		{"unknown", 0, "API Error: Unexpected EOF", "unexpected_eof", true},
		{"server_error", 0, "", "server_error", true},
		{"", 529, "", "server_error", true},
		{"unknown", 0, "http2: client connection lost", "server_error", true},
		{"unknown", 0, "read econnreset", "server_error", true},
		{"unknown", 0, "Temporarily Unavailable", "server_error", true},
		{"other", 0, "unexpected EOF", "unknown_error", false},
		{"max_output_tokens", 0, "", "unknown_error", false},
	} {
		r := decode(t, fmt.Sprintf(`{"type":"assistant","isApiErrorMessage":true,"error":%q,"apiErrorStatus":%d,"message":{"content":%q}}`, c.name, c.status, c.text))
		if code := r.Failure.Code; r.Kind != transcript.KindError || string(code) != "provider_"+c.code || code.Retryable() != c.retry {
			t.Errorf("%+v: kind %d, %s, retryable %t", c, r.Kind, code, code.Retryable())
		}
	}
}

func TestAResetThatCouldNotBeStoredIsUnknown(t *testing.T) {
	for epoch, want := range map[string]time.Time{"1798226136": time.Unix(1798226136, 0), "1798226136000": {}, "-1": {}} {
		r := decode(t, `{"type":"assistant","error":"rate_limit","quotaLimits":{"resetsAt":`+epoch+`}}`)
		if !r.Failure.ResetsAt.Equal(want) {
			t.Errorf("%s is read as %v", epoch, r.Failure.ResetsAt)
		}
	}
}

func TestTypedAndRecordedTextsNormaliseAlike(t *testing.T) {
	if got := transcript.Normalise(" cafe\u0301\ta\u200bb\r\n你好\u3000x "); got != "café ab 你好 x" {
		t.Errorf("got %q", got)
	}
}

func TestActivityFollowsStepsAndTodos(t *testing.T) {
	call := func(name, input string) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":%q,"name":%[1]q,"input":%s}]}}`, name, input)
	}
	created := func(by string, n int) string {
		return user("", fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q,"content":"Task #%d created successfully: step %[2]d"}]`, by, n))
	}
	for want, lines := range map[string][]string{
		"2 Bash ls|a:completed": {call("TodoWrite", `{"todos":[{"content":"a","status":"completed"}]}`), call("Bash", `{"command":"ls"}`)},
		"1 Odd ":                {call("Odd", `[1]`), created("Odd", 1)},
		"4 TaskUpdate |step 2:in_progress": {
			call("TaskCreate", `{}`), created("TaskCreate", 1), call("TaskCreate", `{}`), created("TaskCreate", 2),
			call("TaskUpdate", `{"taskId":"2","status":"in_progress"}`), call("TaskUpdate", `{"taskId":"1","status":"deleted"}`),
		},
	} {
		var a transcript.Activity
		for _, line := range lines {
			a.Note(decode(t, line))
		}
		got := fmt.Sprint(a.Calls, " ", a.Tool, " ", a.Subject)
		for _, todo := range a.Todos {
			got += "|" + todo.Text + ":" + string(todo.Status)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range kinds {
		f.Add([]byte(c.line))
	}
	for _, name := range []string{"tool_loop", "usage_limit_weekly", "prompt_hook_block"} {
		data, err := os.ReadFile("../../testdata/transcripts/" + name + ".jsonl")
		if err != nil {
			f.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			f.Add(line)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		line := slices.Clone(data)
		r, err := transcript.Decode(line)
		if err != nil {
			return
		}
		clear(line) // the reader uses its buffer again
		if again, _ := transcript.Decode(data); !reflect.DeepEqual(r, again) {
			t.Fatalf("%+v, then %+v", r, again)
		}
		padded := append(slices.Clone(data), strings.Repeat(" ", 8<<10)...) // a bulky line is parsed in another way
		if bulky, err := transcript.Decode(padded); err != nil || bulky.Kind != r.Kind || bulky.Text != r.Text {
			t.Fatalf("%+v, but %+v, %v if it is bulky", r, bulky, err)
		}
		new(transcript.Activity).Note(r)
		tasks := transcript.Tasks{}.After(r)
		if _, err := json.Marshal([]any{r.Entry(""), r.Time, r.Failure, tasks}); err != nil {
			t.Fatalf("the record cannot be stored: %v", err)
		}
		if (r.Kind == transcript.KindError) != strings.HasPrefix(string(r.Failure.Code), "provider_") || r.Final && r.Kind != transcript.KindReply {
			t.Fatalf("%+v contradicts its kind", r)
		}
	})
}
