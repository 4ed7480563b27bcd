package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

// Discover implements agent.Agent. A target names a tmux pane, window or session.
func (a *Agent) Discover(ctx context.Context, target string) []agent.Candidate {
	var candidates []agent.Candidate
	for _, found := range terminal.Discover(ctx) {
		if target == "" || found.Listing.Matches(target) {
			candidates = append(candidates, describeCandidate(found))
		}
	}
	return candidates
}

func describeCandidate(found terminal.Found) agent.Candidate {
	var began time.Time
	if file, exists := follow.Find(found.ConfigDir, found.Status.Session); exists {
		began, _ = follow.FirstTime(file.Path, 0) // the age is only a help in choosing
	}
	pick, _ := json.Marshal(found.Terminal) // it holds only strings and numbers
	return agent.Candidate{
		Pick:      chat.Pick(pick),
		Process:   found.ID(),
		Session:   agent.SessionID(found.Status.Session),
		Address:   found.Listing.Address(),
		Title:     found.Title(),
		Directory: found.Status.Dir,
		Activity:  activities[found.Status.State],
		Began:     cmp.Or(began, found.Status.Changed),
		Changed:   found.Status.Changed,
	}
}

// Adopt implements agent.Agent. It reads only the end of the transcript.
func (a *Agent) Adopt(_ context.Context, pick chat.Pick) (agent.Adoption, error) {
	var pane terminal.Terminal
	if err := json.Unmarshal([]byte(pick), &pane); err != nil {
		return agent.Adoption{}, fmt.Errorf("read the chosen pane: %w", err)
	}
	status, err := pane.Status()
	if err != nil {
		return agent.Adoption{}, fmt.Errorf("read Claude's status: %w", err)
	}
	saved := checkpoint{Adopted: true, Terminal: pane, Ready: true, Trust: rotation.Start(status.Session)}
	last, err := joinSession(&saved, status)
	if err != nil {
		return agent.Adoption{}, err
	}
	maskFor(pane.Instance, status.Dir, nil).HideInTurn(last)
	return agent.Adoption{Checkpoint: saved.encode(), Session: agent.SessionID(status.Session), LastTurn: last}, nil
}

// joinSession returns a session's last answered turn. It sets the cursor behind
// that turn, at the open one if there is one, and notes the tasks that the last turns have started.
func joinSession(saved *checkpoint, status terminal.Status) (last *agent.Turn, err error) {
	place := &saved.Cursor
	*place = cursor{Session: status.Session, Confirmed: time.Now()}
	file, exists := follow.Find(saved.Terminal.ConfigDir, status.Session)
	if !exists {
		return nil, nil
	}
	from, err := follow.LastTurns(file.Path)
	if err != nil {
		return nil, err
	}

	var queue turnqueue.Queue
	queue.MoveTo(from, time.Time{})
	keepLastAnswer := func(events []turnqueue.Event) {
		for _, event := range events {
			if event.Kind == turnqueue.Ended && event.Turn.Outcome == chat.Answered {
				last = describeTurn(event.Turn)
			}
		}
	}
	var schedule transcript.Schedule
	var tasks transcript.Tasks
	_, err = follow.Read(file.Path, from, func(record transcript.Record) bool {
		record = schedule.Sift(record)
		tasks = tasks.After(record)
		keepLastAnswer(queue.Step(record))
		place.LastRead = later(place.LastRead, record.Time)
		return true
	})
	isQuiet := time.Since(later(status.Changed, file.Modified)) > quietWithAnswer
	if status.State.AtRest() && isQuiet {
		keepLastAnswer(queue.End())
	}
	place.Path = file.Path
	place.Offset = queue.Cursor()
	saved.Tasks = tasks.Running
	return last, err
}
