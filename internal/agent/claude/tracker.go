package claude

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

const (
	// drainTime allows for Claude naming its next session before the last one's lines are on disk.
	drainTime = 300 * time.Millisecond
	// longestRoundGap is the longest time between two rounds of a daemon that is up.
	longestRoundGap = 4 * time.Second
)

// tracker gathers the evidence of which session Claude writes to. Package rotation judges it.
type tracker struct {
	saved  *checkpoint
	reader *reader

	lastSearch time.Time
	// move is a switch to another session that has not been made yet, or nil.
	move *move
}

type move struct {
	decision rotation.Decision
	noticed  time.Time
	// reported says that the move has been reported as MovedTo.
	reported bool
	// refused says that the conversation did not answer that report with a Follow.
	refused bool
}

func (t *tracker) isLeaving() bool { return t.move != nil }

func (t *tracker) wasRefused() bool { return t.move != nil && t.move.refused }

func (t *tracker) isAboutToFollow() bool { return t.isLeaving() && !t.wasRefused() }

// observe reports a move once the old file has been drained. cleared is the session of the last /clear hook.
// With a turn open, the wait starts anew at lastStall: a Claude that has stalled may have yet to write the turn's end.
func (t *tracker) observe(r *round, cleared transcript.SessionID, lastStall time.Time) {
	// A move that was not followed is checked again, since Claude may have gone elsewhere by now.
	if t.move == nil || t.move.reported {
		t.decide(r, cleared)
	}
	if t.move == nil {
		return
	}
	drained := t.move.noticed.Add(drainTime)
	if t.reader.queue.Open() != nil {
		drained = later(later(t.reader.grewAt, t.move.noticed), lastStall).Add(quietWithAnswer)
	}
	if !r.exited && r.now.Before(drained) {
		r.wakeAt(drained)
		return
	}
	t.move.refused = t.move.reported
	t.move.reported = true
	r.report.MovedTo = agent.SessionID(t.move.decision.To)
}

func (t *tracker) decide(r *round, cleared transcript.SessionID) {
	current := t.saved.Cursor.Session
	evidence := rotation.Evidence{Now: r.now, Current: current, Written: t.reader.file.Modified, Named: r.status.Session, Hooked: cleared}
	missing := t.promptsToSearchFor(r)
	vanished := t.tasksToSearchFor(r)
	hasLostPidFile := evidence.Named == "" && t.saved.Ready && !r.exited
	var found chat.InputKey
	switch {
	case len(missing) > 0, len(vanished) > 0:
		evidence.Claimed = t.saved.Terminal.OtherSessions()
		found, evidence.Files = t.searchForPrompts(missing, evidence.Claimed)
		evidence.Files = append(evidence.Files, t.searchForTasks(vanished)...)
	case hasLostPidFile:
		evidence.Claimed = t.saved.Terminal.OtherSessions()
		evidence.Files = t.trustedFiles()
	}

	decision := rotation.Decide(t.saved.Trust, evidence)
	if decision.Action == rotation.Switch {
		if t.move == nil || t.move.decision.To != decision.To {
			t.move = &move{noticed: r.now}
		}
		t.move.decision = decision
		return
	}
	t.move = nil
	t.saved.Trust = decision.Trust
	if evidence.Named == current {
		t.saved.Cursor.Confirmed = r.now
	}
	if decision.Action == rotation.Abstain {
		t.reader.emit(agent.Event{Kind: agent.InputUntraceable, Input: found})
	}
}

// follow leaves the drained file for the session that was reported. It returns the rule that proved the move.
func (t *tracker) follow(effect agent.Follow) (rule rotation.Rule, moved bool) {
	if t.move == nil || agent.SessionID(t.move.decision.To) != effect.Session {
		return "", false
	}
	decision, noticed, old := t.move.decision, t.move.noticed, t.saved.Cursor
	t.move = nil
	t.reader.endTurn()

	file, _ := follow.Find(t.saved.Terminal.ConfigDir, decision.To) // if it is yet to be made, it has no history
	born, _ := follow.FirstTime(file.Path, 0)                       // if it cannot be read, it counts as old
	times := rotation.Times{Now: time.Now(), Confirmed: old.Confirmed, Written: t.reader.file.Modified, LastRead: old.LastRead, FirstStamp: born}
	if hasJustResumed(born, old.Confirmed, noticed) {
		times.Confirmed = noticed
	}
	history := rotation.Boundary(decision.Rule, times)
	offset, _ := follow.Since(file.Path, earliestTyped(t.reader.queue.Waiting(), history)) // it only saves reading the history

	t.saved.Trust = decision.Trust
	t.reader.moveTo(cursor{
		Session:     decision.To,
		Path:        file.Path,
		Offset:      offset,
		History:     history,
		TheirsUntil: effect.TheirsUntil,
		LastRead:    old.LastRead,
		Confirmed:   noticed,
	})
	return decision.Rule, true
}

// hasJustResumed reports whether Claude has only just switched to a session that existed before. born is the first
// time stamp in that session, confirmed is when the pid file last named the old one, and noticed is when the
// switch was seen. A new session's file appears a little before the pid file names it, which statusLag allows for.
func hasJustResumed(born, confirmed, noticed time.Time) bool {
	wasWatching := noticed.Sub(confirmed) < longestRoundGap
	return wasWatching && born.Before(confirmed.Add(-statusLag))
}
