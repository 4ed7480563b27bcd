package conversation

import "github.com/botmux/botmux/internal/chat"

// continuePrompt is what the Continue button says to the agent. botmux never runs a prompt again by itself.
const continuePrompt = "Continue the task from where it stopped. Do not repeat what is already done."

// offerContinue posts a reply with a button that has the agent take its work up again.
func offerContinue(s *step, topic chat.Topic, to chat.Target, reply chat.Reply) {
	withdrawContinueCard(s)
	card := s.newCard(to, chat.NeedUser, reply.WithButton(chat.SayContinue))
	card.Post.Topic = topic
	card.Post.Kind = chat.PostReply
	s.state.Cards.Continue = card
	s.postCard(card)
}

func withdrawContinueCard(s *step) {
	if card := s.state.Cards.Continue; card != nil {
		s.closeCard(card, card.Reply.Closed(chat.SayOutdated.With()))
		s.state.Cards.Continue = nil
	}
}

// handleContinueCard turns a click into a prompt, unless the conversation has gone on meanwhile.
func handleContinueCard(s *step) {
	card := s.state.Cards.Continue
	if card == nil {
		return
	}
	if s.seen.Agent.Turn != nil || s.process().isEnding() {
		withdrawContinueCard(s)
		return
	}
	click := s.inputs().clickOn(card)
	if click == nil {
		return
	}
	s.closeCard(card, card.Reply.Closed(card.Reply.Chosen(click.Content.Click)))
	s.state.Cards.Continue = nil
	click.becomePrompt(continuePrompt)
	refuseIfQueueIsFull(s, click)
}
