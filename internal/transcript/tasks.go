package transcript

import (
	"cmp"
	"slices"
)

// TaskID names a background task. That of a subagent is the agent_id of its hooks and of its file under subagents/.
type TaskID string

// TaskKind says what does a task.
type TaskKind string

// The kinds of task.
const (
	TaskSubagent TaskKind = "subagent"
	TaskShell    TaskKind = "shell"
)

// Task is work that runs in the background. Its field tags are part of the state format.
type Task struct {
	ID   TaskID   `json:"id"`
	Kind TaskKind `json:"kind"`
	// Name is the model's description of it, or else its command, or else its id.
	Name string `json:"name"`
}

// maxTaskName bounds a name, in bytes. A command may be a whole script.
const maxTaskName = 200

// Tasks follows the background work of one Claude process through its main transcript. The zero value has none.
//
// Only Running needs saving. After a restart, feed it the records from the start of the open
// turn: those that it has already seen lead to the same tasks again.
//
// Two ends leave no record: the process exits, or a person stops a shell at the terminal of Claude Code 2.1.123.
// Drop all tasks when the process is gone or says that it is idle.
// A subagent in the foreground is no task: it is a tool call of its turn, and its id is written only when it ends.
type Tasks struct {
	// Running is oldest first.
	Running []Task `json:"running,omitempty"`
	// calls are the tool calls that await their result, which may start a task without naming it.
	calls []ToolCall
}

// After returns the tasks as they are after the next record. It does not modify t.
func (t Tasks) After(r Record) Tasks {
	if r.tasks != nil {
		t.Running = t.changedBy(*r.tasks, r.Results)
	}
	t.calls = OpenCallsAfter(t.calls, r)
	return t
}

// changedBy returns what runs after a change, which came with these results, if any.
func (t Tasks) changedBy(change taskChange, results []ToolResult) []Task {
	running := without(t.Running, change.ends)
	task := change.started
	isKnown := slices.ContainsFunc(running, func(known Task) bool { return known.ID == task.ID })
	if task.ID == "" || isKnown {
		return running
	}
	name := cmp.Or(task.Name, t.subjectOfCall(results), string(task.ID))
	return append(running, Task{ID: task.ID, Kind: task.Kind, Name: clip(name, maxTaskName)})
}

// subjectOfCall says what the call that has these results was for, or returns "".
func (t Tasks) subjectOfCall(results []ToolResult) string {
	i := slices.IndexFunc(t.calls, func(call ToolCall) bool { return hasResultOf(results, call) })
	if i < 0 {
		return ""
	}
	var input struct {
		Description string `json:"description"`
		Command     string `json:"command"`
		Skill       string `json:"skill"`
		Summary     string `json:"summary"`
	}
	decodeInput(t.calls[i], &input) // an input of another shape names nothing
	return cmp.Or(input.Description, input.Command, input.Skill, input.Summary)
}

// without returns a new list of the items that are not to be dropped. It is nil if there are none.
func without[T any](items []T, drop func(T) bool) (kept []T) {
	for _, item := range items {
		if !drop(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
