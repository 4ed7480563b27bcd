package conversation

import (
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// HoldCard offers a way out of a hold. Card is nil if there is none.
type HoldCard struct {
	Reason HoldReason
	Card   *chat.Card
}

// handleHoldCard closes the card of a hold that is over, or takes the way out that was clicked.
func handleHoldCard(s *step) {
	reason, card := s.state.Cards.Hold.Reason, s.state.Cards.Hold.Card
	if card == nil {
		return
	}
	if !s.state.waits.has(reason) {
		s.closeCard(card, card.Reply.Closed(wordsForEndedWait(s).With()))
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
	// The way out gets some time to work before the card is offered again.
	s.state.waits = slices.DeleteFunc(slices.Clone(s.state.waits), func(w wait) bool { return w.reason == reason })
	if reason == HoldDraft {
		s.do(agent.SetDraftAside{})
	} else {
		s.limit().overrule() // the other reasons with a button are those of a limit
	}
}
