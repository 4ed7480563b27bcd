package store

import (
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/turnqueue"
)

// Stage is how far a message has come.
type Stage string

// The stages, in order. Pasting is stored before the paste and Submitting before
// Enter, so that after a crash it is known what may have happened.
const (
	Stored     Stage = "stored"
	Pasting    Stage = "pasting"
	Submitting Stage = "submitting"
	Accepted   Stage = "accepted"
	InTurn     Stage = "running"
	Settled    Stage = "settled"
)

// Item is a row of the inbox: a Lark message, or a click that acts as one.
type Item struct {
	ID      chat.MessageID `json:"id"`
	Created time.Time      `json:"created"`
	Message chat.Message   `json:"message"`
	// Pick is the pane that a click chose for /adopt.
	Pick terminal.Terminal `json:"pick,omitzero"`

	// These are set by routing.
	Conversation chat.ConversationID `json:"conversation,omitempty"`
	To           chat.Target         `json:"to,omitzero"`
	Quote        chat.MessageID      `json:"quote,omitempty"`
	Command      route.Command       `json:"command,omitzero"`
	Owner        bool                `json:"owner,omitempty"`
	Reacted      bool                `json:"reacted,omitempty"`

	Stage   Stage        `json:"stage"`
	Outcome chat.Outcome `json:"outcome,omitempty"`
	// Held is the reason to wait that its sender was last given. Such a message does not grow too old.
	Held chat.Say `json:"held,omitempty"`
	// Text is all that is typed for it, and TypedAt when that began.
	Tag     turnqueue.Tag `json:"tag,omitempty"`
	Text    string        `json:"text,omitempty"`
	TypedAt time.Time     `json:"typed_at,omitzero"`
}

const insertItem = `INSERT INTO inbox (doc, id, conversation, sender, root, created, state, outcome, tag) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)`

func (t *Tx) writeItem(i *Item, onConflict string) error {
	return save(t, i, insertItem+" ON CONFLICT (id) "+onConflict,
		i.ID, i.Conversation, i.Message.Sender, i.Message.Root, i.Created.UnixMilli(), i.Stage, i.Outcome, i.Tag)
}

func (t *Tx) saveItem(i *Item) error {
	return t.writeItem(i, `DO UPDATE SET doc = ?1, conversation = ?3, state = ?7, outcome = ?8, tag = ?9`)
}

// Admit adds an item unless its id was ever seen, and reports whether it did.
func (t *Tx) Admit(i *Item) (added bool, err error) {
	if err := t.writeItem(i, `DO NOTHING`); err != nil {
		return false, err
	}
	err = t.tx.QueryRow(`SELECT changes()`).Scan(&added)
	return added, err
}

// Recall notes that a message was taken back, whether or not it is known yet.
func (t *Tx) Recall(id chat.MessageID, at time.Time) error {
	_, err := t.tx.Exec(`INSERT OR IGNORE INTO recalls VALUES (?, ?)`, id, at.UnixMilli())
	return err
}

// Revive sends a thread's strays through routing again: its first message has only now arrived.
func (t *Tx) Revive(root chat.MessageID, after time.Time) error {
	_, err := t.tx.Exec(`UPDATE inbox SET state = 'stored', outcome = '', doc = json_remove(json_set(doc, '$.stage', 'stored'), '$.outcome')
		WHERE conversation = '' AND outcome = 'stray' AND created >= ? AND root = ?`, after.UnixMilli(), root)
	return err
}

// Unsettled returns a conversation's open items, oldest first. The empty id has those not yet routed.
func (s *Store) Unsettled(id chat.ConversationID) ([]*Item, error) {
	return all[Item](s, `SELECT iif(EXISTS (SELECT 1 FROM recalls WHERE recalls.id = inbox.id), json_set(doc, '$.message.recalled', json('true')), doc)
		FROM inbox INDEXED BY inbox_unsettled WHERE conversation = ? AND state != 'settled' ORDER BY created, seq`, id)
}

// WaitingCount counts a conversation's open items.
func (s *Store) WaitingCount(id chat.ConversationID) (int, error) {
	return s.count(`inbox INDEXED BY inbox_unsettled WHERE conversation = ? AND state != 'settled'`, id)
}

// Unlucky returns a conversation's latest items that were typed and ended without a turn.
func (s *Store) Unlucky(id chat.ConversationID) ([]*Item, error) {
	return all[Item](s, `SELECT doc FROM inbox WHERE conversation = ? AND outcome IN (?, ?, ?, ?) AND tag != '' ORDER BY created DESC LIMIT 50`,
		id, chat.Unconfirmed, chat.Withdrawn, chat.Blocked, chat.Lost)
}

// Item returns one item, or nil.
func (s *Store) Item(id chat.MessageID) (*Item, error) {
	return first[Item](s, `SELECT doc FROM inbox WHERE id = ?`, id)
}

// Tagged returns the item of a conversation that was typed with a tag, or nil.
func (s *Store) Tagged(id chat.ConversationID, tag turnqueue.Tag) (*Item, error) {
	return first[Item](s, `SELECT doc FROM inbox INDEXED BY inbox_by_tag WHERE tag = ? AND tag != '' AND conversation = ?`, tag, id)
}

// ToldSince reports whether a stranger has been told their id after the given time.
func (t *Tx) ToldSince(who chat.UserID, since time.Time) (told bool, err error) {
	err = t.tx.QueryRow(`SELECT count(*) > 0 FROM inbox WHERE conversation = '' AND outcome = ? AND created > ? AND sender = ?`,
		chat.Stranger, since.UnixMilli(), who).Scan(&told)
	return told, err
}

// IsGuest reports whether a person was let in with /allow.
func (s *Store) IsGuest(id chat.UserID) (bool, error) {
	n, err := s.count(`guests WHERE id = ?`, id)
	return n > 0, err
}

func (t *Tx) setGuest(id chat.UserID, in bool) error {
	statement := `DELETE FROM guests WHERE id = ?`
	if in {
		statement = `INSERT OR IGNORE INTO guests VALUES (?)`
	}
	_, err := t.tx.Exec(statement, id)
	return err
}
