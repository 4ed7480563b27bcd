package front

import (
	"cmp"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/request"
	"github.com/botmux/botmux/internal/store"
)

// takeOffer puts the card's message into the inbox anew. From there it passes
// the same checks as a new message, with the rights that its sender has now.
func (c clicks) takeOffer(tx *store.FrontTx, row store.Card, click chat.Click) (clickResult, error) {
	card, message := row.Card, row.Message
	pick, sends := card.Offer.Picks[click.Choice]
	if command, isShortcut := card.Offer.Commands[click.Choice]; isShortcut {
		var err error
		message, err = commandMessage(tx, row, click.By, command)
		if err != nil {
			return clickResult{}, err
		}
		sends = true
	}
	senderRole, err := c.machines.roleWithBot(tx, message.Sender, card.To.Chat)
	if err != nil {
		return clickResult{}, err
	}
	if sends && senderRole == chat.RoleStranger {
		return clickResult{toast: chat.SayNotLetIn}, nil
	}

	if err := tx.Cards().Close(card.Post.Conversation, card.ID); err != nil {
		return clickResult{}, err
	}
	if err := tx.Outbox().Add(card.Close(card.Reply.Closed(card.Reply.Chosen(click)))); err != nil {
		return clickResult{}, err
	}
	taken := clickResult{toast: chat.SayClickTaken, taken: &card}
	if !sends {
		return taken, nil
	}
	prompt := card.Offer.Prompt
	if prompt != nil {
		message.Text = *prompt
	}
	again := store.Message{
		Key:       chat.InputKey(card.ID),
		Created:   c.history.Now(),
		State:     store.Unrouted,
		OfferedBy: card.Post.Conversation,
		Plain:     prompt != nil,
		Quote:     row.Quote,
		Pick:      pick,
		To:        card.To,
		Message:   message,
	}
	if _, err := tx.Inbox().Add(again); err != nil {
		return clickResult{}, err
	}
	return taken, request.Reopen(tx, card.Offer.Input, again)
}

// commandMessage is the message that a shortcut stands for: as if the person had written the command where its card is.
func commandMessage(tx *store.FrontTx, row store.Card, by chat.UserID, command string) (chat.Message, error) {
	to := row.Card.To
	thread, err := tx.Outbox().ThreadOf(row.Card.Post.Conversation)
	return chat.Message{
		ID:          to.ReplyTo,
		Chat:        to.Chat,
		Direct:      to.Direct,
		Sender:      by,
		Root:        to.Root,
		Thread:      cmp.Or(row.Message.Thread, thread),
		Text:        command,
		MentionsBot: true,
	}, err
}
