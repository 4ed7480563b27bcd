package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// ExpiredBindings returns the conversations that ended before the given time, and to which the front owes nothing.
func (s *Store) ExpiredBindings(before time.Time) ([]chat.ConversationID, error) {
	return queryValues[chat.ConversationID](s.db, `SELECT conversation FROM bindings WHERE ended BETWEEN 1 AND ?
		AND conversation NOT IN (SELECT conversation FROM outbox WHERE finished = 0)
		AND conversation NOT IN (SELECT conversation FROM inbox WHERE state != 'settled')`, before.UnixMilli())
}

// DeleteBinding deletes what the front has of a conversation. Of its messages
// the keys stay until PruneFront, so that none is run again.
func (t *FrontTx) DeleteBinding(id chat.ConversationID) error {
	return t.exec(`
		UPDATE inbox SET conversation = '', sender = '', root = '', quote = '', pick = '', target = '{}', message = '{}' WHERE conversation = ?1;
		DELETE FROM cards WHERE conversation = ?1;
		DELETE FROM outbox WHERE conversation = ?1 AND finished != 0;
		DELETE FROM bindings WHERE conversation = ?1`, id)
}

// PruneFront deletes what belongs to no conversation and is older than the given
// time, which must lie beyond the reach of redelivery and catch-up.
func (t *FrontTx) PruneFront(before time.Time) error {
	return t.exec(`
		DELETE FROM inbox WHERE conversation = '' AND state = 'settled' AND created < ?1;
		DELETE FROM recalls WHERE created < ?1 AND id NOT IN (SELECT message_id FROM inbox WHERE state != 'settled');
		DELETE FROM cards WHERE (state = 'closed' OR offer_input != '') AND created < ?1;
		DELETE FROM places WHERE thread != '' AND active < ?1;
		DELETE FROM applied_updates WHERE applied < ?1;
		DELETE FROM outbox WHERE conversation = '' AND finished != 0 AND finished < ?1`, before.UnixMilli())
}
