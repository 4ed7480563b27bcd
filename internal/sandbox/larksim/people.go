package larksim

import (
	"context"
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Say is something that a person sends. From and Text are enough for a direct message.
type Say struct {
	From  chat.UserID
	Name  string      // of the sender; Lark gives it only with a fetched message, if asked
	Group chat.ChatID // empty for the direct chat; a reply takes its parent's chat
	// Thread is a message to reply under, or one inside the thread to reply in.
	Thread chat.MessageID
	// Quote is a message to answer without a thread.
	Quote chat.MessageID
	// Topic starts a topic in a topic group: it has a thread at once, which its event does not name.
	Topic bool
	// OmitThreadID leaves the thread out of a reply's event, as a topic group can.
	OmitThreadID bool

	Text string
	// AtBot puts a mention of the bot before Text.
	AtBot bool
	// Mentions are what @_user_1, @_user_2 and so on stand for. With AtBot the bot comes last.
	Mentions []chat.Person
	// Files make it an image or a file message; with Text, or several, a post.
	Files []File
	// Forward makes it a bundle of forwarded messages.
	Forward []Say
	// FailsAsOriginals makes Lark fail to fetch the message with its original cards, as it often does with a bundle.
	FailsAsOriginals bool
	// Body, if set, is the raw type and content. Files can then be downloaded by their Key.
	Body chat.Body

	// AlsoToChat copies a reply in a thread to the chat, as a second message.
	AlsoToChat bool
	// Created backdates the message.
	Created time.Time
	// Unpushed stores the message without an event. Push sends one later.
	Unpushed bool
}

// Say stores a message and pushes it. It panics if the message to reply to does not exist.
func (s *Sim) Say(say Say) chat.MessageID {
	var m *stored
	s.world.update(func() {
		m = s.archive.addSaid(say)
		if say.Unpushed {
			return
		}
		s.pusher.push(m)
		if m.twin != nil {
			s.pusher.push(m.twin)
		}
	})
	return m.ID
}

// Push sends a stored message's event, for the first time or again, under a new event id.
func (s *Sim) Push(id chat.MessageID) {
	s.world.update(func() { s.pusher.push(s.archive.mustFind(id)) })
}

// Recall takes a message back and pushes the event.
func (s *Sim) Recall(id chat.MessageID) {
	s.world.update(func() {
		m := s.archive.mustFind(id)
		m.Recalled = true
		s.pusher.pushRecall(m)
	})
}

// Event pushes an event of any type, once, and waits for its ack.
func (s *Sim) Event(ctx context.Context, eventType string, event map[string]any) error {
	var d *delivery
	s.world.update(func() { d = s.hub.deliver(eventType, event, nil) })
	return s.hub.awaitAck(ctx, d)
}

// Press clicks the first button with this label on a card, in its latest version that has one.
// Fields fill in its form, and may be nil.
func (s *Sim) Press(
	ctx context.Context, by chat.UserID, card chat.MessageID, label string, fields map[string][]string,
) (chat.Toast, error) {
	click := chat.Click{By: by, Message: card, Fields: fields}
	hasLabel := func(b Button) bool { return b.Label == label }
	return s.clicker.click(ctx, click, hasLabel, fmt.Sprintf("labelled %q", label))
}

// Click presses the button that has c.Choice, and c.Card if that is set, on the
// card c.Message, as c.By, with c.Fields filled in. A button that a patch removed
// can still be pressed, as on a phone that has not seen the patch.
func (s *Sim) Click(ctx context.Context, c chat.Click) (chat.Toast, error) {
	hasChoice := func(b Button) bool { return b.Choice == c.Choice && (c.Card == "" || b.Card == c.Card) }
	return s.clicker.click(ctx, c, hasChoice, fmt.Sprintf("with the choice %q", c.Choice))
}
