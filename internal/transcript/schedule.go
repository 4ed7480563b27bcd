package transcript

import (
	"time"

	fastjson "github.com/goccy/go-json"
)

// Schedule hides the turns of scheduled tasks that another session made. Claude Code keeps a durable
// task in the working directory, and any Claude there may run it.
//
// A task is our own only if the records show it being made. So Schedule takes a file's records from
// the start, after those of the process's earlier sessions. The zero value knows no task.
type Schedule struct {
	firings Firings
	// ownIDs and ownPrompts are those of the tasks that were seen being made.
	ownIDs, ownPrompts set[string]
	// foreignWork is the background work that hidden turns have started. Its reports are hidden too.
	foreignWork set[TaskID]

	turn turnOwner
	// replied says that the model has written something for the last prompt, and lastReply when it last did.
	replied   bool
	lastReply time.Time
	// foreignTurnFailed says that the last turn was hidden, and ended in an error.
	foreignTurnFailed bool
}

// turnOwner says whom the running turn works for.
type turnOwner uint8

const (
	nobodyKnown turnOwner = iota // there is no turn, or Claude goes on by itself
	person                       // a person has asked, and gets the answer whatever else joins the turn
	anotherSession
)

type set[T comparable] map[T]bool

func (s *set[T]) add(item T) {
	var none T
	if item == none {
		return
	}
	if *s == nil {
		*s = set[T]{}
	}
	(*s)[item] = true
}

// Sift takes the next record, and returns it unless it belongs to another
// session's task. Of such a record it returns only the place in the file and in the parent graph.
func (s *Schedule) Sift(r Record) Record {
	r = s.firings.Mark(r)
	// Tasks fire only while Claude is idle, so a person's prompt that has had no reply was cancelled.
	if r.isFiring() && s.turn == person && !s.replied {
		s.turn = nobodyKnown
	}
	isForeignPrompt := s.isForeignPrompt(r)
	if r.IsPrompt() || r.scheduledTask() != nil {
		s.notePrompt(r, isForeignPrompt)
	}
	isInForeignTurn := s.turn == anotherSession && r.isPartOfTurn()
	isHidden := isForeignPrompt || isInForeignTurn
	switch r.Kind {
	case KindReply:
		s.replied = true
		s.lastReply = r.Time
	case KindError:
		s.foreignTurnFailed = s.turn == anotherSession
		s.turn = nobodyKnown
	case KindTurnEnd, KindInterrupt:
		s.turn = nobodyKnown
	default:
	}

	if !isHidden {
		s.noteOwnTasks(r)
		return r
	}
	if r.tasks != nil {
		s.foreignWork.add(r.tasks.started.ID)
	}
	return r.emptied()
}

// IsHidingTurn reports whether the running turn is that of another session's task.
func (s *Schedule) IsHidingTurn() bool { return s.turn == anotherSession }

// notePrompt works out whom the turn works for that a prompt starts or joins.
func (s *Schedule) notePrompt(r Record, isForeign bool) {
	if s.replied && r.Kind != KindAbsorbed { // the last turn is over, even if it had no closing record
		s.turn = nobodyKnown
	}
	if r.Origin == OriginHuman {
		s.turn = person
	} else if isForeign && s.turn != person {
		s.turn = anotherSession
	}
	s.replied = r.IsLateFor(s.lastReply)
	s.foreignTurnFailed = false
}

// isPartOfTurn reports whether r tells what a turn was asked, did or said.
func (r Record) isPartOfTurn() bool {
	if r.Kind == KindCommand {
		return false
	}
	return r.Kind == KindReply || r.role() != ""
}

func (s *Schedule) isForeignPrompt(r Record) bool {
	if task := r.scheduledTask(); task != nil {
		return !s.ownIDs[task.ID] && !s.ownPrompts[Normalise(task.Prompt)]
	}
	if r.Origin == OriginTask {
		return s.foreignWork[TaskID(element(r.Text, "task-id"))]
	}
	return r.Origin == OriginAuto && s.foreignTurnFailed // it goes on with that turn, as after a usage limit
}

func (s *Schedule) noteOwnTasks(r Record) {
	if r.schedule != nil {
		for _, task := range r.schedule.made {
			s.noteOwn(task)
		}
	}
	for _, call := range r.Calls {
		if call.Name == "ScheduleWakeup" {
			s.ownIDs.add(wakeupID)
		}
		if call.Name == "CronCreate" || call.Name == "ScheduleWakeup" {
			var task scheduledTask
			_ = fastjson.Unmarshal(call.Input, &task) // Claude Code refuses an input of another shape
			s.noteOwn(scheduledTask{Prompt: task.Prompt})
		}
	}
}

func (s *Schedule) noteOwn(task scheduledTask) {
	s.ownIDs.add(task.ID)
	s.ownPrompts.add(Normalise(task.Prompt))
}
