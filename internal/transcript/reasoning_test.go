package transcript_test

import (
	"fmt"
	"testing"
)

func replyLine(text, stopReason string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"stop_reason":%q,"content":[{"type":"text","text":%q}]}}`, stopReason, text)
}

func TestLeadingReasoningIsNoPartOfAReply(t *testing.T) {
	for text, want := range map[string]string{
		"<think>hmm</think>4":                           "4",
		"<think>hmm</think> 4":                          "4",
		"\n\n<think>\nhmm\n</think>\r\n\r\n4":           "4",
		"<think></think>\n\n    code":                   "    code",
		"<thinking>a</thinking>\n<Thought>b</Thought>4": "4",
		"<mm:think>hmm</mm:think>4":                     "4",
		"◁think▷hmm◁/think▷4":                           "4",
		"<think>hmm</think>Use `<think>…</think>`.":     "Use `<think>…</think>`.",
	} {
		if got := decode(t, replyLine(text, "end_turn")).Text; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := decode(t, replyLine("<think>hmm</think>\n", "tool_use")).Text; got != "" {
		t.Errorf("before a tool call: got %q", got)
	}
}

func TestQuotedUnclosedOrLoneReasoningStays(t *testing.T) {
	for _, text := range []string{
		"`<think>a</think>` opens it", "```\n<think>a</think>\nb\n```", "    <think>a</think>\n    b", "It writes <think>a</think> first",
		"<think>cut off", "<think>a</thinking>b", "<think>only this</think>\n ", "<thinker>a</thinker>b", "close it with </think> then",
	} {
		if got := decode(t, replyLine(text, "end_turn")).Text; got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}
