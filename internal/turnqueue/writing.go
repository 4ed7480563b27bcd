package turnqueue

import (
	"strings"

	"github.com/botmux/botmux/internal/transcript"
)

// Passage is a text that the model wrote in a turn, and that is not its answer.
type Passage struct {
	Text string
	// Rejected says that it was meant as the answer, and that a Stop hook refused it.
	Rejected bool
}

// writing sorts what the model writes in a turn into its answer and the passages before that.
type writing struct {
	passages []Passage
	// recent holds the replies with text since the last tool result.
	recent []transcript.Record
	// answerFrom is where the answer begins in recent: behind the last reply that leads to a tool call.
	answerFrom int
}

func (w *writing) add(reply transcript.Record) {
	if last := len(w.recent) - 1; last >= 0 && reply.Extends(w.recent[last]) {
		w.recent = w.recent[:last]
		w.answerFrom = min(w.answerFrom, last)
	}
	if reply.Text != "" {
		reply.Calls = nil // they can be large
		w.recent = append(w.recent, reply)
	}
	if !reply.Final {
		w.answerFrom = len(w.recent)
	}
}

// setAside makes a passage of the recent text, since the turn goes on without it as its answer.
func (w *writing) setAside(rejected bool) {
	if text := joinTexts(w.recent); text != "" {
		w.passages = append(w.passages, Passage{Text: strings.Clone(text), Rejected: rejected})
	}
	w.recent = nil
	w.answerFrom = 0
}

func (w *writing) hasAnswer() bool { return len(w.recent) > w.answerFrom }
func (w *writing) answer() string  { return joinTexts(w.recent[w.answerFrom:]) }

// lead is the text that stands before the tool calls which have no result yet.
func (w *writing) lead() string { return joinTexts(w.recent[:w.answerFrom]) }

func joinTexts(replies []transcript.Record) string {
	var texts []string
	for _, reply := range replies {
		texts = append(texts, reply.Text)
	}
	return transcript.WithoutReasoning(strings.Join(texts, "\n\n")) // which may have had a record to itself
}
