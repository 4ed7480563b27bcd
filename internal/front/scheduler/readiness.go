package scheduler

import (
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// readiness says where a schedule would run now, and what would keep it from that.
type readiness struct {
	// conversation is the open one at its place. It is empty if a run would open one.
	conversation     chat.ConversationID
	obstacle         obstacle
	lastIsUnfinished bool
}

func (s readiness) isPrevented() bool { return s.obstacle != obstacle{} }

// obstacle keeps a schedule from running until a person removes it. As an error, it is for the operator.
type obstacle struct {
	inChat      chat.Say
	forOperator string
}

func (o obstacle) Error() string { return "the schedule cannot run: " + o.forOperator }

func (o obstacle) refusal(row store.Schedule) route.Verdict {
	return route.Refusal(o.inChat, maker(row))
}

var (
	makerNotLetIn = obstacle{chat.SayMakerNotLetIn, "its maker is not let in there"}
	threadClosed  = obstacle{chat.SayItsThreadIsClosed, "the conversation in its thread is closed; send /reopen there"}
	paneAdopted   = obstacle{chat.SayItsThreadIsAdopted, "its thread is connected to a person's own terminal"}
)

func (s Scheduler) readinessOf(tx *store.FrontTx, row store.Schedule) (readiness, error) {
	var found readiness
	binding, err := tx.Bindings().At(row.Chat, row.Root)
	if err != nil {
		return found, err
	}
	if binding.IsOpen() {
		found.conversation = binding.Conversation
	}
	role, err := s.Front.RoleIn(tx, row.Maker, row.Chat, found.conversation)
	if err != nil {
		return found, err
	}
	switch {
	case role == chat.RoleStranger:
		found.obstacle = makerNotLetIn
	case row.Root != "" && !binding.IsOpen(): // a new one might be on another machine, or in another directory
		found.obstacle = threadClosed
	case binding.IsOpen() && binding.Adopted:
		found.obstacle = paneAdopted
	}
	last, err := tx.Requests().WithID(row.LastRun)
	found.lastIsUnfinished = last != nil && last.Outcome == ""
	return found, err
}
