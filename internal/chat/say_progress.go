package chat

// The progress card, and background work.
const (
	SayWorking      Say = "working"
	SayWorked       Say = "worked"
	SayStep         Say = "step"
	SayThinking     Say = "thinking"
	SayStop         Say = "stop"
	SayTasks        Say = "tasks"
	SayTaskSubagent Say = "task_subagent"
	SayTaskShell    Say = "task_shell"
	SayMoreTasks    Say = "more_tasks"
	SayTasksOver    Say = "tasks_over"
)
