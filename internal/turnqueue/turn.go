package turnqueue

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// Turn is one run of the model, with the prompts that it serves.
type Turn struct {
	// ID is the uuid of its first record, so rereading gives the same one.
	ID             transcript.ID
	Started, Ended time.Time
	Origin         transcript.Origin
	// Prompts is empty if the turn's start was not seen.
	Prompts []Prompt
	// Messages are the chat messages that it serves, in order.
	Messages []chat.InputKey
	// Replied says that the model has written something in this turn.
	Replied  bool
	Activity transcript.Activity
	// Usage is that of its latest reply.
	Usage transcript.Usage
	// AwaitsResult says that its latest tool call has had no result.
	AwaitsResult bool

	// Outcome is empty until the turn is over.
	Outcome chat.Outcome
	// Text is the answer, or the error's wording.
	Text    string
	Failure transcript.Failure

	// offset is where its first record starts in the file.
	offset int64
	// records holds the ids of its prompts and of their descendants.
	records map[transcript.ID]bool
	// awaitsPrompt says that the file began with this turn's reply. Claude may then write the prompt late, even
	// after the turn's closing record, so the turn stays open for it. See transcript.Record.IsLateFor.
	awaitsPrompt bool
	// promptsEnded is set by the first reply or command. A prompt after that starts another turn.
	promptsEnded bool
	writing      writing
}

// Prompt is one input of a turn.
type Prompt struct {
	Text string
	// Ours says that it came from a chat message, and not from someone at the terminal.
	Ours bool
}

// HasAnswer reports whether the turn would count as answered if it ended now.
func (t *Turn) HasAnswer() bool { return t.writing.hasAnswer() }

// Answer is the text that the turn would have if it ended now.
func (t *Turn) Answer() string { return t.writing.answer() }

// Lead is what the model wrote just before the tool calls that await their result.
func (t *Turn) Lead() string { return t.writing.lead() }

// Passages are all that the model has written beside the turn's Text, oldest first.
func (t *Turn) Passages() []Passage {
	last := t.writing.lead()
	if t.isOver() && t.Outcome != chat.Answered {
		last = joinTexts(t.writing.recent)
	}
	if last == "" {
		return t.writing.passages
	}
	return append(slices.Clip(t.writing.passages), Passage{Text: last})
}

func (t *Turn) isOver() bool { return t.Outcome != "" }

func (t *Turn) isLatePrompt(r transcript.Record) bool {
	return t.awaitsPrompt && r.IsLateFor(t.Started)
}

// isSupersededBy reports whether a turn that is over can stop waiting for its late prompt, since r begins the next turn.
func (t *Turn) isSupersededBy(r transcript.Record) bool {
	canStartTurn := r.IsPrompt() || r.Kind == transcript.KindReply || r.Kind == transcript.KindError
	return t.isOver() && canStartTurn && !t.isLatePrompt(r)
}

// isJoinedBy reports whether a prompt belongs to this turn, rather than starting the next.
func (t *Turn) isJoinedBy(prompt transcript.Record) bool {
	if prompt.Kind == transcript.KindAbsorbed || t.isLatePrompt(prompt) {
		return true
	}
	// Queued prompts that share a turn each descend from the one before.
	// A prompt that follows an early Esc is a sibling of the cancelled one instead.
	return !t.promptsEnded && t.records[prompt.Parent]
}

// step takes a record other than a prompt, which may end the turn.
func (t *Turn) step(r transcript.Record) {
	belongsToTurn := r.Kind != transcript.KindOther || t.records[r.Parent]
	if r.ID != "" && belongsToTurn {
		t.records[r.ID] = true
		t.Ended = r.Time
	}
	switch r.Kind {
	case transcript.KindTurnEnd:
		t.finish(chat.NoAnswer)
	case transcript.KindInterrupt:
		t.Outcome = chat.Interrupted
	case transcript.KindError:
		t.fail(r)
	default:
		t.apply(r)
	}
}

// apply takes a record that neither starts nor ends the turn.
func (t *Turn) apply(r transcript.Record) {
	t.Activity.Note(r)
	switch r.Kind {
	case transcript.KindReply:
		t.Replied = true
		t.promptsEnded = true
		t.Usage = r.Usage
		t.AwaitsResult = len(r.Calls) > 0
		t.writing.add(r)
	case transcript.KindPrinted:
		// An older Claude prints the result of a skill that ran in a context of its own.
		if len(t.Messages) > 0 && !t.promptsEnded && !r.StartsTask() {
			r.Final = true
			t.promptsEnded = true
			t.writing.add(r)
		}
	case transcript.KindSynthetic, transcript.KindCommand:
		t.promptsEnded = true
	case transcript.KindToolResult, transcript.KindRejected:
		t.AwaitsResult = false
		t.writing.setAside(r.Kind == transcript.KindRejected)
	default:
	}
}

// finish ends the turn with its answer. If it has none, the outcome is ifUnanswered.
func (t *Turn) finish(ifUnanswered chat.Outcome) {
	if !t.HasAnswer() {
		t.Outcome = ifUnanswered
		return
	}
	t.Outcome = chat.Answered
	t.Text = t.Answer()
}

// fail ends the turn with the API error in r.
func (t *Turn) fail(r transcript.Record) {
	t.Outcome = chat.Failed
	if r.Failure.Code == transcript.CodeRateLimited {
		t.Outcome = chat.RateLimited
	}
	t.Text = r.Text
	t.Failure = r.Failure
}
