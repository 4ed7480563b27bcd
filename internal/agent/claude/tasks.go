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

// vanishedTasks returns the tasks that have ended with no record of that in our file.
// Claude says that it is idle only when no task is left.
func (rd *reader) vanishedTasks(r *round) []transcript.Task {
	hasLongBeenIdle := r.status.State == terminal.Idle && r.now.Sub(later(rd.grewAt, r.statusSeenAt)) >= quietWithAnswer
	if !hasLongBeenIdle {
		return nil
	}
	return rd.tasks.Running
}

// observeTasks reports the work that runs in the background.
// While we are about to follow Claude to another file, the end of a task may yet be read there.
func (rd *reader) observeTasks(r *round, isAboutToFollow bool) {
	haveVanished := len(rd.vanishedTasks(r)) > 0 && !isAboutToFollow
	if r.exited && len(rd.tasks.Running) > 0 {
		rd.lostWork = true
	}
	if r.exited || haveVanished {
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
