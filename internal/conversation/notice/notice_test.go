package notice

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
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
		text += "|" + words(b.Phrase) + b.Markdown + b.Code
	}
	return text
}

func TestEachEndOfATurnIsWorded(t *testing.T) {
	const person = agent.ByPerson
	ours, desk := []chat.InputKey{"m"}, []string{"desk"}
	failed := func(code string, remedy agent.Remedy) agent.Turn {
		return agent.Turn{Inputs: ours, Outcome: chat.Failed, Text: "boom", Failure: agent.Failure{Code: code, Remedy: remedy}}
	}
	for want, turn := range map[string]agent.Turn{
		"|4":                                {Inputs: ours, Outcome: chat.Answered, Text: "4"},
		"|at_terminal|❯ desk|4":             {Inputs: ours, OtherPrompts: desk, Outcome: chat.Answered, Text: "4"},
		"at_terminal|❯ desk|4":              {Origin: person, OtherPrompts: desk, Outcome: chat.Answered, Text: "4"},
		"by_itself|4":                       {Origin: agent.ByItself, Outcome: chat.Answered, Text: "4"},
		"|no_answer":                        {Inputs: ours, Outcome: chat.NoAnswer},
		"after_task|no_answer (no news)":    {Origin: agent.ByTask, Replied: true, Outcome: chat.NoAnswer},
		"at_terminal|interrupted":           {Origin: person, Replied: true, Outcome: chat.Interrupted},
		"at_terminal|interrupted (no news)": {Origin: person, Outcome: chat.Interrupted},
		"|throttled (retry)":                {Inputs: ours, Outcome: chat.RateLimited},

		"|failed server advice_retry|boom (retry)": failed("server", agent.RemedyRetry),
		"|failed sign-in advice_sign_in|boom":      failed("sign-in", agent.RemedySignIn),
		"|failed odd advice_other|boom":            failed("odd", agent.RemedyUnknown),
	} {
		got := outline(Turn(&turn))
		if MayContinue(&turn) {
			got += " (retry)"
		}
		if !IsNews(&turn) {
			got += " (no news)"
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALimitSaysWhenItResetsAndWhatFollows(t *testing.T) {
	now := time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	later := agent.Limit{Kind: agent.LimitWeekly, ResetsAt: now.Add(2 * time.Hour)}
	for want, reply := range map[string]chat.Reply{
		"|limit_hit limit_weekly|limit_resets 2:00PM 2h0m0s|limit_armed":   Limit(later, "", true, now),
		"|limit_hit limit_weekly|limit_resets 2:00PM 2h0m0s|limit_unarmed": Limit(later, "", false, now),
		"|limit_hit limit_session|limit_was_reset 12:00PM":                 Limit(agent.Limit{Kind: agent.LimitSession, ResetsAt: now}, "", false, now),
		"|limit_hit limit_spend|limit_unknown":                             Limit(agent.Limit{Kind: agent.LimitSpend}, "", false, now),
	} {
		if got := outline(reply); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestProgressShowsTheStepAndTheTodos(t *testing.T) {
	todos := []agent.Todo{{Text: "a", State: agent.TodoDone}, {Text: "b", State: agent.TodoActive}, {Text: strings.Repeat("字", 999)}}
	for want, work := range map[string]agent.Work{
		"working 12s|thinking": {},
		"working 12s|step 20 Bash make test|✓ a\n▸ b\n○ " + strings.Repeat("字", maxStep) + "…": {Steps: 20, Step: "Bash make\n test", Todos: todos},
	} {
		if got := outline(Progress(work, nil, 12300*time.Millisecond)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

var (
	colour = agent.FormItem{Text: "Colour?", Options: []agent.Option{{Label: "Red", Description: "warm"}, {Label: "Blue"}}}
	sizes  = agent.FormItem{Text: "Sizes?", Multiple: true, Options: []agent.Option{{Label: "S"}, {Label: "L"}}}

	oneTap     = agent.Question{Kind: agent.Form, Form: []agent.FormItem{colour}}
	form       = agent.Question{Kind: agent.Form, Form: []agent.FormItem{colour, sizes}}
	plan       = agent.Question{Kind: agent.Plan, Details: []chat.Block{{Markdown: "# Plan"}}}
	permission = agent.Question{Kind: agent.Permission, Tool: "Bash", Details: []chat.Block{{Code: "ls"}}, Grant: agent.Grant{Scope: agent.SameCommand}}
	noGrant    = agent.Question{Kind: agent.Permission, Tool: "Odd"}
	ownWords   = agent.Question{Kind: agent.Dialog, Options: []agent.Option{{Label: "Yes"}, {Number: 2, Label: "Other", TakesWords: true}}}
	menu       = agent.Question{Kind: agent.Dialog, Details: []chat.Block{{Code: "Limit"}}, Options: []agent.Option{{Number: 1, Label: "Wait"}}}
)

func TestEachKindOfQuestionHasItsCard(t *testing.T) {
	for want, question := range map[string]agent.Question{
		"approver: ask_tool Bash|ls|always_command → allow always deny":             permission,
		"approver: ask_tool Odd → allow deny":                                       noGrant,
		"approver: ask_plan|# Plan → allow deny":                                    plan,
		"approver: ask_dialog|Limit → 1 escape keys":                                menu,
		"user: ask_question|Colour?\n• Red: warm\n• Blue → 0 1 submit":              oneTap,
		"user: ask_question|Colour?\n• Red: warm\n• Blue|Sizes?\n• S\n• L → submit": form,
	} {
		card, need := Question(question)
		var buttons []chat.Button
		for _, block := range card.Blocks {
			buttons = append(buttons, block.Buttons...)
		}
		got := fmt.Sprintf("%s: %s →", need, outline(card))
		for _, button := range append(buttons, card.Buttons...) {
			got += " " + string(button.Choice)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAClickBecomesAnAnswer(t *testing.T) {
	type fields = map[string][]string
	const none = "no answer"
	for _, c := range []struct {
		question agent.Question
		choice   chat.Choice
		fields   fields
		want     string
	}{
		{permission, choiceAllow, nil, "allow"},
		{permission, ChoiceAlways, nil, "allow"},
		{permission, choiceDeny, fields{"reason": {" later "}}, "deny later"},
		{permission, "0", nil, none},
		{noGrant, ChoiceAlways, nil, none},
		{plan, choiceAllow, nil, "allow"},
		{menu, "1", nil, "choose"},
		{menu, "0", nil, none},
		{menu, ChoiceKeys, nil, none},
		{ownWords, "2", fields{"words2": {"use\r\ntabs"}}, "choose use tabs"},
		{ownWords, "2", fields{"words2": {"\x1b"}}, none},
		{ownWords, "0", fields{"words2": {"half typed"}}, "choose"},
		{menu, choiceCancel, nil, "cancel"},
		{oneTap, "1", fields{"own0": {"half typed"}}, "fill Blue"},
		{oneTap, choiceSubmit, fields{"own0": {"Green"}}, "fill Green"},
		{oneTap, "2", nil, none},
		{oneTap, choiceAllow, nil, none},
		{form, choiceSubmit, fields{"pick0": {"0"}, "pick1": {"0", "1", "-1"}, "own1": {"XL"}}, "fill Red; S, L, XL"},
		{form, choiceSubmit, fields{"pick0": {"0"}, "own1": {" "}}, none},
	} {
		answer, isValid := ReadAnswer(c.question, chat.Click{Choice: c.choice, Fields: c.fields})
		got := strings.TrimSpace(string(answer.Verdict) + " " + answer.Reason + strings.Join(answer.Form, "; "))
		if !isValid {
			got = none
		}
		if got != c.want {
			t.Errorf("%s on %+v: %q", c.choice, c.question, got)
		}
	}
}
