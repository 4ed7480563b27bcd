package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// This test waits out the time of one look. Package front tests the rest of that in fake time.
func TestMessagesThatAreNeverPushedAreFoundWhileTheSocketIsUp(t *testing.T) {
	w := start(t)
	root := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "root"})
	w.reply(root, "re: root")
	reply := w.Sim.Say(larksim.Say{From: owner, Thread: root, Text: "go on", Unpushed: true})
	corrected := w.Sim.Say(larksim.Say{From: owner, Text: "delete the branch", Unpushed: true})
	w.talk("", "no, keep it")
	before := w.Sim.Count(larksim.APIList)

	w.patience = 2 * time.Minute
	w.reply(corrected, "came late")
	w.reply(reply, "re: go on")
	w.wantPrompts("root", "no, keep it", "go on")
	if lists := w.Sim.Count(larksim.APIList) - before; lists != 2 || w.Sim.Connects() != 1 {
		t.Errorf("two places took %d lists, with %d connects", lists, w.Sim.Connects())
	}
}

func TestAMessageThatIsFoundAfterALaterOneHasRunIsOffered(t *testing.T) {
	w := start(t)
	w.talk("", "hello")
	offers := map[string]larksim.Message{}
	for text, find := range map[string]func(chat.MessageID){
		"delete the branch": func(chat.MessageID) { w.Sim.DropConnections() },
		"delete the tag":    func(chat.MessageID) { w.crash() },
		"/close":            w.Sim.Push,
	} {
		lost := w.Sim.Say(larksim.Say{From: owner, Text: text, Unpushed: true})
		w.barrier("")
		find(lost)
		offers[text] = w.reply(lost, "came late")
	}
	w.barrier("")
	w.wantPrompts("hello")

	offer := offers["delete the tag"]
	w.tryPress(owner, offer, "Send again", nil)
	w.reply(offer.ReplyTo, "re: delete the tag")
}

func TestAReplyFindsItsRootThatWasNeverPushed(t *testing.T) {
	w := start(t)
	root := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "root", Unpushed: true})
	w.reply(w.sayIn(root, "and this"), "re: and this")
	w.wantPrompts("root", "and this")
	if gets := w.Sim.Count(larksim.APIGet); gets != 1 {
		t.Errorf("it took %d fetches", gets)
	}
}

func TestAShortGapInABusyGroupCostsOneCall(t *testing.T) {
	w := start(t)
	w.reply(w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "hello"}), "re: hello")
	for range 1000 {
		w.check(w.Sim.WaitAck(t.Context(), w.Sim.Say(larksim.Say{From: user, Group: group, Text: "chatter"})))
	}
	before := w.Sim.Count(larksim.APIList)
	missed := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "missed", Unpushed: true})
	w.Sim.DropConnections()
	w.reply(missed, "re: missed")
	if lists := w.Sim.Count(larksim.APIList) - before; lists > 2 {
		t.Errorf("the group and its one thread took %d lists", lists)
	}
}

func TestAClockThatDisagreesWithLarks(t *testing.T) {
	t.Parallel()
	for _, larkAhead := range []time.Duration{-2 * time.Minute, -2 * time.Hour, time.Hour} {
		t.Run(larkAhead.String(), func(t *testing.T) {
			w := newWorld(t, larksim.Options{ClockAhead: larkAhead})
			old := w.Sim.Say(larksim.Say{From: owner, Text: "before this database", Created: time.Now().Add(larkAhead - time.Minute), Unpushed: true})
			w.start()
			w.talk("", "hello")
			missed := w.Sim.Say(larksim.Say{From: owner, Text: "missed", Unpushed: true})
			w.Sim.DropConnections()
			w.reply(missed, "re: missed")

			w.Stop(syscall.SIGKILL)
			down := w.Sim.Say(larksim.Say{From: owner, Text: "while down", Unpushed: true})
			w.start()
			w.reply(down, "re: while down")
			if replies := w.replies(old); len(replies) > 0 {
				t.Errorf("a message from before the database got %q", replies[0].Text)
			}

			w.Sim.Push(old)
			w.reply(old, "came late")
			w.press("Send again", nil)
			w.reply(old, "re: before this database")
			w.talk("", "last")
			w.wantPrompts("hello", "missed", "while down", "before this database", "last")
		})
	}
}
