package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Span is when the first and the last message of a conversation were written. Both are zero if it has none.
type Span struct{ First, Last time.Time }

// SpanOf returns the span of the messages that were sent to a conversation.
func (t InboxTx) SpanOf(id chat.ConversationID) (Span, error) {
	var span Span
	err := t.tx.QueryRow(`SELECT coalesce(min(created), 0), coalesce(max(created), 0) FROM inbox WHERE conversation = ?`,
		id).Scan(millis{&span.First}, millis{&span.Last})
	return span, withAdvice(err)
}

// ClosedAfter reports whether a conversation at a place has had a message that was written after the
// given time, and has since been closed. Those that were closed before closedSince are not searched.
func (t InboxTx) ClosedAfter(in chat.ChatID, root chat.MessageID, written, closedSince time.Time) (bool, error) {
	return queryValue[bool](t.tx, `SELECT 1 FROM bindings CROSS JOIN inbox USING (conversation)
		WHERE chat = ? AND bindings.root = ? AND ending != ? AND ended >= ? AND created > ? AND state = 'settled'`,
		in, root, chat.EndingNeverOpened, closedSince.UnixMilli(), written.UnixMilli())
}

// HasCommandAfter reports whether the front itself has carried out a command, in any chat, that was written after the given time.
func (t InboxTx) HasCommandAfter(written time.Time) (bool, error) {
	return queryValue[bool](t.tx, `SELECT 1 FROM inbox WHERE conversation = '' AND outcome = ? AND created > ?`, chat.Obeyed, written.UnixMilli())
}

// HasUnroutedAt reports whether a message, or a reply under it, waits for the router.
func (t InboxTx) HasUnroutedAt(root chat.MessageID) (bool, error) {
	return queryValue[bool](t.tx, `SELECT 1 FROM inbox INDEXED BY inbox_open
		WHERE state = ?1 AND state != 'settled' AND (key = ?2 OR root = ?2)`, Unrouted, root)
}
