package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// CardState says whether a card can still be clicked.
type CardState string

// The states of a card.
const (
	CardOpen   CardState = "open"
	CardClosed CardState = "closed"
)

// Card is what the front keeps of a posted card. Of a closed one, only who may click it and where is left.
type Card struct {
	Card    chat.Card
	State   CardState
	Created time.Time
	// Message and Quote are those of the input that the card offers to send anew.
	Quote   chat.MessageID
	Message chat.Message
}

const cardColumns = `id, conversation, state, created, need, for_user, post_topic, post_kind, target, reply, offer, quote, message`

func (c *Card) columns() []any {
	card := &c.Card
	return []any{
		&card.ID, &card.Post.Conversation, &c.State, millis{&c.Created}, &card.Need, &card.For, &card.Post.Topic, &card.Post.Kind,
		asJSON(&card.To), asJSON(&card.Reply), asJSON(&card.Offer), &c.Quote, asJSON(&c.Message),
	}
}

// CardsTx is the part of a transaction that is about the cards that have been posted.
type CardsTx struct{ *transaction }

// Cards returns that part.
func (t *FrontTx) Cards() CardsTx { return CardsTx{t.transaction} }

// Add stores a card that is being posted, unless there is one with its id.
func (t CardsTx) Add(c Card) error {
	var offered chat.InputKey
	if c.Card.Offer != nil {
		offered = c.Card.Offer.Input
	}
	return t.exec(`INSERT INTO cards (`+cardColumns+`, offer_input) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		append(c.columns(), offered)...)
}

// WithID returns one card, or nil.
func (t CardsTx) WithID(id chat.CardID) (*Card, error) {
	return queryRow[Card](t.tx, `SELECT `+cardColumns+` FROM cards WHERE id = ?`, id)
}

const closeCards = `UPDATE cards SET state = 'closed', reply = '{}', offer = 'null', message = '{}' `

// Close makes a conversation's card take no more clicks.
func (t CardsTx) Close(in chat.ConversationID, id chat.CardID) error {
	return t.exec(closeCards+`WHERE id = ? AND conversation = ?`, id, in)
}

// CloseOffersOf closes a conversation's cards that offer to send an input anew.
func (t CardsTx) CloseOffersOf(in chat.ConversationID, input chat.InputKey) error {
	return t.exec(closeCards+`WHERE offer_input = ? AND offer_input != '' AND +conversation = ?`, input, in)
}
