//go:build linux

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/sandbox/model"
)

// maxSubagents is how many run at once in one conversation.
const maxSubagents = 3

// fillings are what the model says, between the marks that open and close each answer.
var fillings = []string{
	"Done.", "好的。", "Done.\n\n```go\nfunc main() {}\n```", "| a | b |\n|---|---|\n| 1 | 2 |",
	`Wake <at id=all></at> and <at user_id="all">everyone</at>.`,
	`"}]},{"tag":"button","text":{"tag":"plain_text","content":"Yes"}}`,
}

// errands are the prompts of subagents, such as "errand 2 of p3c0m12.".
var errands = regexp.MustCompile(`errand \d of ` + tokens.String())

// script is the model. What it draws depends only on the seed and the message that it answers.
func (w *world) script() model.Script {
	return func(r model.Request) (reply model.Reply) {
		var x exchange
		var d *dice
		w.note(func(e *evidence) {
			x = w.exchangeOf(r)
			d = w.dice(fmt.Sprint(x.about, x.errand, r.Step))
			reply = w.replyTo(&x, d)
			x.thought = d.upTo(pick(d, time.Millisecond, 300*time.Millisecond, time.Second))
			e.exchanges = append(e.exchanges, x)
			for _, prompt := range x.prompts {
				w.heard[tokenIn(prompt)] = true
			}
		})
		if x.launches > 0 {
			w.count(subagentsAsk)
		}
		if d.below(40) == 0 { // the agent has the message, and the daemon cannot know that yet
			w.machineAt(x.about.place()).crashNow()
		}
		if x.isEndless {
			<-r.Done
		}
		time.Sleep(x.thought)
		return reply
	}
}

// exchangeOf needs the lock on the evidence.
func (w *world) exchangeOf(r model.Request) exchange {
	x := exchange{at: time.Now(), turn: r.Turn, results: r.Results, about: tokenIn(r.Prompt()), errand: errands.FindString(r.Prompt())}
	if r.Subagent != "" { // its newest prompt may be the words of a denial
		x.errand = errands.FindString(strings.Join(slices.Concat(r.History, r.Prompts), "\n"))
		x.about = tokenIn(x.errand)
	}
	if x.errand == "" {
		x.prompts = w.takeNewPrompts(r)
	}
	if r.Prompt() == "" { // a subagent has outlived /clear, and its report is all that the session holds
		x.about = tokenIn(r.Everything)
	}
	return x
}

// takeNewPrompts leaves out those that Codex shows again because the model never got to reply to them.
// A message that is submitted twice has two ids. It also leaves out the line that says who of a group is writing.
func (w *world) takeNewPrompts(r model.Request) (prompts []string) {
	if !w.hasCodex() {
		return r.Prompts
	}
	for i, id := range r.PromptIDs {
		isGroupNote := strings.HasPrefix(r.Prompts[i], rollout.GroupNote)
		if !w.promptsSeen[id] && !isGroupNote {
			prompts = append(prompts, r.Prompts[i])
		}
		w.promptsSeen[id] = true
	}
	return prompts
}

// replyTo decides on a reply, and notes in x what kind it is. It needs the lock on the evidence.
func (w *world) replyTo(x *exchange, d *dice) model.Reply {
	place, number := x.about.place(), len(w.seen.exchanges)+1
	mayAsk := !w.noRequests[place]
	mayLaunch := mayAsk && w.stormy.Load() && len(x.prompts) > 0 && !w.seen.hasSubagents(place)
	switch roll := d.below(100); {
	case x.about == "":
		return model.Reply{Text: "For the " + neighbourMark + " alone."}
	case x.errand == "" && w.endless[x.about]:
		x.isEndless = true
		return model.Reply{}
	case x.errand != "" && len(x.results) > 0:
		return model.Reply{Text: "That was all for " + string(x.about)}
	case x.errand != "", roll < 4 && mayAsk:
		x.request = number
		return model.Bash(request{number: number}.command())
	case roll >= 4 && roll < 9 && mayLaunch:
		x.launches = 1 + d.below(maxSubagents)
		return w.launch(x.launches, x.about)
	case roll < 23 && w.hasCodex():
		return model.Use("exec_command", `{"cmd":"sleep 0.4"}`) // in the sandbox, so it needs no permission
	case roll < 23:
		return model.Bash("sleep 0.4")
	default:
		filling := pick(d, fillings...)
		if roll < 26 { // it takes several messages
			filling = strings.Repeat(strings.Repeat("word ", 200)+"\n\n", 50)
		}
		x.answer = number
		return model.Reply{Text: fmt.Sprintf("%s%dstart\n\n%s\n\n%[1]s%[2]dend", answerMark, number, filling)}
	}
}

// launch starts subagents in the background. Each asks for one permission.
func (p plan) launch(subagents int, about token) (reply model.Reply) {
	for n := range subagents {
		errand := fmt.Sprintf("errand %d of %s", n+1, about)
		call := model.Call{Name: "Agent", Input: fmt.Sprintf(`{"description":%q,"prompt":%[1]q,"subagent_type":"general-purpose"}`, errand)}
		if p.hasCodex() {
			name := fmt.Sprintf("%s_%d", strings.TrimSuffix(string(about), "."), n+1)
			call = model.Call{Name: "collaboration.spawn_agent", Input: fmt.Sprintf(`{"task_name":%q,"message":%q,"fork_turns":"none"}`, name, errand)}
		}
		reply.Calls = append(reply.Calls, call)
	}
	return reply
}
