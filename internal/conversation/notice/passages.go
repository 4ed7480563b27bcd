package notice

import (
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// A passage is plainly a turn's substance if it has leastSubstance bytes, and is substanceFactor times as long as the answer.
// Bytes weigh Chinese about as it reads: one character says as much as three letters.
const (
	leastSubstance  = 300
	substanceFactor = 2
)

// splitPassages divides what the model wrote before its answer into what is shown open, and what is folded.
func splitPassages(turn *agent.Turn) (open, folded string) {
	answer := ""
	if turn.Outcome == chat.Answered {
		answer = turn.Text
	}
	var substance, others []string
	for _, passage := range turn.Passages {
		isLong := len(passage.Text) >= max(leastSubstance, substanceFactor*len(answer))
		isAllThereIs := turn.Outcome == chat.NoAnswer
		switch {
		case passage.Text == answer: // it is shown as the answer
		case !passage.Rejected && (isLong || isAllThereIs):
			substance = append(substance, passage.Text)
		default:
			others = append(others, passage.Text)
		}
	}
	return strings.Join(substance, "\n\n"), strings.Join(others, "\n\n")
}

// Answer is the model's text that a turn's reply shows open.
func Answer(turn *agent.Turn) string {
	open, _ := splitPassages(turn)
	if turn.Outcome != chat.Answered {
		return open
	}
	return strings.TrimSpace(chat.JoinParagraphs(open, turn.Text))
}

// addFoldedText puts the lesser passages last, where they cannot push the answer out of sight.
func addFoldedText(reply chat.Reply, text string) chat.Reply {
	if text == "" {
		return reply
	}
	return reply.AddFolded(chat.SayEarlierText.With(), chat.Block{Markdown: text})
}

// Passages is what the model wrote in a turn that has no reply of its own. It has no blocks if that is nothing.
func Passages(turn *agent.Turn) chat.Reply {
	open, folded := splitPassages(turn)
	text := strings.TrimSpace(chat.JoinParagraphs(folded, open))
	return chat.Reply{}.AddMarkdown(text)
}
