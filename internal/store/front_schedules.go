package store

import (
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// ScheduleState says whether a schedule runs when it is due.
type ScheduleState string

// The states of a schedule.
const (
	ScheduleActive ScheduleState = "active"
	SchedulePaused ScheduleState = "paused"
)

// Schedule is a prompt that is sent at set times, in its maker's name.
type Schedule struct {
	ID     chat.ScheduleID
	Maker  chat.UserID
	Chat   chat.ChatID
	Direct bool
	// Root is the first message of the thread in which it runs. It is empty if it runs in the chat itself.
	Root chat.MessageID
	// Rule says when, as package schedule writes it, and Words as its maker did.
	Rule, Words string
	Prompt      string
	State       ScheduleState
	// Due is the time of its next run.
	Due     time.Time
	LastRun chat.RequestID
}

const scheduleColumns = `id, maker, chat, direct, root, rule, words, prompt, state, due, last_run`

func (s *Schedule) columns() []any {
	return []any{&s.ID, &s.Maker, &s.Chat, &s.Direct, &s.Root, &s.Rule, &s.Words, &s.Prompt, &s.State, millis{&s.Due}, &s.LastRun}
}

// Place is where the schedule's runs and notices are posted.
func (s Schedule) Place() chat.Target {
	return chat.Target{Chat: s.Chat, Direct: s.Direct, ReplyTo: s.Root, Root: s.Root}
}

// SchedulesChanged fires after a commit that added or changed a schedule. It has one reader.
func (f Front) SchedulesChanged() <-chan struct{} { return f.schedulesChanged }

// SchedulesTx is the part of a transaction that is about the schedules.
type SchedulesTx struct{ *transaction }

// Schedules returns that part.
func (t *FrontTx) Schedules() SchedulesTx { return SchedulesTx{t.transaction} }

// All returns every schedule, the oldest first. One that cannot be read is reported and left out.
func (t SchedulesTx) All() ([]Schedule, error) {
	skip := func(s Schedule, err error) error {
		return t.database.skipUnreadable(fmt.Sprint("schedule ", s.ID), err)
	}
	return queryRows(t.tx, skip, `SELECT `+scheduleColumns+` FROM schedules ORDER BY id`)
}

// WithID returns one schedule, or nil.
func (t SchedulesTx) WithID(id chat.ScheduleID) (*Schedule, error) {
	return queryRow[Schedule](t.tx, `SELECT `+scheduleColumns+` FROM schedules WHERE id = ?`, id)
}

// Add returns the id that the schedule gets.
func (t SchedulesTx) Add(s Schedule) (chat.ScheduleID, error) {
	t.signalAfterCommit(t.database.schedulesChanged)
	allButID := s.columns()[1:]
	return queryValue[chat.ScheduleID](t.tx, `INSERT INTO schedules VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`, allButID...)
}

// Save stores the changes to a schedule that was added before.
func (t SchedulesTx) Save(s Schedule) error {
	t.signalAfterCommit(t.database.schedulesChanged)
	return t.exec(`UPDATE schedules SET state = ?, due = ?, last_run = ? WHERE id = ?`, s.State, millis{&s.Due}, s.LastRun, s.ID)
}

// Delete leaves a run that has begun to go on.
func (t SchedulesTx) Delete(id chat.ScheduleID) error {
	return t.exec(`DELETE FROM schedules WHERE id = ?`, id)
}
