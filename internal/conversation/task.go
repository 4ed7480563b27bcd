package conversation

import (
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
