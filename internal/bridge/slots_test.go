package bridge

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// After a restart, idle agents offer their slots in any order.
func TestOneWaitingConversationPutsOnlyOneAgentToSleep(t *testing.T) {
	now := time.Now()
	idleFor := func(d time.Duration) slotHolder {
		return slotHolder{spare: conversation.Spare{Since: now.Add(-d)}, changed: wakeup.New()}
	}
	s := newSlots(2)
	s.keep("older")
	s.keep("newer")
	s.claim(slotRequest{id: "waiting", since: now, changed: wakeup.New()})

	s.update("newer", idleFor(time.Minute))
	if !s.tellIfWanted("newer") {
		t.Fatal("the only slot on offer is not wanted")
	}
	s.update("older", idleFor(time.Hour))
	if s.tellIfWanted("older") {
		t.Error("a second agent is told to sleep")
	}

	s.update("newer", slotHolder{changed: wakeup.New()}) // it has work again
	if !s.tellIfWanted("older") {
		t.Error("no agent is told to sleep in place of the one that went back to work")
	}
}

func TestASlotThatTimersKeepIsCountedAndNeverWanted(t *testing.T) {
	s := newSlots(2)
	s.keep("busy")
	s.keep("timed")
	s.update("timed", slotHolder{spare: conversation.Spare{HasTimers: true}, changed: wakeup.New()})

	got := s.claim(slotRequest{id: "waiting", since: time.Now(), changed: wakeup.New()})
	if got != (conversation.Slot{Taken: 2, KeptByTimers: 1}) {
		t.Errorf("the answer is %+v", got)
	}
	if s.tellIfWanted("timed") {
		t.Error("the agent is told to sleep")
	}
}
