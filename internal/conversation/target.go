package conversation

import (
	"cmp"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// Task is background work of the agent's, with the place of the turn that started it.
type Task struct {
	Task agent.Task
	To   chat.Target
	// Seen is when it was first reported.
	Seen time.Time
}

func hasSubagents(s *step) bool {
	return slices.ContainsFunc(s.seen.Agent.Tasks, func(t agent.Task) bool { return t.Kind == agent.Subagent })
}

// dropEndedTasks forgets the tasks that no longer run, and returns those that are new.
func dropEndedTasks(s *step) (started []agent.Task) {
	if s.process().exists() {
		started = slices.Clone(s.seen.Agent.Tasks)
	}
	var running []Task
	for _, known := range s.state.Tasks {
		if i := slices.Index(started, known.Task); i >= 0 {
			started = slices.Delete(started, i, i+1)
			running = append(running, known)
			continue
		}
		s.record().EndedTaskTo = known.To
		s.record().Active = s.now
	}
	s.state.Tasks = running
	return started
}

// addTasks is for tasks that the latest turn has started.
func addTasks(s *step, started []agent.Task) {
	for _, task := range started {
		s.state.Tasks = append(s.state.Tasks, Task{Task: task, To: s.record().LatestTarget(), Seen: s.now})
	}
}

// LatestTarget is where the open turn replies, or else where the last one did.
func (r Record) LatestTarget() chat.Target { return cmp.Or(r.TurnTo, r.Home) }

// targetOf is where a turn's replies go: to the last message that it serves, or to where the work began that it goes on with.
func targetOf(s *step, turn *agent.Turn) chat.Target {
	for _, key := range slices.Backward(turn.Inputs) {
		if input := s.inputs().find(key); input != nil {
			return input.Content.To
		}
	}
	record := s.record()
	switch turn.Origin {
	case agent.ByTask:
		return cmp.Or(record.EndedTaskTo, record.LatestTarget())
	case agent.ByItself:
		return record.LatestTarget()
	default:
		return record.Home
	}
}

// currentTarget is where the person is who waits for the agent now.
func currentTarget(s *step) chat.Target {
	if turn := s.seen.Agent.Turn; turn != nil {
		return targetOf(s, turn)
	}
	if oldest := s.inputs().first(isOpenMessage); oldest != nil {
		return oldest.Content.To
	}
	return backgroundTarget(s)
}

// backgroundTarget is where the turn replied that started the newest task, or else the last turn.
func backgroundTarget(s *step) chat.Target {
	if tasks := s.state.Tasks; len(tasks) > 0 {
		return tasks[len(tasks)-1].To
	}
	return s.record().LatestTarget()
}

// questionTarget is where a question's card goes. A subagent's follows the turn that started it.
func questionTarget(s *step, question agent.Question) chat.Target {
	if question.Asker == "" {
		return currentTarget(s)
	}
	for _, task := range s.state.Tasks {
		if task.Task == (agent.Task{Kind: agent.Subagent, Name: question.Asker}) {
			return task.To
		}
	}
	if turn := s.seen.Agent.Turn; turn != nil {
		return targetOf(s, turn)
	}
	return backgroundTarget(s)
}
