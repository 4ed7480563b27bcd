package store

import (
	"fmt"

	"github.com/botmux/botmux/internal/chat"
)

// Queue keeps what one side has sent over the link, until the other side has committed it.
type Queue[T any] struct {
	store *Store
	table string
	added chan struct{}
}

// Queued is one row of a queue.
type Queued[T any] struct {
	Seq          int64
	Conversation chat.ConversationID
	Payload      T
}

func (q *Queued[T]) columns() []any { return []any{&q.Seq, &q.Conversation, asJSON(&q.Payload)} }

// Downlink is the front's queue of inputs.
func (s *Store) Downlink() Queue[chat.Input] { return Queue[chat.Input]{s, "downlink", s.inputQueued} }

// Uplink is the host's queue of updates.
func (s *Store) Uplink() Queue[chat.Update] { return Queue[chat.Update]{s, "uplink", s.updateQueued} }

// SendInput adds an input to the downlink.
func (t *FrontTx) SendInput(input chat.Input) error {
	return t.store.Downlink().add(t.transaction, input.Conversation, input)
}

// SendUpdate adds an update to the uplink.
func (t *HostTx) SendUpdate(update chat.Update) error {
	return t.store.Uplink().add(t.transaction, update.Conversation, update)
}

func (q Queue[T]) add(t *transaction, id chat.ConversationID, payload T) error {
	t.signalAfterCommit(q.added)
	return t.exec(`INSERT INTO `+q.table+` (conversation, payload) VALUES (?, ?)`, id, asJSON(&payload))
}

// Added fires after a commit that added to the queue. It has one reader.
func (q Queue[T]) Added() <-chan struct{} { return q.added }

// Pending returns the rows in order, but for the given ones. A row that cannot be
// read is reported, and holds back the later rows of its own conversation.
func (q Queue[T]) Pending(except ...int64) ([]Queued[T], error) {
	firstUnreadable := map[chat.ConversationID]int64{}
	skip := func(row Queued[T], err error) error {
		if firstUnreadable[row.Conversation] == 0 {
			firstUnreadable[row.Conversation] = row.Seq
		}
		return q.store.skipUnreadable(fmt.Sprintf("row %d of %s, for conversation %s", row.Seq, q.table, row.Conversation), err)
	}
	rows, err := queryRows(q.store.db, skip, `SELECT seq, conversation, payload FROM `+q.table+`
		WHERE seq NOT IN (SELECT value FROM json_each(?) WHERE value IS NOT NULL) ORDER BY seq`, asJSON(&except))
	var ready []Queued[T]
	for _, row := range rows {
		if bad := firstUnreadable[row.Conversation]; bad == 0 || row.Seq < bad {
			ready = append(ready, row)
		}
	}
	return ready, err
}

// Remove drops rows that the other side has committed.
func (q Queue[T]) Remove(seqs []int64) error {
	return q.store.update(func(t *transaction) error {
		return t.exec(`DELETE FROM `+q.table+` WHERE seq IN (SELECT value FROM json_each(?))`, asJSON(&seqs))
	})
}
