package transcript

import (
	"regexp"
	"strings"
)

// reasoningStart matches the tag with which models behind some gateways open their reasoning, in the
// text itself. Four spaces before it would make it a line of code.
var reasoningStart = regexp.MustCompile(
	`(?i)^(?:\s*\n)? {0,3}(?:<((?:\w+:)?(?:think|thinking|thought|reasoning))>|◁(think)▷)`)

// WithoutReasoning returns an answer less the <think>…</think> that opens it.
// It leaves the text whole if the tag is never closed, or if nothing follows it.
func WithoutReasoning(text string) string {
	if answer := afterReasoning(text); answer != "" {
		return answer
	}
	return text
}

// afterReasoning returns what follows the closed blocks of reasoning that open a text.
func afterReasoning(text string) string {
	for {
		start := strings.TrimSpace(text)
		if !strings.HasPrefix(start, "<") && !strings.HasPrefix(start, "◁") { // as nearly always, and quicker to see
			return text
		}
		match := reasoningStart.FindStringSubmatch(text)
		if match == nil {
			return text
		}
		closing := "</" + match[1] + ">"
		if match[2] != "" {
			closing = "◁/" + match[2] + "▷"
		}
		_, rest, isClosed := strings.Cut(text, closing)
		if !isClosed {
			return text
		}
		text = trimBlankLines(strings.TrimLeft(rest, " \t"))
	}
}

// trimBlankLines removes the blank lines at the start of a text, and keeps the indentation of the first other one.
func trimBlankLines(text string) string {
	content := strings.TrimLeft(text, " \t\r\n")
	if content == "" {
		return ""
	}
	blank := text[:len(text)-len(content)]
	return text[strings.LastIndex(blank, "\n")+1:]
}

// AfterReasoningSoFar is for a text that is still being written. It is empty while its reasoning goes on.
func AfterReasoningSoFar(text string) string {
	text = afterReasoning(text)
	if reasoningStart.MatchString(text) {
		return ""
	}
	return text
}
