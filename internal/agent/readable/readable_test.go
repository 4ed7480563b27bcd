package readable

import (
	"reflect"
	"testing"

	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

const key = "k3y-0123456789-abcdefghij"

var mask = secret.NewMask([]string{"API_KEY=" + key})

func expect[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
	}
}

func TestEntries(t *testing.T) {
	const task = "<task-notification>\n<task-id>a1</task-id>\n<status>completed</status>\n" +
		"<summary>Agent \"a &amp; b\" finished</summary>\n<result>**Fine**</result>\n</task-notification>"
	for name, test := range map[string]struct {
		stored transcript.Entry
		want   chat.Entry
	}{
		"a prompt": {
			transcript.Entry{Role: transcript.RoleUser, Text: "[lark:k3f9x2] use <b> " + key + " "},
			chat.Entry{Kind: chat.EntryPrompt, Text: "use <b> ‹API_KEY›"},
		},
		"a failure": {
			transcript.Entry{Role: transcript.RoleAssistant, Text: "Overloaded", Error: true},
			chat.Entry{Kind: chat.EntryFailure, Text: "Overloaded"},
		},
		"a plan": {
			transcript.Entry{Role: transcript.RoleAssistant, Text: "So:", Tools: []transcript.Tool{{Name: "ExitPlanMode", Input: `{"plan":"1. Test"}`}}},
			chat.Entry{Kind: chat.EntryAnswer, Markdown: "So:\n\n1. Test", Calls: []chat.Call{{Tool: "ExitPlanMode"}}},
		},
		"a file in the directory": {
			transcript.Entry{Role: transcript.RoleAssistant, Tools: []transcript.Tool{{Name: "Write", Input: `{"file_path":"/shop/a/b.js"}`}}},
			chat.Entry{Kind: chat.EntryAnswer, Calls: []chat.Call{{Tool: "Write", Subject: "a/b.js"}}},
		},
		"a task": {
			transcript.Entry{Role: transcript.RoleSystem, Text: task},
			chat.Entry{Kind: chat.EntryTask, Text: `Agent "a & b" finished`, Markdown: "**Fine**"},
		},
		"a program's prompt": {
			transcript.Entry{Role: transcript.RoleSystem, Text: "<teammate-message from=\"lead\">\nGo on\n</teammate-message>"},
			chat.Entry{Kind: chat.EntryNote, Text: "Go on"},
		},
		"an interrupt": {transcript.Record{Kind: transcript.KindInterrupt}.Entry(""), chat.Entry{Kind: chat.EntryInterrupted}},
	} {
		expect(t, name, Entry(&test.stored, mask, "/shop"), test.want)
	}
}

func TestCalls(t *testing.T) {
	for _, test := range []struct {
		tool, input string
		want        chat.Call
	}{
		{"Bash", `{"command":"echo \"a\"\nls","description":"List"}`,
			chat.Call{Subject: `echo "a" ls`, Command: "echo \"a\"\nls", Arguments: []chat.Labelled{{Label: "description", Text: "List"}}}},
		{"Edit", `{"file_path":"f","old_string":"a\nb\nc","new_string":"a\nB\nc","replace_all":false}`,
			chat.Call{Subject: "f", Diff: " a\n-b\n+B\n c\n"}},
		{"Edit", `{"file_path":"f","old_string":"a\nb","new_string":"a\` + transcript.CutMark,
			chat.Call{Subject: "f", Diff: "-a\n-b\n+a\n", Cut: true}},
		{"Write", `{"file_path":"f","content":"one\n` + key[:20] + transcript.CutMark,
			chat.Call{Subject: "f", Diff: "+one\n+‹API_KEY›\n", Cut: true}},
		{"AskUserQuestion", `{"questions":[{"question":"Which?","options":[{"label":"A","description":"first"},{"lab` + transcript.CutMark,
			chat.Call{Subject: "Which?", Cut: true, Questions: []chat.AskedQuestion{{Text: "Which?", Options: []chat.Labelled{{Label: "A", Text: "first"}}}}}},
		{"mcp__shop__find", `{"items":[{"n":1,"name":"\u8336"},true],"query":"tea"}`,
			chat.Call{Subject: "tea", Arguments: []chat.Labelled{{Label: "items", Text: "• n: 1\n  name: 茶\n• true"}, {Label: "query", Text: "tea"}}}},
		{"Odd", `no JSON`, chat.Call{Subject: "no JSON", Arguments: []chat.Labelled{{Label: "input", Text: "no JSON"}}}},
	} {
		test.want.Tool = test.tool
		expect(t, test.input, Call(transcript.Tool{Name: test.tool, Input: test.input}, mask), test.want)
	}
}

func TestACallCanBeCutAnywhere(t *testing.T) {
	const input = `{"file_path":"f","edits":[{"old":"a\"\\\u8336","n":-1.5e3,"ok":true}],"content":"}]"}`
	for end := len(`{"file_path":"f"`); end <= len(input); end++ {
		call := Call(transcript.Tool{Name: "Write", Input: input[:end] + transcript.CutMark}, mask)
		expect(t, input[:end], call.Subject, "f")
	}
}

func TestResults(t *testing.T) {
	for _, test := range []struct {
		stored transcript.Tool
		want   chat.CallResult
	}{
		{transcript.Tool{Output: "\x1b[31m<red>\x1b[0m " + key + "\n<system-reminder>\nBe good\n</system-reminder>"},
			chat.CallResult{Outcome: chat.CallDone, Output: "<red> ‹API_KEY›"}},
		{transcript.Tool{Output: "1\n2" + transcript.CutMark}, chat.CallResult{Outcome: chat.CallDone, Output: "1\n2", Cut: true}},
		{transcript.Tool{Output: "<tool_use_error>No such file</tool_use_error>", Error: true},
			chat.CallResult{Outcome: chat.CallFailed, Output: "No such file"}},
		{transcript.Tool{Output: refusalStart + " To tell you how to proceed, the user said:\nLater", Error: true},
			chat.CallResult{Outcome: chat.CallRefused, Output: "Later"}},
		{transcript.Tool{Output: `Your questions have been answered: "Colour?"="Blue", "Size?"="A "big" one". You can now continue.`},
			chat.CallResult{Outcome: chat.CallDone, Output: "Blue\nA \"big\" one"}},
	} {
		expect(t, test.stored.Output, Result(test.stored, mask), test.want)
	}
}
