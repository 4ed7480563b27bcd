// Package turnqueue reads Claude Code's transcript as turns. It works out which chat messages
// a turn serves, how it ended and what its answer is. It has no I/O, goroutine or clock.
//
// A queue needs no saving. To go on after a restart, make a new one, Expect the
// messages that are not settled, and feed it the records from its last Cursor.
package turnqueue

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// EventKind says what happened.
type EventKind uint8

// The events. All but Ended are about one message.
const (
	Accepted  EventKind = iota + 1 // Claude queued it
	Running                        // it joined the open turn
	Withdrawn                      // it was pulled back at the terminal
	Blocked                        // a hook refused it, for Reason
	Ended                          // Turn is over
)

// Event is something that the caller has to store.
type Event struct {
	Kind    EventKind
	Message chat.InputKey
	Reason  string
	Turn    *Turn
}

// Queue follows one conversation's transcript. Its zero value starts at offset 0.
type Queue struct {
	expected []*Expected // the messages that no turn has taken up yet
	open     *Turn
	read     int64     // the offset behind the last record
	cutoff   time.Time // see MoveTo
	repeats  transcript.Repeats
	// hasHistory says that a record with an id has been read from this file, so that a later one can have its parent here.
	hasHistory bool
}

// MoveTo continues at an offset of this or another file, and keeps the expected messages.
// The open turn must have been ended.
//
// Records stamped up to cutoff are history, and start no turn. History ends early at the
// first prompt that has the tag of a waiting message.
func (q *Queue) MoveTo(offset int64, cutoff time.Time) {
	q.read = offset
	q.cutoff = cutoff
	q.repeats = transcript.Repeats{}
	q.hasHistory = false
}

// Expect adds a typed message, or replaces what is known of it.
func (q *Queue) Expect(m Expected) {
	q.Forget(m.ID)
	q.expected = append(q.expected, &m)
}

// Forget stops looking out for a message.
func (q *Queue) Forget(id chat.InputKey) {
	q.expected = slices.DeleteFunc(q.expected, func(m *Expected) bool { return m.ID == id })
}

// Waiting returns the messages that no turn has taken up yet, except those that are GivenUp.
func (q *Queue) Waiting() (expected []Expected) {
	for _, m := range q.expected {
		if !m.GivenUp {
			expected = append(expected, *m)
		}
	}
	return expected
}

// Open is the running turn, or nil.
func (q *Queue) Open() *Turn { return q.open }

// Cursor is the offset to store: it never passes the first record of an open turn.
func (q *Queue) Cursor() int64 {
	if q.open != nil {
		return q.open.offset
	}
	return q.read
}

// MayBeForeign reports whether r could be the work of another process that shares the
// file. If there is such a process, the caller leaves r out.
func (q *Queue) MayBeForeign(r transcript.Record) bool {
	switch {
	case r.ID == "", r.Kind == transcript.KindOther, r.Kind == transcript.KindBlocked:
		return false
	case r.Kind == transcript.KindPrompt:
		return q.match(r) == nil
	}
	return q.open == nil || !q.open.records[r.Parent]
}

// Step takes the next record of the file.
func (q *Queue) Step(r transcript.Record) []Event {
	q.read = r.End
	r = q.repeats.Sift(r)
	var events []Event
	if q.open != nil && q.open.isSupersededBy(r) {
		events = q.End()
	}
	events = append(events, q.stepByKind(r)...)
	q.hasHistory = q.hasHistory || r.ID != ""

	if q.open != nil && q.open.isOver() && !q.open.awaitsPrompt {
		events = append(events, q.End()...)
	}
	return events
}

func (q *Queue) stepByKind(r transcript.Record) []Event {
	switch r.Kind {
	case transcript.KindEnqueued, transcript.KindWithdrawn, transcript.KindBlocked:
		return q.stepOutsideTurn(r)
	case transcript.KindPrompt, transcript.KindAbsorbed:
		return q.stepPrompt(r)
	case transcript.KindReply, transcript.KindError:
		if q.open == nil && !q.isHistory(r) {
			q.startTurn(r, transcript.OriginAuto) // its prompt was not seen
		}
	default:
	}
	if q.open != nil && !q.open.isOver() {
		q.open.step(r)
	}
	return nil
}

// End ends the open turn, if there is one. Call it when no closing record will come,
// because Claude is idle or dead, or has left the file.
func (q *Queue) End() []Event {
	t := q.open
	if t == nil {
		return nil
	}
	if !t.isOver() {
		t.finish(chat.Interrupted)
	}
	q.open = nil
	return []Event{{Kind: Ended, Turn: t}}
}

// DropUnprompted forgets the open turn if it still awaits its prompt. Call it when the prompt has turned out not to be ours.
func (q *Queue) DropUnprompted() {
	if q.open != nil && q.open.awaitsPrompt {
		q.open = nil
	}
}

func (q *Queue) isHistory(r transcript.Record) bool {
	return !r.Time.IsZero() && !r.Time.After(q.cutoff)
}

func (q *Queue) startTurn(r transcript.Record, origin transcript.Origin) {
	q.open = &Turn{
		ID:           r.ID,
		Started:      r.Time,
		Ended:        r.Time,
		Origin:       origin,
		offset:       r.Offset,
		awaitsPrompt: !r.IsPrompt() && r.Parent != "" && !q.hasHistory,
		records:      map[transcript.ID]bool{},
	}
}

// stepPrompt adds a prompt to the open turn, or starts a new turn with it.
func (q *Queue) stepPrompt(r transcript.Record) []Event {
	expected := q.match(r)
	if q.isHistory(r) && q.open == nil {
		expected = slices.DeleteFunc(expected, func(m *Expected) bool { return m.GivenUp })
		if len(expected) == 0 {
			return nil
		}
		q.cutoff = time.Time{} // nothing that follows a waiting message is history
	}
	if len(expected) == 0 {
		expected = q.matchByText(r)
	}

	var events []Event
	if q.open != nil && !q.open.isJoinedBy(r) {
		events = q.End()
	}
	if q.open == nil {
		q.startTurn(r, r.Origin)
	}
	t := q.open
	t.records[r.ID] = true
	t.awaitsPrompt = false
	if r.Origin == transcript.OriginHuman {
		t.Origin = r.Origin
		t.Prompts = append(t.Prompts, Prompt{Text: r.Text, Ours: len(expected) > 0})
	}
	for _, m := range expected {
		q.expected = slices.DeleteFunc(q.expected, func(other *Expected) bool { return other == m })
		t.Messages = append(t.Messages, m.ID)
		events = append(events, Event{Kind: Running, Message: m.ID})
	}
	return events
}

// stepOutsideTurn handles a record which says that a message was queued, withdrawn or blocked.
func (q *Queue) stepOutsideTurn(r transcript.Record) []Event {
	var events []Event
	for _, m := range q.match(r) {
		if m.GivenUp {
			continue
		}
		switch r.Kind {
		case transcript.KindEnqueued:
			m.Accepted = true
			events = append(events, Event{Kind: Accepted, Message: m.ID})
		case transcript.KindWithdrawn:
			m.GivenUp = true
			events = append(events, Event{Kind: Withdrawn, Message: m.ID})
		default:
			m.GivenUp = true
			events = append(events, Event{Kind: Blocked, Message: m.ID, Reason: r.Reason})
		}
	}
	return events
}
