package claude

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

const (
	// drainTime allows for Claude naming its next session before the last one's lines are on disk.
	drainTime = 300 * time.Millisecond
	// A prompt that does not show in our file is searched for in others, at first soon and then ever less often.
	firstSearch        = 700 * time.Millisecond
	longestSearchPause = 10 * time.Second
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

// observe reports a move once the old file has been drained. cleared is the session of the last /clear hook.
func (t *tracker) observe(r *round, cleared transcript.SessionID) {
	// A move that was not followed is checked again, since Claude may have gone elsewhere by now.
	if t.move == nil || t.move.reported {
		t.decide(r, cleared)
	}
	if t.move == nil {
		return
	}
	drained := t.move.noticed.Add(drainTime)
	if t.reader.queue.Open() != nil {
		drained = later(t.reader.grewAt, t.move.noticed).Add(quietWithAnswer)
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
	hasLostPidFile := evidence.Named == "" && t.saved.Ready && !r.exited
	switch {
	case len(missing) > 0:
		evidence.Claimed = t.saved.Terminal.OtherSessions()
		evidence.Files = t.searchFor(missing, evidence.Claimed)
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
		t.reader.emit(agent.Event{Kind: agent.InputUntraceable, Input: missing[0].ID})
	}
}

// promptsToSearchFor returns the prompts that may have been submitted and do not show in our file, or none if it is
// too soon for a search. A paste that was never entered counts too once it has vanished from the box and was
// probed for: a person may have submitted it, and then it must not be typed again.
func (t *tracker) promptsToSearchFor(r *round) []turnqueue.Expected {
	missing := slices.DeleteFunc(t.reader.queue.Waiting(), func(prompt turnqueue.Expected) bool {
		input := t.reader.input(prompt.ID)
		if input == nil {
			return true
		}
		awaitsEnter := input.Progress == agent.Staged && !t.saved.Probed
		waitsBehindTurn := prompt.Accepted && t.reader.queue.Open() != nil
		hasNoTag := prompt.Tag == "" // it is a skill, and another Claude may have run the same one
		return awaitsEnter || waitsBehindTurn || hasNoTag
	})
	if len(missing) == 0 {
		return nil
	}
	due := t.nextSearch(missing, r.status)
	if !r.exited && r.now.Before(due) {
		r.wakeAt(due)
		return nil
	}
	t.lastSearch = r.now
	return missing
}

// nextSearch is when the missing prompts are next searched for. A change of Claude's status cuts a long pause short,
// since a prompt that has waited may be running now, and may soon ask for something.
func (t *tracker) nextSearch(missing []turnqueue.Expected, status terminal.Status) time.Time {
	afterTyping := missing[0].TypedAt.Add(firstSearch)
	if t.lastSearch.Before(afterTyping) {
		return afterTyping
	}
	waited := t.lastSearch.Sub(missing[len(missing)-1].TypedAt)
	afterPause := t.lastSearch.Add(min(max(waited, firstSearch), longestSearchPause))
	afterChange := status.Changed.Add(firstSearch)
	if t.lastSearch.Before(afterChange) && afterChange.Before(afterPause) {
		return afterChange
	}
	return afterPause
}

func (t *tracker) trustedFiles() []rotation.File {
	var files []rotation.File
	for _, session := range t.saved.Trust.Sessions {
		if file, found := follow.Find(t.saved.Terminal.ConfigDir, session); found {
			files = append(files, rotation.File{Session: session, Written: file.Modified})
		}
	}
	return files
}

// searchFor looks for prompts in the other transcripts that were written to since they were typed.
func (t *tracker) searchFor(prompts []turnqueue.Expected, claimed []transcript.SessionID) []rotation.File {
	since := earliestTyped(prompts, prompts[0].TypedAt)
	var files []rotation.File
	for _, changed := range follow.Changed(t.saved.Terminal.ConfigDir, since) {
		if changed.Session == t.saved.Cursor.Session || slices.Contains(claimed, changed.Session) {
			continue
		}
		file := rotation.File{Session: changed.Session, Written: changed.Modified}
		records, _ := follow.Inputs(changed.Path, since) // a file that cannot be read is no evidence
		for _, record := range records {
			for _, prompt := range prompts {
				// Where an accepted prompt was queued is known already, and need not be where it runs.
				isEvidence := record.IsPrompt() || !prompt.Accepted
				if isEvidence && prompt.Opens(record.Text) {
					file.Tagged = true
					file.Exact = file.Exact || prompt.Is(record.Text)
				}
			}
		}
		files = append(files, file)
	}
	return files
}

// earliestTyped is when the first of the prompts was typed, or latest if that is earlier.
func earliestTyped(prompts []turnqueue.Expected, latest time.Time) time.Time {
	for _, prompt := range prompts {
		if prompt.TypedAt.Before(latest) {
			latest = prompt.TypedAt
		}
	}
	return latest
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
