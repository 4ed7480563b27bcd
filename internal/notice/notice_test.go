package notice

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/usagelimit"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/turnqueue"
)

func words(p chat.Phrase) string {
	text := strings.TrimPrefix(string(p.Say), string(chat.SayVerbatim))
	for _, arg := range p.Args {
		if arg.Span != 0 {
			arg.Text = arg.Span.String()
		}
		text += " " + cmp.Or(arg.Text, string(arg.Person), words(arg.Phrase), arg.Time.UTC().Format(time.Kitchen))
	}
	return strings.TrimSpace(text)
}

func outline(r chat.Reply) string {
	text := words(r.Title)
	for _, b := range r.Blocks {
		text += "|" + words(b.Phrase) + b.Markdown
	}
	return text
}

func TestEachEndOfATurnIsWorded(t *testing.T) {
	const human = transcript.OriginHuman
	ours, desk := []chat.MessageID{"m"}, []turnqueue.Prompt{{Text: "ours", Ours: true}, {Text: "[lark:aaaaaa] desk"}}
	failed := func(code transcript.ErrorCode) turnqueue.Turn {
		return turnqueue.Turn{Messages: ours, Outcome: chat.Failed, Text: "boom", Failure: transcript.Failure{Code: code}}
	}
	for want, turn := range map[string]turnqueue.Turn{
		"|4":                                {Messages: ours, Outcome: chat.Answered, Text: "4"},
		"|at_terminal|❯ desk|4":             {Messages: ours, Prompts: desk, Outcome: chat.Answered, Text: "4"},
		"at_terminal|❯ desk|4":              {Origin: human, Prompts: desk, Outcome: chat.Answered, Text: "4"},
		"by_itself|4":                       {Origin: transcript.OriginAuto, Outcome: chat.Answered, Text: "4"},
		"|no_answer":                        {Messages: ours, Outcome: chat.NoAnswer},
		"after_task|no_answer (no news)":    {Origin: transcript.OriginTask, Replied: true, Outcome: chat.NoAnswer},
		"at_terminal|interrupted":           {Origin: human, Replied: true, Outcome: chat.Interrupted},
		"at_terminal|interrupted (no news)": {Origin: human, Outcome: chat.Interrupted},
		"|throttled (retry)":                {Messages: ours, Outcome: chat.RateLimited},

		"|failed provider_server_error advice_retry|boom (retry)":    failed(transcript.CodeServer),
		"|failed provider_authentication_failed advice_sign_in|boom": failed(transcript.CodeAuthentication),
		"|failed provider_unknown_error advice_other|boom":           failed(transcript.CodeUnknown),
	} {
		r, retry := Turn(&turn)
		if got := outline(r) + map[bool]string{true: " (retry)"}[retry] + map[bool]string{false: " (no news)"}[IsNews(&turn)]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALimitSaysWhenItResetsAndWhatFollows(t *testing.T) {
	now := time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	later := usagelimit.Limit{Kind: usagelimit.Weekly, ResetsAt: now.Add(2 * time.Hour)}
	for want, e := range map[string]usagelimit.Episode{
		"|limit_hit limit_weekly|limit_resets 2:00PM 2h0m0s|limit_armed":   {Limit: later, Armed: true},
		"|limit_hit limit_weekly|limit_resets 2:00PM 2h0m0s|limit_unarmed": {Limit: later},
		"|limit_hit limit_session|limit_was_reset 12:00PM":                 {Limit: usagelimit.Limit{Kind: usagelimit.Session, ResetsAt: now}},
		"|limit_hit limit_spend|limit_unknown":                             {Limit: usagelimit.Limit{Kind: usagelimit.Spend}},
	} {
		if got := outline(Limit(e, now)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestProgressStartsLateAndSlowsDown(t *testing.T) {
	started := time.Unix(1798200000, 0)
	for length, want := range map[time.Duration]int{9 * time.Second: 0, 10 * time.Second: 1, 3 * time.Minute: 12, 10 * time.Minute: 18, 10 * time.Hour: 41} {
		calls := 0
		for due := ProgressDue(started, time.Time{}); due.Sub(started) <= length; due = ProgressDue(started, due) {
			calls++
		}
		if calls != want {
			t.Errorf("%d calls in %v", calls, length)
		}
	}
}

func TestProgressShowsTheStepAndTheTodos(t *testing.T) {
	todos := []transcript.Todo{{Text: "a", Status: transcript.TodoDone}, {Text: "b", Status: transcript.TodoActive}, {Text: strings.Repeat("字", 999)}}
	for want, a := range map[string]transcript.Activity{
		"working 12s|thinking": {},
		"working 12s|step 20 Bash make test|✓ a\n▸ b\n○ " + strings.Repeat("字", maxStep) + "…": {Calls: 20, Tool: "Bash", Subject: "make\n test", Todos: todos},
	} {
		if got := outline(Progress(a, 12300*time.Millisecond)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACardIsStampedAndSpent(t *testing.T) {
	card := WithButton(chat.Reply{Blocks: []chat.Block{Pane("w:0.1", "t", "/d", chat.Idle, time.Minute, "0")}, Fields: []chat.Field{{}}}, chat.SayCancel)
	stamped := Stamp(card, "id")
	if stamped.Buttons[0].Card != "id" || stamped.Blocks[0].Buttons[0].Card != "id" || card.Buttons[0].Card+card.Blocks[0].Buttons[0].Card != "" {
		t.Errorf("%+v from %+v", stamped, card)
	}
	spent := Spent(stamped, Chosen(stamped, chat.Click{By: "ann", Choice: "0"}))
	if got := outline(spent); got != "|chose ann adopt_button w:0.1|adopt_row w:0.1 t /d state_idle 1m0s" || spent.Fields != nil {
		t.Errorf("spent: %s", got)
	}
	for choice, want := range map[chat.Choice]bool{Go: true, "0": true, "1": false} {
		_, before := Label(stamped, choice)
		if _, after := Label(spent, choice); before != want || after {
			t.Errorf("%s is offered: %t, then %t", choice, before, after)
		}
	}
}
