package transcript

import (
	"slices"
	"strings"

	fastjson "github.com/goccy/go-json"
)

// taskChange is what one record says about background tasks.
type taskChange struct {
	// started has no Name if the record gives none.
	started          Task
	ended            []TaskID
	endsAllSubagents bool
}

func (c taskChange) ends(task Task) bool {
	endsItsKind := c.endsAllSubagents && task.Kind == TaskSubagent
	return endsItsKind || slices.Contains(c.ended, task.ID)
}

// toolReport holds the fields that botmux reads of Claude Code's own account of a tool's result.
// Unlike the result's text, it is not something that a command can print.
type toolReport struct {
	// Bash, whether it began in the background or was moved there.
	Shell TaskID `json:"backgroundTaskId"`
	// Monitor. The tools of the to-do list have a taskId too, but no timeout.
	Monitor        TaskID   `json:"taskId"`
	MonitorTimeout *float64 `json:"timeoutMs"`
	// Agent, and Skill for a forked skill. One that ran in the foreground has an id too.
	Agent       TaskID `json:"agentId"`
	Async       bool   `json:"isAsync"`
	Background  bool   `json:"background"`
	Description string `json:"description"`
	// SendMessage to a subagent that had finished.
	Resumed TaskID `json:"resumedAgentId"`
	// TaskStop, and KillShell of older versions.
	Stopped     TaskID `json:"task_id"`
	StoppedType string `json:"task_type"`
	Killed      TaskID `json:"shell_id"`
	timerReport
}

// taskChange is nil if the result neither starts nor ends a task.
func (r toolReport) taskChange() *taskChange {
	switch {
	case r.Shell != "":
		return &taskChange{started: Task{ID: r.Shell, Kind: TaskShell}}
	case r.Monitor != "" && r.MonitorTimeout != nil:
		return &taskChange{started: Task{ID: r.Monitor, Kind: TaskShell}}
	case r.Agent != "" && (r.Async || r.Background):
		return &taskChange{started: Task{ID: r.Agent, Kind: TaskSubagent, Name: r.Description}}
	case r.Resumed != "":
		return &taskChange{started: Task{ID: r.Resumed, Kind: TaskSubagent}}
	case r.Stopped != "" && r.StoppedType != "":
		return &taskChange{ended: []TaskID{r.Stopped}}
	case r.Killed != "":
		return &taskChange{ended: []TaskID{r.Killed}}
	}
	return nil
}

const taskNotification = "<task-notification>"

// notifiedEnd returns the end of the tasks that a notification is about, or nil if the text is none.
//
// Each notification is written when it is queued and again when the model gets it. Both count, since the
// first can be written before the task's start, and the second may wait for the next prompt.
func notifiedEnd(text string) *taskChange {
	if !strings.HasPrefix(text, taskNotification) {
		return nil
	}
	head, _, _ := strings.Cut(text, "<summary>") // from here on it holds the task's own words
	status := element(head, "status")
	if status == "" || status == "running" { // news from a task that goes on, such as a monitor's event
		return nil
	}
	var change taskChange
	for _, rest := range strings.Split(head, "<task-id>")[1:] {
		id, _, _ := strings.Cut(rest, "</task-id>")
		change.ended = append(change.ended, TaskID(id))
	}
	return &change
}

// forkedSkill returns the start of the subagent that a typed skill runs in, or nil if the command printed none.
func forkedSkill(printed string) *taskChange {
	var launch struct {
		Agent       TaskID `json:"agentId"`
		Description string `json:"description"`
	}
	_, rest, _ := strings.Cut(printed, "</local-command-stdout>")
	if err := fastjson.Unmarshal([]byte(element(rest, "forked-skill-launch")), &launch); err != nil {
		return nil
	}
	return &taskChange{started: Task{ID: launch.Agent, Kind: TaskSubagent, Name: launch.Description}}
}
