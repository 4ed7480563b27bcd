package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
)

// These tests meet what Lark's documentation and other bridges report of real tenants.

func TestAClickedCardChangesWithTheResponseAndIsPatchedOnlyLater(t *testing.T) {
	w := start(t)
	w.play("allow", model.Bash("touch allowed"))
	id := w.say("allow")
	card := w.card("Allow")
	pressed := time.Now()
	w.tryPress(owner, card, "Allow", nil)
	if shown := w.Sim.Message(card.ID); len(shown.Buttons) > 0 || !strings.Contains(shown.Text, "chose: Allow") {
		t.Errorf("right after the click the card shows %q, with %d buttons", shown.Text, len(shown.Buttons))
	}

	w.reply(id, "re: allow")
	w.wait("an empty outbox", func() bool { return w.status().Backlog.Waiting == 0 })
	for _, patch := range w.Sim.Calls(larksim.APIPatch) {
		if after := patch.At.Sub(pressed); patch.Message == card.ID && after < 2*time.Second {
			t.Errorf("the card was patched %s after the click", after)
		}
	}
	if shown := w.Sim.Message(card.ID); shown.Undone > 0 || len(shown.Buttons) > 0 {
		t.Errorf("in the end: %+v", shown)
	}
}

func TestACardWhoseLastPatchWasUndoneIsPutRightByTheNextClick(t *testing.T) {
	w := newWorld(t, larksim.Options{Flaw: larksim.DropsPatches})
	w.start()
	w.play("allow", model.Bash("touch allowed"))
	id := w.say("allow")
	card := w.card("Allow")
	w.say("leave that file alone")
	w.reply(id, "re: allow")
	w.wait("an empty outbox", func() bool { return w.status().Backlog.Waiting == 0 })
	w.kill()
	w.start()

	w.tryPress(owner, card, "Allow", nil)
	if shown := w.Sim.Message(card.ID); len(shown.Buttons) > 0 || !strings.Contains(shown.Text, "replied: leave that file alone") {
		t.Errorf("after a late click the card shows %q, with %d buttons", shown.Text, len(shown.Buttons))
	}
}

func TestAFormNeedsNeitherItsValueNorAPickFromItsList(t *testing.T) {
	w := newWorld(t, larksim.Options{OmitFormValue: true})
	w.start()
	w.play("ask", model.Use("AskUserQuestion", `{"questions":[`+extras+`]}`))
	id := w.say("ask")
	w.press("Send", form{"own0": {"Benchmarks"}})
	w.reply(id, "Benchmarks")
}

func TestAPlanThatLarkRefusesAsMarkdownKeepsItsButtons(t *testing.T) {
	w := start(t)
	w.Sim.Intercept(func(call larksim.Call) larksim.Fault {
		if strings.Contains(call.Body.Content, "localhost") && strings.Contains(call.Body.Content, `"tag":"markdown"`) {
			return larksim.Fault{Code: 230099}
		}
		return larksim.Fault{}
	})
	w.on("plan", func(r model.Request) model.Reply {
		if steps := model.Plan(r, "打开 http://localhost:3000，然后登录"); r.Step < len(steps) {
			return steps[r.Step]
		}
		return model.Reply{Text: "re: plan"}
	})
	id := w.say("plan")
	w.post("localhost")
	card := w.press("Approve", nil)
	if !strings.Contains(card.Text, "http://localhost:3000，然后登录") || strings.Contains(card.Body.Content, `"tag":"markdown"`) {
		t.Errorf("the card is %s", card.Body.Content)
	}
	w.reply(id, "re: plan")
}

func TestAForwardedLogThatLarkFailsOnIsFetchedTheOtherWay(t *testing.T) {
	w := start(t)
	alert := chat.Body{Type: chat.BodyCard, Content: `{"schema":"2.0","body":{"elements":[{"tag":"markdown","content":"disk full"}]}}`}
	id := w.Sim.Say(larksim.Say{From: owner, FailsAsOriginals: true, Forward: []larksim.Say{
		{From: user, Text: "it broke"}, {From: stranger, Text: "since when?"}, {From: user, Body: alert}, {From: user, Text: "since Monday"},
	}})
	got := w.asked("Forwarded").Prompt()
	for _, line := range []string{"Person 1: it broke", "Person 2: since when?", "Person 1: [card: could not be read]", "Person 1: since Monday"} {
		if !strings.Contains(got, "> "+line) || strings.Contains(got, "Upgrade") {
			t.Errorf("Claude got %q, and not %q", got, line)
		}
	}
	w.reply(id, "could not be read: card")
}

func TestAReplyWhoseEventLacksItsThreadStaysInItsConversation(t *testing.T) {
	w := start(t)
	topic := w.Sim.Say(larksim.Say{From: owner, Group: group, Topic: true, AtBot: true, Text: "first"})
	w.reply(topic, "re: first")
	w.reply(w.Sim.Say(larksim.Say{From: owner, Thread: topic, OmitThreadID: true, Text: "second"}), "re: second")
	w.reply(w.Sim.Say(larksim.Say{From: owner, Thread: topic, OmitThreadID: true, AtBot: true, Text: "third"}), "re: third")
	if n := len(w.status().Conversations); n != 1 {
		t.Errorf("%d conversations", n)
	}
}
