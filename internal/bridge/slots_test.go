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
