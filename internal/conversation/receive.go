package conversation

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
)

// receiveInputs adds the new arrivals to the queue.
func receiveInputs(s *step) {
	for _, arrival := range s.seen.Arrivals {
		if s.inputs().find(arrival.Key()) != nil {
			continue
		}
		s.state.Inputs = s.inputs().with(arrival)
		if s.process().Phase == Asleep {
			s.record().Active = s.now // a command that needs no agent is a use too
		}
		input := s.inputs().find(arrival.Key())
		if input.Content.From.Barred {
			refuseBarred(s, input)
			continue
		}
		offerIfOvertaken(s, input)
		refuseIfQueueIsFull(s, input)
	}
	// Recalls and extras come last. Their times are by our clock and their message's is by Lark's, so they may be sorted before it.
	for _, input := range s.inputs().all(Input.isOpen) {
		switch input.Content.Kind {
		case chat.InputRecall:
			takeRecall(s, input)
		case chat.InputExtras:
			takeExtras(s, input)
		default:
		}
	}
}

// refuseBarred refuses an input from someone whom this machine does not let in. The front had not heard of that yet.
// A card takes only one click, so a question or a screen that was clicked is closed, and gets a new card.
func refuseBarred(s *step, input *Input) {
	refusal := chat.SayNotLetOnMachine.With(chat.Text(s.seen.Settings.Machine), chat.Text(input.Content.From.User))
	if input.isMessage() {
		s.refuse(input, refusal.Say, refusal.Args...)
		return
	}
	cards, clicked := &s.state.Cards, input.Content.Click.Card
	s.settle(input, chat.Refused)
	wasClicked := func(card *chat.Card) bool { return card != nil && card.ID == clicked }
	if i := slices.IndexFunc(cards.Questions, func(q Question) bool { return wasClicked(q.Card) }); i >= 0 {
		s.closeCard(cards.Questions[i].Card, cards.Questions[i].Card.Reply.Closed(refusal))
		cards.Questions = slices.Delete(slices.Clone(cards.Questions), i, i+1)
	}
	if wasClicked(cards.Screen.Card) {
		s.closeCard(cards.Screen.Card, cards.Screen.Card.Reply.Closed(refusal))
		cards.Screen = ScreenCard{}
	}
}

func refuseIfQueueIsFull(s *step, input *Input) {
	others := len(s.inputs().all(isOpenInQueue)) - 1
	if isOpenInQueue(*input) && others >= s.seen.Settings.MaxWaiting {
		s.offerResend(input, chat.Refused, chat.Notice(chat.SayTooManyWaiting, chat.Number(others)))
	}
}

// takeRecall drops a message that its sender has taken back, unless the agent may have it already.
func takeRecall(s *step, recall *Input) {
	message := s.inputs().find(recall.Content.About)
	s.settle(recall, chat.Obeyed)
	if message == nil || !isOpenMessage(*message) {
		return
	}
	result := chat.SayRecallTooLate
	if message.canBeWithdrawn() {
		result = chat.SayRecalled
		s.settle(message, chat.Recalled)
	}
	if to, ok := message.Content.To.WithoutAnchor(); ok {
		s.send(chat.Topic(message.Key()), chat.PostKind(result), to, chat.Notice(result))
	}
}

// takeExtras completes a message with what the front has fetched for it.
func takeExtras(s *step, fetched *Input) {
	extras := fetched.Content.Extras
	message := s.inputs().find(fetched.Content.About)
	s.settle(fetched, chat.Obeyed)
	if message == nil || message.Stage != Fetching {
		return
	}
	message.addExtras(extras)
	if chat.IsBlank(message.Content.Text) && !extras.HasContent() {
		s.settle(message, chat.Refused) // the front has told the sender what could not be read
	}
}

// refuseUnfitMessages settles the waiting messages that must not run.
func refuseUnfitMessages(s *step) {
	if s.process().isEnding() {
		return // the front will route them anew
	}
	maxAge := s.seen.Settings.MaxAge
	for _, input := range s.inputs().all(isWaitingMessage) {
		// A message whose sender was told why it waits does not grow too old.
		tooOld := input.ToldHold == "" && s.now.Sub(input.Content.WrittenAt()) > maxAge
		switch {
		case s.record().Adopted && !input.Content.From.Owner:
			s.refuse(input, chat.SayOwnersOnly)
		case !worksInOneOf(s, input.Content.OnlyIn):
			s.refuse(input, chat.SayNotCallersProject, chat.Text(strings.Join(input.Content.OnlyIn, ", ")))
		case tooOld:
			s.offerResend(input, chat.TooOld, chat.Notice(chat.SayTooOld, chat.Span(maxAge)))
		}
	}
}

// dropLateClicks settles the clicks on cards that were closed while the click was on its way.
func dropLateClicks(s *step) {
	for _, click := range s.inputs().all(isOpenClick) {
		if !s.state.Cards.has(click.Content.Click.Card) {
			s.settle(click, chat.Ignored)
		}
	}
}

// returnInputsAfterClose hands the waiting messages of a closed conversation back
// to the front. That finds them another conversation, or says that there is none.
func returnInputsAfterClose(s *step) {
	if s.process().Phase != Closed {
		return
	}
	update := &s.plan.Commit.Update
	for _, input := range s.inputs().all(isWaitingMessage) {
		update.Returned = append(update.Returned, input.Key())
		input.settle(chat.Returned)
	}
}
