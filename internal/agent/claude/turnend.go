package claude

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/turnqueue"
)

// This file reports the end of a turn, also of one for which Claude writes no closing record.

// A turn with no closing record ends once Claude is at rest and the file has been quiet for a while.
// Claude says "idle" before its answer is on disk, so a turn without an answer gets longer.
const (
	quietWithAnswer    = time.Second
	quietWithoutAnswer = 3 * time.Second
)

func (rd *reader) finishTurn(turn *turnqueue.Turn) {
	ended := describeTurn(turn)
	rd.emit(agent.Event{Kind: agent.TurnEnded, Turn: ended})

	if turn.Origin == transcript.OriginHuman {
		rd.saved.Leftover = "" // all that the box held was submitted
	}
	// After an Esc that comes before the model's first word, Claude puts the prompt back into the box.
	for _, key := range ended.Inputs {
		if input := rd.input(key); input != nil && turn.Outcome == chat.Interrupted && !turn.Replied {
			rd.saved.noteLeftover(input.Wording)
		}
	}
}

// endTurn ends the open turn, if there is one, for which no closing record will come.
func (rd *reader) endTurn() { rd.translate(rd.queue.End()) }

// endSilentTurn ends a turn that Claude has stopped working on without a closing record.
// The time up to lastStall is not quiet: Claude says "idle" before it writes its answer, and may stall in between.
func (rd *reader) endSilentTurn(r *round, lastEscape, lastStall time.Time) {
	turn := rd.queue.Open()
	if turn == nil {
		return
	}
	// While a subagent works, Claude stays busy after an Esc.
	wasStoppedBesideTasks := lastEscape.After(turn.Started) && !turn.Replied && len(rd.tasks.Running) > 0
	switch {
	case r.exited && turn.HasAnswer():
		rd.endTurn()
	case r.exited:
		rd.queue.End() // it is not reported: its inputs are lost with the process
		rd.lostWork = true
	case r.status.State.AtRest(), wasStoppedBesideTasks:
		quiet := quietWithoutAnswer
		if turn.HasAnswer() || lastEscape.After(turn.Started) {
			quiet = quietWithAnswer
		}
		deadline := later(later(rd.grewAt, r.statusSeenAt), later(lastEscape, lastStall)).Add(quiet)
		r.wakeAt(deadline)
		if !r.now.Before(deadline) {
			rd.endTurn()
		}
	}
}
