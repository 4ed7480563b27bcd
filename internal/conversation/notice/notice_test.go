package notice

import (
	"cmp"
	"fmt"
	"path"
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
	permission = agent.Question{
		Kind: agent.Permission, Request: agent.Request{Action: agent.RunCommand, Subject: "ls"},
		Details: []chat.Block{{Code: "ls"}}, Grant: agent.Grant{Scope: agent.SameCommand},
	}
	noGrant  = agent.Question{Kind: agent.Permission, Request: agent.Request{Action: agent.UseTool, Subject: "Odd"}}
	ownWords = agent.Question{Kind: agent.Dialog, Options: []agent.Option{{Label: "Yes"}, {Number: 2, Label: "Other", TakesWords: true}}}
	menu     = agent.Question{Kind: agent.Dialog, Details: []chat.Block{{Code: "Limit"}}, Options: []agent.Option{{Number: 1, Label: "Wait"}}}
)

func TestEachKindOfQuestionHasItsCard(t *testing.T) {
	for want, question := range map[string]agent.Question{
		"approver: ask_command ls shop|ls → allow always deny":                      permission,
		"approver: ask_use Odd shop → allow deny":                                   noGrant,
		"approver: ask_plan|# Plan → allow deny":                                    plan,
		"approver: ask_dialog|Limit → 1 escape keys":                                menu,
		"user: ask_question|Colour?\n• Red: warm\n• Blue → 0 1 submit":              oneTap,
		"user: ask_question|Colour?\n• Red: warm\n• Blue|Sizes?\n• S\n• L → submit": form,
	} {
		card, need := Question(question, "/code/shop", path.Base)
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
		{oneTap, "1", fields{"own0": {"but light"}}, "fill Blue, but light"},
		{oneTap, choiceWritten, fields{"reason": {"Green"}}, "fill Green"},
		{permission, choiceWritten, fields{"reason": {"yes"}}, "deny yes"},
		{plan, choiceWritten, fields{"reason": {"allow"}}, "deny allow"},
		{ownWords, choiceWritten, fields{"reason": {"use\ntabs"}}, "choose use tabs"},
		{menu, choiceWritten, fields{"reason": {"1"}}, none},
		{plan, choiceEdits, nil, none},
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

func TestEarlierTextIsFoldedUnlessItIsTheSubstance(t *testing.T) {
	report, aside := agent.Passage{Text: strings.Repeat("r", leastSubstance)}, agent.Passage{Text: "aside"}
	rejected := agent.Passage{Text: report.Text, Rejected: true}
	longAnswer := strings.Repeat("a", leastSubstance)
	for want, turn := range map[string]agent.Turn{
		"|Done.|(aside)":        {Outcome: chat.Answered, Text: "Done.", Passages: []agent.Passage{aside}},
		"|REPORT|Done.|(aside)": {Outcome: chat.Answered, Text: "Done.", Passages: []agent.Passage{aside, report}},
		"|ANSWER|(REPORT)":      {Outcome: chat.Answered, Text: longAnswer, Passages: []agent.Passage{report}},
		"|Done.|(REPORT)":       {Outcome: chat.Answered, Text: "Done.", Passages: []agent.Passage{rejected}},
		"|aside":                {Outcome: chat.NoAnswer, Passages: []agent.Passage{aside}},
		"|interrupted|(aside)":  {Outcome: chat.Interrupted, Passages: []agent.Passage{aside}},
		"|REPORT|interrupted":   {Outcome: chat.Interrupted, Passages: []agent.Passage{report}},
		"|said twice":           {Outcome: chat.Answered, Text: "said twice", Passages: []agent.Passage{{Text: "said twice"}}},
	} {
		turn.Inputs = []chat.InputKey{"m"}
		reply := Turn(&turn)
		for i, block := range reply.Blocks {
			if block.Fold.Say != "" {
				reply.Blocks[i].Markdown = "(" + block.Markdown + ")"
			}
		}
		if got := strings.NewReplacer(report.Text, "REPORT", longAnswer, "ANSWER").Replace(outline(reply)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnAnswerThatStandsAloneIsNotCopied(t *testing.T) {
	turn := &agent.Turn{Outcome: chat.Answered, Text: strings.Repeat("word ", 1000) + "end"}
	var answer string
	copies := testing.AllocsPerRun(10, func() { answer = Answer(turn) })
	if copies != 0 || answer != turn.Text {
		t.Errorf("%v allocations for an answer of %d bytes", copies, len(answer))
	}
}

func TestTheEndOfALongTextKeepsItsCodeBlock(t *testing.T) {
	if got := lastLines("intro\n```go\none\ntwo\n```\nend\n", 14); got != "…\n\n```\ntwo\n```\nend\n" {
		t.Errorf("got %q", got)
	}
}

func TestTheMiddleButtonSaysWhatItGrants(t *testing.T) {
	edit := func(path string) agent.Question {
		return agent.Question{Kind: agent.Permission, Request: agent.Request{Action: agent.EditFile, Subject: path}, Grant: agent.Grant{Scope: agent.SameFile}}
	}
	withRules := func(shown ...string) agent.Question {
		question := permission
		for _, rule := range shown {
			question.Rules = append(question.Rules, agent.Rule{Shown: rule})
		}
		return question
	}
	for want, question := range map[string]agent.Question{
		"ask_command ls shop|ls → grant_command":                          permission,
		"ask_command ls shop|ls → grant_named ls *":                       withRules("ls *"),
		"ask_command ls shop|ls|grant_lasts|ls *\ngo vet * → grant_rules": withRules("ls *", "go vet *"),
		"ask_edit main.go shop → grant_edit main.go":                      edit("/code/shop/cmd/main.go"),
		"ask_edit hosts /etc → grant_edit hosts":                          edit("/code/shop/../../etc/hosts"),
	} {
		card, _ := Question(question, "/code/shop", path.Base)
		if got := outline(card) + " → " + words(card.Buttons[1].Label); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
