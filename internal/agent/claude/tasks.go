package claude

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/transcript"
)

var taskKinds = map[transcript.TaskKind]agent.TaskKind{
	transcript.TaskSubagent: agent.Subagent,
	transcript.TaskShell:    agent.Shell,
}

// observeTasks reports the work that runs in the background.
func (rd *reader) observeTasks(r *round) {
	// A task can end without a record. But Claude says that it is idle only when no task is left.
	hasLongBeenIdle := r.status.State == terminal.Idle && r.now.Sub(later(rd.grewAt, r.statusSeenAt)) >= quietWithAnswer
	if r.exited && len(rd.tasks.Running) > 0 {
		rd.lostWork = true
	}
	if r.exited || hasLongBeenIdle {
		rd.tasks = transcript.Tasks{}
	}
	rd.saved.Tasks = rd.tasks.Running
	for _, task := range rd.tasks.Running {
		r.report.Tasks = append(r.report.Tasks, agent.Task{Kind: taskKinds[task.Kind], Name: task.Name})
	}
	// Claude says that it is busy while a subagent works.
	if r.status.State == terminal.Busy && len(rd.tasks.Running) > 0 && rd.queue.Open() == nil {
		r.report.Activity = agent.Background
	}
}
