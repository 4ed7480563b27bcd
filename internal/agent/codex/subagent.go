package codex

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

// endLag is how soon a subagent's rollout is read again, if the server has told of its end first.
const endLag = 50 * time.Millisecond

// followTasks brings the saved tasks up to date. Codex starts no turn for a subagent that ends after its
// parent's turn has, so nobody would hear what that has found. Its own answer is reported in the place of one.
func (d *driver) followTasks(now time.Time, report *agent.Report) {
	connection := d.run.connection
	running := connection.tasks()
	for _, earlier := range d.saved.Tasks {
		if earlier.Rollout == "" || slices.Contains(running, earlier) {
			continue
		}
		ended, isOpen := lastTurnOf(earlier.Rollout)
		switch {
		case isOpen && connection.view.hasRollout(earlier.Rollout):
			running = append(running, earlier)
			wakeBy(report, now.Add(endLag))
		case !isOpen && ended != nil && d.run.reader.wasIdleAt(ended.Ended):
			d.addEvents(eventsOfSubagentEnd(ended)...)
		}
	}
	d.saved.Tasks = running
}

// lastTurnOf returns the last turn that has ended in a rollout, and whether another is open. It finds none in a file that cannot be read.
func lastTurnOf(path string) (last *rollout.Turn, isOpen bool) {
	var turns rollout.Turns
	_, _ = rollout.Read(path, 0, func(record rollout.Record) bool {
		if ended := turns.Step(record); ended != nil {
			last = ended
		}
		return true
	})
	return last, turns.Open() != nil
}

// eventsOfSubagentEnd is the event for a subagent's turn, unless that was stopped or had nothing to say.
func eventsOfSubagentEnd(ended *rollout.Turn) []agent.Event {
	if ended.Outcome == chat.Interrupted || ended.Outcome == chat.NoAnswer {
		return nil
	}
	turn := givenInputs{}.describe(ended)
	turn.Origin = agent.ByTask
	turn.OtherPrompts = nil
	turn.Replied = false // its model and its context are not the conversation's
	return []agent.Event{{Kind: agent.TurnEnded, Turn: turn}}
}
