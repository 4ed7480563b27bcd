package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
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

func TestRewind(t *testing.T) {
	w := start(t)
	w.talk("", "first")
	w.talk("", "second")
	w.say("/rewind")
	w.press("second", nil)
	w.press("The conversation", nil)
	w.post("back to before “second”")
	w.wantHistory("", "third", "first")

	w.say("/rewind")
	w.press("first", nil)
	w.press("The conversation", nil)
	w.post("back to before “first”")
	w.wantHistory("", "afresh")
	w.wantPosts(0, "[lark:")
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
	d.submit("/exit")
	w.wait("the desk's Claude to end", func() bool { return !d.Process.Alive() })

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
	w.tryPress(owner, old, "Reopen", nil)
	w.post("no closed conversation here")
	w.reply(w.say("/reopen"), "open again")
	w.wantHistory("", "third", "second")
}
