package store

import "github.com/botmux/botmux/internal/chat"

// UnusedConversations returns the managed ones that are asleep, and were last used in the given period.
func (h Host) UnusedConversations(used Period) ([]chat.ConversationID, error) {
	return queryValues[chat.ConversationID](h.db, `SELECT id FROM conversations INDEXED BY conversations_open
		WHERE closed = 0 AND active > ?1 AND active < ?2 AND phase = 'asleep' AND NOT adopted`, used.bounds()...)
}

// ExpiredConversations returns those that were closed in the given period, and have nothing left to do.
func (h Host) ExpiredConversations(closed Period) ([]chat.ConversationID, error) {
	return queryValues[chat.ConversationID](h.db, `SELECT id FROM conversations INDEXED BY conversations_closed
		WHERE closed != 0 AND closed > ?1 AND closed < ?2
		AND id NOT IN (SELECT conversation FROM inputs INDEXED BY inputs_open WHERE stage != 'settled')
		AND id NOT IN (SELECT conversation FROM uplink)`, closed.bounds()...)
}

// DeleteConversation deletes what the host has of a conversation.
func (t *HostTx) DeleteConversation(id chat.ConversationID) error {
	return t.exec(`
		DELETE FROM inputs WHERE conversation = ?1;
		DELETE FROM live_cards WHERE conversation = ?1;
		DELETE FROM tasks WHERE conversation = ?1;
		DELETE FROM grants WHERE conversation = ?1;
		DELETE FROM conversations WHERE id = ?1`, id)
}

// PruneLeftSessions forgets the sessions that were left in the given period.
func (t *HostTx) PruneLeftSessions(left Period) error {
	return t.exec(`DELETE FROM left_sessions WHERE left_at > ?1 AND left_at < ?2`, left.bounds()...)
}
