package conversation

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// HoldReason is why a conversation's messages cannot move. It is empty while they can.
type HoldReason string

// The reasons.
const (
	HoldDraft       HoldReason = "draft"       // a person is writing to the agent at its terminal
	HoldQuestion    HoldReason = "question"    // the agent waits for an answer
	HoldUnreachable HoldReason = "unreachable" // the agent does not respond
	HoldBusy        HoldReason = "busy"        // a command waits for the turn to end
	HoldLimit       HoldReason = "limit"       // a usage limit is in force
	HoldClash       HoldReason = "clash"       // the agent is in another conversation's session
)

var holdReasons = map[agent.Obstacle]HoldReason{
	agent.ObstacleDraft:       HoldDraft,
	agent.ObstacleQuestion:    HoldQuestion,
	agent.ObstacleUnreachable: HoldUnreachable,
}

var holdNotices = map[HoldReason]chat.Say{
	HoldDraft:       chat.SayHeldDraft,
	HoldQuestion:    chat.SayHeldDialog,
	HoldUnreachable: chat.SayHeldAway,
	HoldBusy:        chat.SayHeldBusy,
	HoldLimit:       chat.SayHeldLimit,
	HoldClash:       chat.SayHeldClash,
}

const (
	// explainAfter is how long a hold lasts before the senders are told. Most pass sooner.
	explainAfter = 1500 * time.Millisecond
	// explainUnreachableAfter is longer, since a busy machine often stalls for some seconds.
	explainUnreachableAfter = 10 * time.Second
)

// Hold is the machine of a wait: its state is the reason. It is not stored, and
// is found anew after a restart.
type Hold struct {
	reason HoldReason
	since  time.Time
}

func (h Hold) is(reason HoldReason) bool { return h.reason == reason }

func (h *Hold) change(reason HoldReason, now time.Time) {
	if !h.is(reason) {
		*h = Hold{reason: reason, since: now}
	}
}

// restart gives a person's way out of the hold some time to work.
func (h *Hold) restart(now time.Time) { h.since = now }

func (h Hold) explainAt() time.Time {
	if h.is(HoldUnreachable) {
		return h.since.Add(explainUnreachableAfter)
	}
	return h.since.Add(explainAfter)
}

// HoldCard offers a way out of a hold. Card is nil if there is none.
type HoldCard struct {
	Reason HoldReason
	Card   *chat.Card
}

// updateHold notes why messages wait, and tells their senders once that has lasted.
func updateHold(s *step, reason HoldReason) {
	s.state.hold.change(reason, s.now)
	handleHoldCard(s)
	if reason == "" {
		return
	}
	if due := s.state.hold.explainAt(); s.now.Before(due) {
		s.wakeAt(due)
		return
	}
	explainHold(s, reason)
}

// explainHold posts one notice for all the messages that have not had it, as a reply to the last of them.
func explainHold(s *step, reason HoldReason) {
	held := s.inputs().all(func(i Input) bool { return isWaitingInQueue(i) || i.Stage == Staging })
	if len(held) == 0 {
		return
	}
	var lastUntold *Input
	for _, input := range held {
		if input.ToldHold != reason {
			input.noteHoldTold(reason)
			lastUntold = input
		}
	}

	why := chat.Notice(holdNotices[reason])
	if reason == HoldLimit {
		why = chat.Notice(holdNotices[reason], chat.Arg{Time: s.limit().resetsAt()})
	}
	to := held[len(held)-1].Content.To
	hasCard := s.state.Cards.Hold.Card != nil
	switch {
	case reason == HoldDraft && !hasCard:
		postHoldCard(s, reason, s.newCard(to, chat.NeedOwner, why.WithButton(chat.SayStash)))
	case reason == HoldLimit && !hasCard:
		postHoldCard(s, reason, s.newCard(to, chat.NeedUser, why.WithButton(chat.SaySendNow)))
	case lastUntold != nil:
		s.send(chat.Topic(lastUntold.Key()), chat.PostKind(holdNotices[reason]), lastUntold.Content.To, why)
	}
}

func postHoldCard(s *step, reason HoldReason, card *chat.Card) {
	s.state.Cards.Hold = HoldCard{Reason: reason, Card: card}
	s.postCard(card)
}

// handleHoldCard closes the card of a hold that is over, or takes the way out that was clicked.
func handleHoldCard(s *step) {
	reason, card := s.state.Cards.Hold.Reason, s.state.Cards.Hold.Card
	if card == nil {
		return
	}
	if !s.state.hold.is(reason) {
		s.closeCard(card, card.Reply.Closed(chat.SayNoLongerHeld.With()))
		s.state.Cards.Hold = HoldCard{}
		return
	}
	click := s.inputs().clickOn(card)
	if click == nil {
		return
	}
	s.closeCard(card, card.Reply.Closed(card.Reply.Chosen(click.Content.Click)))
	s.state.Cards.Hold = HoldCard{}
	s.settle(click, chat.Obeyed)
	s.state.hold.restart(s.now)
	if reason == HoldLimit {
		s.limit().overrule()
	} else {
		s.do(agent.SetDraftAside{})
	}
}
