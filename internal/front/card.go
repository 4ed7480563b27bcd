package front

import (
	"crypto/rand"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

func newCardID() chat.CardID { return chat.CardID(rand.Text()) }

// addCard stores a card that is being posted. An offer gets its own copy of the
// message, whose words the inbox does not keep once it is settled.
func addCard(tx *store.FrontTx, card chat.Card) error {
	row := store.Card{Card: card, State: store.CardOpen, Created: time.Now()}
	if card.Offer == nil {
		return tx.Cards().Add(row)
	}
	original, err := tx.Inbox().WithKey(card.Offer.Input)
	if err != nil {
		return err
	}
	isAnothers := original != nil && card.Post.Conversation != "" && original.Conversation != card.Post.Conversation
	if original == nil || isAnothers { // it was a click that became a prompt, as on Continue
		row.Message = chat.Message{ID: card.To.ReplyTo, Chat: card.To.Chat, Direct: card.To.Direct, Sender: card.For}
	} else {
		row.Message = original.Message
		row.Quote = original.Quote
	}
	return tx.Cards().Add(row)
}

// postCard posts a card of the front's own.
func postCard(tx *store.FrontTx, card chat.Card) error {
	if err := addCard(tx, card); err != nil {
		return err
	}
	return tx.Outbox().Add(card.Send())
}
