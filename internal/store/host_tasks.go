package store

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Task is a host's row for one piece of an agent's background work.
type Task struct {
	Kind, Name string
	Seen       time.Time
	To         chat.Target
}

const taskColumns = `kind, name, seen, target`

func (t *Task) columns() []any { return []any{&t.Kind, &t.Name, millis{&t.Seen}, asJSON(&t.To)} }

// ReplaceTasks makes these all the tasks of a conversation.
func (t *HostTx) ReplaceTasks(id chat.ConversationID, tasks []Task) error {
	if err := t.exec(`DELETE FROM tasks WHERE conversation = ?`, id); err != nil {
		return err
	}
	for _, task := range tasks {
		err := t.exec(`INSERT INTO tasks (`+taskColumns+`, conversation) VALUES (?, ?, ?, ?, ?)`, append(task.columns(), id)...)
		if err != nil {
			return err
		}
	}
	return nil
}

// Tasks returns a conversation's tasks, in the order that they were stored.
func (h Host) Tasks(id chat.ConversationID) ([]Task, error) {
	return queryRows(h.db, failOnUnreadable[Task], `SELECT `+taskColumns+` FROM tasks WHERE conversation = ? ORDER BY rowid`, id)
}
