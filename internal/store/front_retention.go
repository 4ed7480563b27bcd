package store

import "github.com/botmux/botmux/internal/chat"

// ExpiredBindings returns the conversations that ended in the given period, and to which the front owes nothing.
func (f Front) ExpiredBindings(ended Period) ([]chat.ConversationID, error) {
	return queryValues[chat.ConversationID](f.db, `SELECT conversation FROM bindings INDEXED BY bindings_ended
		WHERE ended != 0 AND ended > ?1 AND ended < ?2
		AND conversation NOT IN (SELECT conversation FROM outbox INDEXED BY outbox_by_finish WHERE finished = 0)
		AND conversation NOT IN (SELECT conversation FROM inbox INDEXED BY inbox_open WHERE state != 'settled')`, ended.bounds()...)
}

// Delete deletes what the front has of a conversation. Of its messages
// the keys stay until PruneFront, so that none is run again. If it closed
// itself, its thread's binding stays, since nobody there knows of that yet.
func (t BindingsTx) Delete(id chat.ConversationID) error {
	return t.exec(`
		UPDATE inbox SET conversation = '', sender = '', root = '', quote = '', pick = '', target = '{}', message = '{}' WHERE conversation = ?1;
		DELETE FROM cards WHERE conversation = ?1;
		DELETE FROM web_links WHERE conversation = ?1;
		DELETE FROM outbox WHERE conversation = ?1 AND finished != 0;
		DELETE FROM bindings WHERE conversation = ?1 AND (ending != ?2 OR root = '');
		UPDATE bindings SET ended = 0 WHERE conversation = ?1`, id, chat.EndingExpired)
}

// PruneFront deletes what belongs to no conversation and is from the given
// period, which must lie beyond the reach of redelivery and catch-up.
func (t *FrontTx) PruneFront(old Period) error {
	return t.exec(`
		DELETE FROM inbox WHERE conversation = '' AND state = 'settled' AND created > ?1 AND created < ?2;
		DELETE FROM recalls WHERE created > ?1 AND created < ?2
			AND id NOT IN (SELECT message_id FROM inbox INDEXED BY inbox_open_by_message WHERE state != 'settled');
		DELETE FROM cards INDEXED BY cards_prunable WHERE (state = 'closed' OR offer_input != '') AND created > ?1 AND created < ?2;
		DELETE FROM places WHERE thread != '' AND active > ?1 AND active < ?2;
		DELETE FROM invitations WHERE expires < ?2;
		DELETE FROM web_links WHERE expires < ?2;
		DELETE FROM requests INDEXED BY requests_by_age WHERE outcome != '' AND created < ?2;
		DELETE FROM applied_updates WHERE applied > ?1 AND applied < ?2;
		DELETE FROM outbox WHERE seq IN (SELECT seq FROM outbox WHERE conversation = '')
			AND +finished != 0 AND +finished > ?1 AND +finished < ?2 -- with "+", the index of all finished posts is not used`, old.bounds()...)
}
