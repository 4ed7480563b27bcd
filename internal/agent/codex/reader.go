package codex

import (
	"fmt"
	"os"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

// reader turns a thread's rollout into events. It keeps its cursor at the start of the open turn.
type reader struct {
	cursor *cursor
	turns  rollout.Turns
	readTo int64
	// lastTurn is the latest turn whose end it has read, and lastEnded the time of that end.
	lastTurn  rollout.TurnID
	lastEnded time.Time
	// failure is why the rollout could not be read the last time, or nil.
	failure error
}

func newReader(at *cursor) reader { return reader{cursor: at, readTo: at.Offset} }

// read returns the events of what is new, and counts the lines that it could not make sense of.
func (r *reader) read(inputs givenInputs) (events []agent.Event, unreadable int) {
	if r.cursor.Path == "" {
		return nil, 0
	}
	progress, err := rollout.Read(r.cursor.Path, r.readTo, func(record rollout.Record) bool {
		events = append(events, r.step(record, inputs)...)
		return true
	})
	if err == nil && progress.End > 0 {
		_, err = os.Stat(r.cursor.Path) // Codex writes on to a file that was deleted
	}
	if err != nil && r.failure == nil {
		events = append(events, agent.Event{Kind: agent.AnswersUnreadable, Text: err.Error()})
	}
	r.failure = err
	r.readTo = progress.End
	r.cursor.Offset = r.turns.Cursor(r.readTo)
	return events, progress.Unreadable
}

func (r *reader) step(record rollout.Record, inputs givenInputs) []agent.Event {
	isHistory := record.Kind == rollout.KindTurnStart && !record.Time.After(r.cursor.History)
	if isHistory {
		return nil // with no turn open, the rest of its records mean nothing
	}
	if ended := r.turns.Step(record); ended != nil {
		r.lastTurn = ended.ID
		r.lastEnded = ended.Ended
		return eventsOfEnd(ended, inputs)
	}
	if !r.turns.IsOfOpenTurn(record) {
		return nil
	}

	input, isGiven := inputs.withClient(record.Client)
	switch {
	case record.Kind == rollout.KindPrompt && isGiven:
		return []agent.Event{{Kind: agent.InputInTurn, Input: input.Key}}
	case record.Kind == rollout.KindMessage:
		id := agent.MessageID(fmt.Sprintf("%s/%d", r.turns.Open().ID, record.Offset)) // in an older thread, a text has no id
		return []agent.Event{{Kind: agent.MessageWritten, Message: id, Text: record.Text}}
	}
	return nil
}

func eventsOfEnd(ended *rollout.Turn, inputs givenInputs) []agent.Event {
	event, isNews := inputs.eventForEnd(ended)
	if !isNews {
		return nil
	}
	return []agent.Event{event}
}

// wasIdleAt reports whether no turn has run since a time.
func (r *reader) wasIdleAt(t time.Time) bool { return r.turns.Open() == nil && t.After(r.lastEnded) }

// dropTurn passes the open turn by, and returns it. It is for one whose end will never be written.
func (r *reader) dropTurn() *rollout.Turn {
	r.cursor.Offset = r.readTo
	return r.turns.Drop()
}

// cutOffTurn ends the open turn as interrupted.
func (r *reader) cutOffTurn(now time.Time, inputs givenInputs) []agent.Event {
	turn := r.dropTurn()
	turn.Ended = now
	turn.Outcome = chat.Interrupted
	turn.Text = ""
	return eventsOfEnd(turn, inputs)
}

// moveTo goes on in another rollout, at an offset.
func (r *reader) moveTo(path string, offset int64) {
	r.cursor.Path = path
	r.cursor.Offset = offset
	*r = newReader(r.cursor)
}

// sizeOf is the size of a rollout that nobody is writing to.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
