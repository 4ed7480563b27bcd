// Package approval turns what Claude asks into a card, and a click on that card
// into Claude's answer. A card shows all that it would allow. It has no I/O.
package approval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

// The choices of a hook's card. A question's options are numbered instead.
const (
	allow  chat.Choice = "allow"
	deny   chat.Choice = "deny"
	submit chat.Choice = "submit"
	// Always also allows the request's Grant from now on.
	Always chat.Choice = "always"
	// Escape is the choice on a dialog's card that presses Esc.
	Escape chat.Choice = "escape"
)

const (
	askTool     = "AskUserQuestion"
	planTool    = "ExitPlanMode"
	reasonField = "reason"
)

// Card shows a permission request, and says who may answer it.
func Card(h hook.Call) (chat.Reply, route.Need) {
	if questions := questionsOf(h); questions != nil {
		return questionCard(questions), route.NeedUser
	}
	in := parseInput(h.Input)
	if h.Tool == planTool {
		plan := chat.Block{Markdown: in.take("plan")}
		delete(in, "planFilePath")
		return chat.Reply{
			Title: chat.SayAskPlan.With(), Tone: chat.ToneAsk,
			Blocks:  append([]chat.Block{plan}, describe(h.Tool, in)...), // a plan can ask for permissions too
			Fields:  []chat.Field{{Name: reasonField, Label: chat.SayFeedback.With()}},
			Buttons: []chat.Button{button(chat.SayApprove, chat.ToneGood, allow), button(chat.SayKeepPlanning, "", deny)},
		}, route.NeedApprover
	}
	r := chat.Reply{
		Title: chat.SayAskTool.With(chat.Text(h.Tool)), Tone: chat.ToneAsk,
		Blocks:  describe(h.Tool, in),
		Fields:  []chat.Field{{Name: reasonField, Label: chat.SayReason.With()}},
		Buttons: []chat.Button{button(chat.SayAllow, chat.ToneGood, allow), button(chat.SayDeny, chat.ToneBad, deny)},
	}
	if Grant(h) != "" {
		_, scope := grant(h)
		r.Blocks = append(r.Blocks, chat.Block{Phrase: scope})
		r.Buttons = slices.Insert(r.Buttons, 1, button(chat.SayAllowAlways, "", Always))
	}
	return r, route.NeedApprover
}

func button(label chat.Say, tone chat.Tone, choice chat.Choice) chat.Button {
	return chat.Button{Label: label.With(), Tone: tone, Choice: choice}
}

// Decide turns a click into Claude's answer, with the words that the person added.
// The decision is zero if the click leaves a question open.
func Decide(h hook.Call, click chat.Click) (d hook.Decision, words string) {
	if questions := questionsOf(h); questions != nil {
		return answer(h, questions, click)
	}
	switch {
	case click.Choice == deny:
		words = field(click, reasonField)
		return hook.Decision{Behavior: hook.Deny, Message: cmp.Or(words, "The user said no.")}, words
	case click.Choice != allow && click.Choice != Always:
		return hook.Decision{}, ""
	case h.Tool == planTool:
		return hook.Decision{Behavior: hook.Allow, Input: h.Input}, ""
	}
	return hook.Decision{Behavior: hook.Allow}, ""
}

func field(click chat.Click, name string) string {
	return strings.TrimSpace(strings.Join(click.Fields[name], " "))
}

// DialogCard shows a dialog that no hook reported. Its choices are the indexes of the dialog's options.
func DialogCard(s terminal.Screen) chat.Reply {
	r := chat.Reply{Title: chat.SayAskDialog.With(), Tone: chat.ToneAsk, Blocks: []chat.Block{{Code: s.Question()}}}
	for i, option := range s.Dialog.Options {
		if s.Dialog.Offered(i) {
			r.Buttons = append(r.Buttons, chat.Button{Label: chat.Verbatim(option), Choice: chat.Choice(strconv.Itoa(i))})
		}
	}
	r.Buttons = append(r.Buttons, button(chat.SayEscape, "", Escape))
	return r
}
