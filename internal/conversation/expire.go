package conversation

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Expire closes a managed conversation that has been unused since before the given time, and has nothing
// under way. For any other, the change is empty. It posts nothing, so nobody's phone rings.
//
// The caller must run no loop for the conversation meanwhile. Arrivals are as in an Observation.
func Expire(now, usedBefore time.Time, before State, arrivals []Input) Change {
	record := before.Record
	isUnused := record.Process.Phase == Asleep && record.Active.Before(usedBefore)
	if record.Adopted || !isUnused || len(arrivals) > 0 || before.hasWorkUnderWay(now) {
		return Change{}
	}
	s := newStep(now, before, Observation{})
	update := &s.plan.Commit.Update
	if card := s.state.Cards.Continue; card != nil {
		update.ClosedCards = append(update.ClosedCards, card.ID) // its message may be too old to be patched
		s.state.Cards.Continue = nil
	}
	s.limit().end()
	s.process().enter(Closed, now)
	s.record().Closed = now
	update.Ending = chat.EndingExpired
	_, plan := s.finish(before)
	return plan.Commit
}

func (s State) hasWorkUnderWay(now time.Time) bool {
	hasCardInUse := !s.Cards.equal(Cards{Continue: s.Cards.Continue})
	return queue(s.Inputs).has(Input.isOpen) ||
		hasCardInUse ||
		len(s.Tasks) > 0 ||
		s.Record.ProcessID != "" ||
		s.Record.Limit.holdsMessages(now)
}
