package store

import (
	"fmt"

	"github.com/botmux/botmux/internal/chat"
)

// Queue keeps what one side has sent over the link, until the other side has committed it.
type Queue[T any] struct {
	database *database
	name     queueName
}

// queueName says which rows are a queue's.
type queueName struct {
	table   string
	machine chat.MachineID
}

// Queued is one row of a queue.
type Queued[T any] struct {
	Seq          int64
	Conversation chat.ConversationID
	Payload      T
}

func (q *Queued[T]) columns() []any { return []any{&q.Seq, &q.Conversation, asJSON(&q.Payload)} }

// QueueEntry is a row of a queue without its payload.
type QueueEntry struct {
	Seq          int64
	Conversation chat.ConversationID
}

func (e *QueueEntry) columns() []any { return []any{&e.Seq, &e.Conversation} }

// Downlink is the front's queue of inputs for one machine.
func (f Front) Downlink(to chat.MachineID) Queue[chat.Input] {
	return Queue[chat.Input]{f.database, queueName{"downlink", to}}
}

// Uplink is the host's queue of updates.
func (h Host) Uplink() Queue[chat.Update] {
	return Queue[chat.Update]{h.database, queueName{table: "uplink"}}
}

// SendInput adds an input to the downlink of its conversation's machine.
func (t *FrontTx) SendInput(input chat.Input) error {
	machine, err := t.Fleet().MachineOf(input.Conversation)
	if err != nil {
		return err
	}
	t.signalAfterCommit(Front{t.database}.Downlink(machine).added())
	return t.exec(`INSERT INTO downlink (conversation, payload, machine, unsent)
		VALUES (?1, ?2, ?3, EXISTS (SELECT 1 FROM machines WHERE id = ?3 AND presence != ?4))`, input.Conversation, asJSON(&input), machine, chat.Online)
}

// SendUpdate adds an update to the uplink.
func (t *HostTx) SendUpdate(update chat.Update) error {
	t.signalAfterCommit(Host{t.database}.Uplink().added())
	return t.exec(`INSERT INTO uplink (conversation, payload) VALUES (?, ?)`, update.Conversation, asJSON(&update))
}

// Added fires after a commit that added to the queue. It has one reader.
func (q Queue[T]) Added() <-chan struct{} { return q.added() }

func (q Queue[T]) added() chan struct{} {
	signal, _ := q.database.queueSignals.LoadOrStore(q.name, make(chan struct{}, 1))
	return signal.(chan struct{})
}

// After returns the entries whose Seq is above seq, in order.
func (q Queue[T]) After(seq int64) ([]QueueEntry, error) {
	return queryRows(q.database.db, failOnUnreadable[QueueEntry], `SELECT seq, conversation FROM `+q.name.table+`
		WHERE machine = ? AND seq > ? ORDER BY seq`, q.name.machine, seq)
}

// Payload returns what a row holds, or nil if the row is gone. One that cannot be read is also reported.
func (q Queue[T]) Payload(seq int64) (*T, error) {
	report := func(row Queued[T], err error) error {
		_ = q.database.skipUnreadable(fmt.Sprintf("row %d of %s, for conversation %s", row.Seq, q.name.table, row.Conversation), err)
		return failOnUnreadable(row, err)
	}
	rows, err := queryRows(q.database.db, report, `SELECT seq, conversation, payload FROM `+q.name.table+` WHERE seq = ?`, seq)
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0].Payload, nil
}

// Len counts the rows.
func (q Queue[T]) Len() (int, error) {
	return queryValue[int](q.database.db, `SELECT count(*) FROM `+q.name.table+` WHERE machine = ?`, q.name.machine)
}

// Remove drops rows that the other side has committed.
func (q Queue[T]) Remove(seqs []int64) error {
	return q.database.update(func(t *transaction) error {
		return t.exec(`DELETE FROM `+q.name.table+` WHERE seq IN (SELECT value FROM json_each(?))`, asJSON(&seqs))
	})
}
