package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// MessageState is how far a message has come at the front.
type MessageState string

// The states of a message.
const (
	Unrouted MessageState = "unrouted"
	Sent     MessageState = "sent"     // to its conversation's host
	Fetching MessageState = "fetching" // its host has asked for its extras
	Settled  MessageState = "settled"
)

// Message is a row of the front's inbox: a Lark message, or one that a click has sent anew.
type Message struct {
	Key chat.InputKey
	// Created is by Lark's clock.
	Created time.Time
	State   MessageState
	Outcome chat.Outcome
	// Conversation is where it was sent.
	Conversation chat.ConversationID
	// OfferedBy is the conversation whose card has sent it anew. It is empty for a written message, and for a card of the front's own.
	OfferedBy chat.ConversationID
	// Reacted says that it carries the reaction that shows it is being worked on.
	Reacted bool
	// Plain says that its text is never a command.
	Plain bool
	// Quote is the message that the agent gets as context.
	Quote   chat.MessageID
	Pick    chat.Pick
	To      chat.Target
	Message chat.Message
}

// IsSentAnew reports whether a click has made the row.
func (m Message) IsSentAnew() bool { return m.Key != chat.InputKey(m.Message.ID) }

// WasWritten reports whether a person has just written the message in the chat, so that Lark has given it its time.
func (m Message) WasWritten() bool { return !m.IsSentAnew() && m.Message.Origin == nil }

const messageColumns = `key, created, state, outcome, conversation, offered_by, reacted, plain, quote, pick, target, message`

func (m *Message) columns() []any {
	return []any{
		&m.Key, millis{&m.Created}, &m.State, &m.Outcome, &m.Conversation, &m.OfferedBy,
		&m.Reacted, &m.Plain, &m.Quote, &m.Pick, asJSON(&m.To), asJSON(&m.Message),
	}
}

// InboxTx is the part of a transaction that is about the messages that the front has admitted.
type InboxTx struct{ *transaction }

// Inbox returns that part.
func (t *FrontTx) Inbox() InboxTx { return InboxTx{t.transaction} }

// Add adds a message unless its key was ever seen, and reports whether it did.
func (t InboxTx) Add(m Message) (added bool, err error) {
	return t.execChanges(`INSERT INTO inbox (`+messageColumns+`, message_id, sender, root)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO NOTHING`,
		append(m.columns(), m.Message.ID, m.Message.Sender, m.Message.Root)...)
}

// Save stores the changes to a message that was added before.
func (t InboxTx) Save(m Message) error {
	return t.exec(`UPDATE inbox SET created = ?, state = ?, outcome = ?, conversation = ?, reacted = ?, quote = ?, target = ?, message = ? WHERE key = ?`,
		millis{&m.Created}, m.State, m.Outcome, m.Conversation, m.Reacted, m.Quote, asJSON(&m.To), asJSON(&m.Message), m.Key)
}

// WithKey returns one message, or nil.
func (t InboxTx) WithKey(key chat.InputKey) (*Message, error) {
	return queryRow[Message](t.tx, `SELECT `+messageColumns+` FROM inbox WHERE key = ?`, key)
}

// Messages returns those in a state other than Settled, in the order that they were written.
// One that cannot be read is reported and left out.
func (f Front) Messages(state MessageState) ([]Message, error) {
	skip := func(m Message, err error) error { return f.skipUnreadable("the message "+string(m.Key), err) }
	return queryRows(f.db, skip, `SELECT `+messageColumns+` FROM inbox INDEXED BY inbox_open
		WHERE state = ? AND state != 'settled' ORDER BY created, seq`, state)
}

// OpenRowsOf returns the unsettled rows of one Lark message. There can be two if it was sent anew.
func (t InboxTx) OpenRowsOf(id chat.MessageID) ([]Message, error) {
	return queryRows(t.tx, failOnUnreadable[Message], `SELECT `+messageColumns+` FROM inbox WHERE message_id = ? AND state != 'settled'`, id)
}

// RouteStraysAgain is for a thread that has just got a conversation. What was
// said in it from the given time on, and had nowhere to go, is routed again.
func (t InboxTx) RouteStraysAgain(root chat.MessageID, since time.Time) (found bool, err error) {
	return t.execChanges(`UPDATE inbox SET state = 'unrouted', outcome = ''
		WHERE conversation = '' AND outcome = ? AND created >= ? AND root = ?`, chat.Stray, since.UnixMilli(), root)
}

// AddRecall notes that a message was taken back, whether or not it is known yet. It reports whether that is news.
func (t InboxTx) AddRecall(id chat.MessageID, at time.Time) (added bool, err error) {
	return t.execChanges(`INSERT OR IGNORE INTO recalls VALUES (?, ?)`, id, at.UnixMilli())
}

// IsRecalled reports whether a message was taken back.
func (t InboxTx) IsRecalled(id chat.MessageID) (bool, error) {
	return queryValue[bool](t.tx, `SELECT 1 FROM recalls WHERE id = ?`, id)
}

// WasStrangerTold reports whether a stranger has been told their id after the given time.
func (t InboxTx) WasStrangerTold(who chat.UserID, since time.Time) (bool, error) {
	return queryValue[bool](t.tx, `SELECT 1 FROM inbox WHERE conversation = '' AND outcome = ? AND created > ? AND sender = ?`,
		chat.Stranger, since.UnixMilli(), who)
}
