package conversation_test

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/front/render"
)

// trace writes down what a world's conversation commits and does, a line for each.
type trace struct {
	world  *world
	output strings.Builder
	shown  conversation.Record
}

// newTrace listens to a world, after those who listen already.
func newTrace(w *world) *trace {
	t := &trace{world: w}
	onCommit, onEffect, crashes := w.onCommit, w.onEffect, w.crashes
	w.onCommit = func(change conversation.Change) {
		onCommit(change)
		t.printCommit(change)
	}
	w.onEffect = func(effect agent.Effect, report agent.Report) {
		onEffect(effect, report)
		t.print("do", describeEffect(effect))
	}
	w.onErrand = func(errand conversation.Errand) { t.print("errand", reflect.TypeOf(errand).Name()) }
	w.crashes = func(before string) bool {
		crashed := crashes(before)
		if crashed {
			t.print("crash", "before "+before)
		}
		return crashed
	}
	return t
}

var english = render.New("en", time.UTC)

func (t *trace) print(label, text string) {
	fmt.Fprintf(&t.output, "%s %-6s %s\n", t.world.now.Format(time.TimeOnly), label, text)
}

// printCommit shows the machines that have changed their state, and then what the front is told.
func (t *trace) printCommit(change conversation.Change) {
	var changes []string
	if record := change.Record; record != nil {
		if phase := record.Process.Phase; phase != t.shown.Process.Phase {
			changes = append(changes, "process "+string(phase))
		}
		if phase := record.Limit.Phase; phase != t.shown.Limit.Phase {
			changes = append(changes, "limit "+cmp.Or(string(phase), "over"))
		}
		if record.Agent != "" && record.Agent != cmp.Or(t.shown.Agent, chat.Claude) {
			changes = append(changes, "agent "+string(record.Agent))
		}
		t.shown = *record
	}
	for _, input := range change.Inputs {
		if kind := input.Content.Kind; kind == chat.InputPrompt || kind == chat.InputCommand {
			changes = append(changes, describeInput(input))
		}
	}
	for _, grant := range change.Grants {
		changes = append(changes, fmt.Sprintf("grant %q in %s", grant.Action, cmp.Or(grant.Directory, "any directory")))
	}
	if len(changes) > 0 {
		t.print("commit", strings.Join(changes, ", "))
	}

	update := change.Update
	for _, post := range update.Posts {
		t.print(string(post.Op), fmt.Sprintf("to %s: %s", cmp.Or(post.To.ReplyTo, "home"), describeReply(post.Reply)))
	}
	for _, result := range update.Results {
		if result.Answer != "" {
			t.print("result", fmt.Sprintf("of %s: %s", result.Input, result.Answer))
		}
	}
	for _, key := range update.Fetch {
		t.print("fetch", string(key))
	}
	if update.Ending != "" {
		t.print("ending", string(update.Ending))
	}
}

func describeInput(input conversation.Input) string {
	state := cmp.Or(string(input.Outcome), string(input.Stage))
	if input.Stage == conversation.Stored && input.ToldHold != "" {
		state = "held (" + string(input.ToldHold) + ")"
	}
	return string(input.Key()) + " " + state
}

func describeReply(reply chat.Reply) string {
	english := english.About(reply.Agent)
	var parts []string
	if reply.Title.Say != "" {
		parts = append(parts, english.Phrase(reply.Title))
	}
	for _, block := range reply.Blocks {
		text := block.Markdown + block.Code
		if block.Phrase.Say != "" {
			text = english.Phrase(block.Phrase)
		}
		if block.Fold.Say != "" {
			text = "▸ " + english.Phrase(block.Fold) + " (" + text + ")"
		}
		parts = append(parts, text)
	}
	text := strings.ReplaceAll(strings.Join(parts, "\n"), "\n", " | ")
	if reply.File.Path != "" {
		text += " (file " + reply.File.Name + ")"
	}
	for _, button := range buttonsOf(reply) {
		text += " [" + english.Phrase(button.Label) + "]"
	}
	return text
}

func describeEffect(effect agent.Effect) string {
	var details []string
	switch effect := effect.(type) {
	case agent.Launch:
		details = append([]string{"in", effect.Directory, effect.Model, string(effect.Mode)}, effect.Rules...)
	case agent.SetMode:
		details = []string{string(effect.Mode)}
	case agent.Stage:
		input := effect.Input
		details = slices.Concat([]string{strings.TrimSuffix("skill:"+input.Skill, "skill:"), input.Text, string(input.Command.Verb), input.Command.Args}, input.Extras.Files)
	case agent.Answer:
		details = append([]string{string(effect.Verdict), effect.Reason}, effect.Form...)
		if effect.KeepRules {
			details = append(details, "and keep the rules")
		}
		if effect.AcceptEdits {
			details = append(details, "and accept edits")
		}
		if effect.Verdict == agent.Choose {
			details = append(details, fmt.Sprint("option ", effect.Option))
		}
	case agent.Press:
		details = []string{string(effect.Key), effect.Text}
	case agent.Stop:
		if effect.Force {
			details = []string{"by force"}
		}
	case agent.Follow:
		details = []string{string(effect.Session)}
		if !effect.TheirsUntil.IsZero() {
			details = append(details, "which was another's until", effect.TheirsUntil.Format(time.TimeOnly))
		}
	}
	return strings.Join(strings.Fields(effectName(effect)+" "+strings.Join(details, " ")), " ")
}
