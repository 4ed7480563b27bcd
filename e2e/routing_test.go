package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

func TestGroupsAndThreads(t *testing.T) {
	w := start(t)
	chatter := w.Sim.Say(larksim.Say{From: stranger, Group: group, Text: "the build is red"})
	one := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "one"})
	two := w.Sim.Say(larksim.Say{From: user, Quote: chatter, AtBot: true, Text: "two"})
	for _, root := range []chat.MessageID{one, two} {
		if reply := w.reply(root, "re: "); !reply.InThread() {
			t.Errorf("the answer to %s is not in a thread", root)
		}
	}
	if got := w.asked("two").Prompt(); !strings.Contains(got, "Quoted message") || !strings.Contains(got, "> the build is red") {
		t.Errorf("the quotation is missing: %q", got)
	}
	w.Sim.Say(larksim.Say{From: owner, Thread: one, Text: "@_user_1 lunch?", Mentions: []chat.Person{{ID: user, Name: "Ann"}}})
	w.talk(one, "more")
	if history := strings.Join(w.asked("more").History, " "); !strings.Contains(history, "one") || strings.Contains(history, "two") {
		t.Errorf("the thread's history is %q", history)
	}
	if n := len(w.status().Conversations); n != 2 || len(w.prompts()) != 3 {
		t.Errorf("%d conversations, prompts %q", n, w.prompts())
	}
}

func TestAReplyThatOvertakesItsRoot(t *testing.T) {
	w := start(t)
	root := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "root", Unpushed: true})
	reply := w.sayIn(root, "and this")
	w.reply(w.say("/list"), "No conversation")
	w.Sim.Push(root)
	w.reply(reply, "re: and this")
	w.wantPrompts("root", "and this")
}

func TestStrangersAndGuests(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["access.chats"] = rig.List("oc_team")
	w.start()
	knock := func(text string) chat.MessageID {
		id := w.Sim.Say(larksim.Say{From: stranger, Text: text})
		w.check(w.Sim.WaitAck(t.Context(), id))
		return id
	}
	first := knock("let me in")
	w.reply(first, string(stranger))
	knock("/help")
	w.check(w.Sim.WaitAck(t.Context(), w.Sim.Say(larksim.Say{From: stranger, Group: group, AtBot: true, Text: "in a group"})))
	w.reply(w.Sim.Say(larksim.Say{From: stranger, Group: "oc_team", AtBot: true, Text: "/help"}), "/status")

	mention := []chat.Person{{ID: stranger, Name: "Sam"}}
	w.reply(w.Sim.Say(larksim.Say{From: user, Text: "/allow @_user_1", Mentions: mention}), "Only an administrator")
	w.reply(w.say("/allow"), "Mention a person")
	w.reply(w.Sim.Say(larksim.Say{From: owner, Text: "/allow @_user_1", Mentions: mention}), "Sam can now")
	w.crash()
	w.reply(knock("now a guest"), "re: now a guest")
	w.Sim.Push(first)
	w.reply(w.say("/revoke "+string(stranger)), "can no longer use")
	knock("out again")
	w.barrier("")
	w.wantPrompts("now a guest")
	w.wantPosts(1, "cannot use this bot yet")
}

func TestLimitsAreToldAtOnce(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["limits.max_running"], w.Config["limits.max_waiting"] = "1", "1"
	w.start()
	w.reply(w.say(strings.Repeat("x", 101<<10)), "longer than 100 KB")
	w.reply(w.Sim.Say(larksim.Say{From: owner, Body: chat.Body{Type: "sticker", Content: `{"file_key":"k"}`}}), "not supported (sticker)")
	w.reply(w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true}), "nothing in this message")

	old := w.Sim.Say(larksim.Say{From: owner, Text: "old", Created: time.Now().Add(-2 * time.Hour)})
	w.reply(old, "older than 1 h")
	if toast := w.tryPress(user, w.card("Send again"), "Send again", nil); !toast.Refused {
		t.Error("a user sent the owner's message again")
	}
	release := w.hold("old")
	w.press("Send again", nil)
	w.asked("old")
	w.reply(w.say("one too many"), "queued here already")
	another := w.say("/new another")
	w.reply(another, "which is the limit")
	release()
	w.reply(old, "re: old")
	w.reply(another, "re: another")
	w.wantPrompts("old", "another")
}
