package rollout

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// Turn is one run of Codex, from its start to its end.
type Turn struct {
	ID             TurnID
	Started, Ended time.Time
	Trigger        Trigger
	// Prompts are more than one if a person has written into the running turn. There are none in a turn
	// that only compacted or ran a command of the terminal's, or whose prompt a hook refused.
	// One that Codex started itself has those that a person has written into it.
	Prompts []Prompt

	// Replied says that the model was heard from, and Compacted that the history was summarised.
	Replied, Compacted bool
	// Passages are all that the model has written, the answer too.
	Passages []agent.Passage
	// Steps counts those that have ended, and Step describes the latest.
	Steps int
	Step  string
	Usage agent.Usage

	// Outcome is empty while the turn is open.
	Outcome chat.Outcome
	// Text is the error in the provider's words, or else the answer. Of an open turn, it is the answer so far.
	Text    string
	Failure Failure
	// Limit is set if the turn ran into a usage limit.
	Limit *agent.Limit

	plan    string
	windows []Window
}

// Prompt is one input of a turn.
type Prompt struct {
	Client ClientID
	Text   string
}

// add takes a record from the middle of the turn.
func (t *Turn) add(r Record) {
	switch r.Kind {
	case KindPrompt:
		t.Prompts = append(t.Prompts, Prompt{Client: r.Client, Text: r.Text})
	case KindReasoning, KindMessage:
		t.Replied = true
	case KindText:
		t.addText(r)
	case KindPlan:
		t.Replied = true
		t.plan = strings.TrimSpace(r.Text)
	case KindStep:
		t.Steps++
		t.Step = r.Text
		t.Text = ""
	case KindSentBack:
		t.rejectAnswer()
	case KindCompacted:
		t.Compacted = true
	case KindTokens:
		t.countTokens(r)
	default:
	}
}

// IsLocal reports whether the model has had no part in the turn so far:
// it only compacted or ran a command of the terminal's, or a hook refused its prompt.
func (t *Turn) IsLocal() bool {
	failedBeforePrompt := t.Failure.Code != "" && t.Trigger != ""
	return len(t.Prompts) == 0 && !t.Replied && t.Steps == 0 && t.Trigger != ByGoal && !failedBeforePrompt
}

// AnswerSoFar is what an open turn would answer if it ended now.
func (t *Turn) AnswerSoFar() string {
	if t.plan == "" {
		return t.Text
	}
	return chat.JoinParagraphs(strings.TrimSpace(t.Text), t.plan)
}

func (t *Turn) addText(r Record) {
	t.Replied = true
	if chat.IsBlank(r.Text) {
		return
	}
	t.Passages = append(t.Passages, agent.Passage{Text: r.Text})
	if !r.IsCommentary {
		t.Text = r.Text
	}
}

func (t *Turn) rejectAnswer() {
	t.Text = ""
	if last := len(t.Passages) - 1; last >= 0 {
		t.Passages[last].Rejected = true
	}
}

func (t *Turn) countTokens(r Record) {
	t.windows = r.Windows
	if r.Tokens > 0 {
		t.Usage.Tokens = r.Tokens
	}
}

// complete ends the turn with its closing record.
func (t *Turn) complete(r Record) {
	t.Ended = r.Time
	t.Text = r.Text
	t.Failure = r.Failure
	switch {
	case r.Failure.Code == CodeUsageLimit:
		t.Outcome = chat.RateLimited
		t.Limit = new(limitReached(t.windows))
	case r.Failure.Code == CodeRateLimit, r.Failure.Status == http.StatusTooManyRequests:
		t.Outcome = chat.RateLimited
	case r.Failure.Code != "":
		t.Outcome = chat.Failed
	case t.plan != "":
		t.Outcome = chat.Answered
		t.Text = t.AnswerSoFar()
	case chat.IsBlank(r.Text):
		t.Outcome = chat.NoAnswer
	default:
		t.Outcome = chat.Answered
	}
	if t.Outcome == chat.Answered {
		t.Passages = slices.DeleteFunc(t.Passages, func(p agent.Passage) bool { return p.Text == r.Text })
	}
}

func (t *Turn) interrupt(at time.Time) {
	t.Ended = at
	t.Text = ""
	t.Outcome = chat.Interrupted
}

var limitsByLength = map[time.Duration]agent.LimitKind{
	5 * time.Hour:      agent.LimitSession,
	7 * 24 * time.Hour: agent.LimitWeekly,
}

// limitReached is the window that is used up and resets last. An empty quota of the API has none.
func limitReached(windows []Window) agent.Limit {
	limit := agent.Limit{Kind: agent.LimitOther}
	for _, window := range windows {
		resetsAt := time.Unix(window.ResetsAt, 0)
		isUsedUp := window.UsedPercent >= 100 && window.ResetsAt > 0
		if !isUsedUp || resetsAt.Before(limit.ResetsAt) {
			continue
		}
		kind, isKnown := limitsByLength[time.Duration(window.Minutes)*time.Minute]
		if !isKnown {
			kind = agent.LimitOther
		}
		limit = agent.Limit{Kind: kind, ResetsAt: resetsAt}
	}
	return limit
}
