package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Binding ties a thread or a direct chat to a conversation.
type Binding struct {
	Conversation chat.ConversationID
	Chat         chat.ChatID
	// Root is the thread's first message. It is empty for a direct chat's own conversation.
	Root chat.MessageID
	// Ending is empty while the conversation is open.
	Ending  chat.Ending
	Machine chat.MachineID
	// Adopted says that /adopt has opened the conversation.
	Adopted bool
	// Agent is empty until the conversation's host has named it.
	Agent chat.AgentName
}

const bindingColumns = `conversation, chat, root, ending, machine, adopted, agent`

func (b *Binding) columns() []any {
	return []any{&b.Conversation, &b.Chat, &b.Root, &b.Ending, &b.Machine, &b.Adopted, &b.Agent}
}

// IsOpen reports whether b exists and its conversation has not ended.
func (b *Binding) IsOpen() bool { return b != nil && b.Ending == "" }

// HasExpired reports whether b exists and its conversation has closed itself.
func (b *Binding) HasExpired() bool { return b != nil && b.Ending == chat.EndingExpired }

// BindingsTx is the part of a transaction that is about which conversation each thread or direct chat has.
type BindingsTx struct{ *transaction }

// Bindings returns that part.
func (t *FrontTx) Bindings() BindingsTx { return BindingsTx{t.transaction} }

// Add fails if the place has an open conversation already.
func (t BindingsTx) Add(b Binding) error {
	return t.exec(`INSERT INTO bindings (`+bindingColumns+`, ended) VALUES (?, ?, ?, ?, ?, ?, ?, 0)`, b.columns()...)
}

// End frees a conversation's place.
func (t BindingsTx) End(id chat.ConversationID, ending chat.Ending, at time.Time) error {
	return t.exec(`UPDATE bindings SET ending = ?, ended = ? WHERE conversation = ? AND ending = ''`, ending, at.UnixMilli(), id)
}

// NoteAgent stores which agent a conversation has.
func (t BindingsTx) NoteAgent(id chat.ConversationID, agent chat.AgentName) error {
	return t.exec(`UPDATE bindings SET agent = ?1 WHERE conversation = ?2 AND agent != ?1`, agent, id)
}

// Of returns a conversation's binding, or nil.
func (t BindingsTx) Of(id chat.ConversationID) (*Binding, error) {
	return queryRow[Binding](t.tx, `SELECT `+bindingColumns+` FROM bindings WHERE conversation = ?`, id)
}

// At returns the open binding of a place, else the last one that was closed, else nil.
func (t BindingsTx) At(in chat.ChatID, root chat.MessageID) (*Binding, error) {
	return queryRow[Binding](t.tx, `SELECT `+bindingColumns+` FROM bindings
		WHERE chat = ? AND root = ? AND ending != ? ORDER BY ending = '' DESC, ended DESC`, in, root, chat.EndingNeverOpened)
}
