package conversation

import (
	"strconv"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// post adds a post to the update for the front. Its sentences name the conversation's agent, unless the reply names another.
func (s *step) post(post chat.Post) {
	post.Reply = post.Reply.About(agentToName(s))
	update := &s.plan.Commit.Update
	update.Posts = append(update.Posts, post)
}

// addCard has the front store a card, so that it can check the clicks on it.
func (s *step) addCard(card chat.Card) {
	card.Reply = card.Reply.About(agentToName(s))
	update := &s.plan.Commit.Update
	update.Cards = append(update.Cards, card)
}

// send posts a new message. The front drops it if it has had one with the same topic and kind.
func (s *step) send(topic chat.Topic, kind chat.PostKind, to chat.Target, reply chat.Reply) {
	s.post(chat.Send(chat.PostKey{Conversation: s.record().ID, Topic: topic, Kind: kind}, to, reply))
}

// tell posts a notice that is no input's outcome. Its topic is new, so the same notice can be posted again.
func (s *step) tell(to chat.Target, reply chat.Reply) {
	s.send(chat.Topic(s.newID()), chat.PostReply, to, reply)
}

func (s *step) tellHome(reply chat.Reply) { s.tell(s.record().Home, reply) }

func (s *step) newID() chat.CardID {
	s.cardsMade++
	return chat.CardID(s.seen.Seed + strconv.Itoa(s.cardsMade))
}

// newCard makes a card. On an adopted pane, only owners may click it.
func (s *step) newCard(to chat.Target, need chat.Need, reply chat.Reply) *chat.Card {
	if s.record().Adopted {
		need = chat.NeedOwner
	}
	card := chat.NewCard(s.newID(), s.record().ID, to, need, reply)
	return &card
}

// newRingingCard makes a card that the agent waits for. The front notifies those who can answer it.
func (s *step) newRingingCard(to chat.Target, need chat.Need, reply chat.Reply) *chat.Card {
	card := s.newCard(to, need, reply)
	card.Rings = true
	card.Asker = s.record().Asker
	return card
}

func (s *step) postCard(card *chat.Card) {
	s.addCard(*card)
	s.post(card.Send())
}

// patchCard quietly changes what a card shows. The card keeps its id, and still takes only one click.
func (s *step) patchCard(card *chat.Card, reply chat.Reply) *chat.Card {
	patched := card.Showing(card.ID, reply)
	s.post(patched.Patch(chat.PostKind(s.newID()), reply))
	return &patched
}

// renewCard quietly replaces a card within its message. The new card takes a click, and the old one no longer does.
func (s *step) renewCard(old *chat.Card, reply chat.Reply) *chat.Card {
	card := old.Showing(s.newID(), reply)
	s.addCard(card)
	update := &s.plan.Commit.Update
	update.ClosedCards = append(update.ClosedCards, old.ID)
	s.post(card.Renewal())
	return &card
}

// closeCard gives a card its last form. No click on it counts after that.
func (s *step) closeCard(card *chat.Card, last chat.Reply) {
	update := &s.plan.Commit.Update
	update.ClosedCards = append(update.ClosedCards, card.ID)
	s.post(card.Close(last))
}

// BrokenNotice tells the thread of a conversation whose steps keep failing, at most once a day.
func BrokenNotice(id chat.ConversationID, home chat.Target, now time.Time) Change {
	key := chat.PostKey{Conversation: id, Topic: chat.Topic(now.Format(time.DateOnly)), Kind: chat.PostKind(chat.SayBroken)}
	return Change{Update: chat.Update{Posts: []chat.Post{chat.Send(key, home, chat.Notice(chat.SayBroken))}}}
}
