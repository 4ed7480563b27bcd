package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
)

// wantHistory makes a turn, and checks which earlier prompts the model is reminded of.
func (w *world) wantHistory(thread chat.MessageID, prompt string, want ...string) {
	w.t.Helper()
	w.talk(thread, prompt)
	var got []string
	for _, earlier := range w.asked(prompt).History {
		got = append(got, bare(earlier))
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("at %q the model remembers %q, want %q", prompt, got, want)
	}
}

func TestStatusContextAndUsage(t *testing.T) {
	w := start(t)
	w.reply(w.say("/status"), "no conversation yet")
	w.repository(w.Workdir)
	w.talk("", "find the refund bug")
	machine, err := os.Hostname()
	w.check(err)
	status := w.reply(w.say("/status"), "State: idle")
	w.wantWords(status.Text, "find the refund bug", "Model: claude-", "manual mode", "Context used: 1", "Branch: main", "Machine: "+machine)
	w.wantWords(w.reply(w.say("/context"), "What Claude's context holds").Text, "System prompt", "Free space")
	w.wantWords(w.reply(w.say("/usage"), "Usage and cost").Text, "cost:")
	w.reply(w.say("/model nonsense"), "no model called nonsense")
	w.wantHistory("", "go on", "find the refund bug")
}

// rewind takes the two dialogs of /rewind.
func (w *world) rewind(message, what string) (command chat.MessageID) {
	w.t.Helper()
	command = w.say("/rewind")
	w.press(message, nil)
	w.press(what, nil)
	return command
}

func TestRewindInAListThatScrolls(t *testing.T) {
	t.Parallel()
	for name, claude := range map[string]string{"new": newClaude, "old": oldClaude} {
		t.Run(name, func(t *testing.T) {
			w := startWithSkills(t, claude)
			var prompts []string
			for i := range 16 {
				prompts = append(prompts, fmt.Sprint("fix billing ", i))
				w.talk("", prompts[i])
			}
			w.reply(w.rewind(prompts[8], "Cancel"), "ready for your next message")
			w.reply(w.rewind(prompts[8], "The conversation"), "back to before “fix billing 8”")
			w.wantHistory("", "again", prompts[:8]...)
			w.wantPosts(0, "[lark:", "has not yet shown")
		})
	}
}

func TestARewindRestoresTheCodeAndKeepsTheMode(t *testing.T) {
	w := start(t)
	w.play("write", w.writing("a.txt"))
	w.reply(w.say("/mode edits"), "Switched")
	w.talk("", "hello")
	w.talk("", "write")
	w.reply(w.say("/mode manual"), "Switched")
	w.reply(w.rewind("write", "The code"), "ready for your next message")
	if w.exists("a.txt") {
		t.Error("the file is still there")
	}
	w.reply(w.rewind("write", "The conversation"), "back to before")
	w.reply(w.say("/status"), "manual mode")
	w.say("write")
	w.card("Allow")
}

func TestARewindThatTheDeskCancelsLeavesItsDraft(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	w.talk(thread, "first")
	command := w.sayIn(thread, "/rewind")
	w.card("first")
	d.key(terminal.KeyEscape)
	w.wait("the box", func() bool { return d.screen().HasBox })
	d.draft("my draft")
	w.reply(command, "ready for your next message")
	w.reply(w.sayIn(thread, "second"), "there is a draft")
}

func TestTitlesAndTheList(t *testing.T) {
	w := start(t)
	quiet, waiting := w.say("/new tidy the docs"), w.say("/new deploy the shop")
	w.play("deploy", model.Bash("touch deployed"))
	w.reply(quiet, "re: tidy the docs")
	w.reply(waiting, "re: deploy the shop")
	w.sayIn(waiting, "deploy")
	w.card("Allow")
	w.reply(w.sayIn(quiet, "/rename Docs *day*"), "now called")
	w.crash()
	w.wait("the request to be found again", func() bool {
		return slices.ContainsFunc(w.status().Conversations, func(c control.Conversation) bool { return c.State == chat.Waiting })
	})

	list := w.reply(w.say("/list"), "Waiting for someone")
	first, second := strings.Index(list.Text, "deploy the shop"), strings.Index(list.Text, "Docs")
	if first < 0 || second < first {
		t.Errorf("what waits is not first in %q", list.Text)
	}
	w.wantWords(list.Body.Content, string(w.Sim.Message(quiet).Thread), string(w.Sim.Message(waiting).Thread))
}

func TestCloseCanBeUndone(t *testing.T) {
	w := start(t)
	root := w.say("/new first")
	w.reply(root, "re: first")
	w.sayIn(root, "/close")
	w.press("Reopen", nil)
	w.post("open again")
	w.wantHistory(root, "second", "first")

	w.reply(w.sayIn(root, "/close"), "is closed")
	w.crash()
	w.reply(w.sayIn(root, "/reopen"), "open again")
	w.wantHistory(root, "third", "first", "second")
}

func TestResumeListsTheDesksSessionsForAnOwnerAlone(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", newClaude)
	d.turn("at my desk")
	d.exit()

	w.reply(w.userSays("/resume"), "no earlier session")
	inGroup := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "/resume"})
	w.reply(inGroup, "only in your direct chat")

	w.talk("", "on my phone")
	w.reply(w.say("/resume"), "at the terminal")
	w.press("Resume at my desk", nil)
	w.post("Going on with")
	w.wantHistory("", "and now", "at my desk")
}

func TestAnOldReopenButtonLeavesALaterConversationClosed(t *testing.T) {
	w := start(t)
	w.talk("", "first")
	old := w.reply(w.say("/close"), "is closed")
	w.talk("", "second")
	w.reply(w.say("/close"), "is closed")
	w.wait("its Claude to end", func() bool { return len(w.status().Conversations) == 0 })
	w.tryPress(owner, old, "Reopen", nil)
	w.post("no closed conversation here")
	w.reply(w.say("/reopen"), "open again")
	w.wantHistory("", "third", "second")
}
