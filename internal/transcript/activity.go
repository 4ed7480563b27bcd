package transcript

import (
	"cmp"
	"regexp"
	"slices"
)

// Activity is what a running turn is doing, for those who watch it.
type Activity struct {
	// Calls counts the turn's tool calls.
	Calls int
	// Tool is the latest call's tool, and Subject what it works on.
	Tool, Subject string
	Todos         []Todo

	creating []string // TaskCreate calls that await their result
}

// TodoStatus is how far a todo has come.
type TodoStatus string

// The states of a todo beyond pending.
const (
	TodoActive  TodoStatus = "in_progress"
	TodoDone    TodoStatus = "completed"
	todoDeleted TodoStatus = "deleted"
)

// Todo is one line of Claude's task list.
type Todo struct {
	Text   string     `json:"content"`
	Status TodoStatus `json:"status"`
	number string     // by which TaskUpdate refers to it
}

var taskCreated = regexp.MustCompile(`^Task #(\d+) created successfully: (.*)`)

// Note takes in one record of the turn. Claude Code keeps its list with TodoWrite
// or with TaskCreate and TaskUpdate, depending on version and settings.
func (a *Activity) Note(r Record) {
	for _, call := range r.Calls {
		a.noteCall(call)
	}
	for _, result := range r.Results {
		if !slices.Contains(a.creating, result.Call) {
			continue
		}
		if match := taskCreated.FindStringSubmatch(result.Text()); match != nil {
			a.Todos = append(a.Todos, Todo{number: match[1], Text: match[2]})
		}
	}
}

func (a *Activity) noteCall(call ToolCall) {
	var in struct {
		Description string     `json:"description"`
		Command     string     `json:"command"`
		Path        string     `json:"file_path"`
		Pattern     string     `json:"pattern"`
		URL         string     `json:"url"`
		Todos       []Todo     `json:"todos"`
		Task        string     `json:"taskId"`
		Status      TodoStatus `json:"status"`
	}
	decodeInput(call, &in) // for a tool whose input has another shape, the name is enough
	a.Calls++
	a.Tool = call.Name
	a.Subject = cmp.Or(in.Description, in.Command, in.Path, in.Pattern, in.URL)
	switch call.Name {
	case "TodoWrite":
		a.Todos = in.Todos
	case "TaskCreate":
		a.creating = append(a.creating, call.ID)
	case "TaskUpdate":
		if i := slices.IndexFunc(a.Todos, func(t Todo) bool { return t.number == in.Task }); i >= 0 {
			a.Todos[i].Status = cmp.Or(in.Status, a.Todos[i].Status)
		}
		a.Todos = slices.DeleteFunc(a.Todos, func(t Todo) bool { return t.Status == todoDeleted })
	}
}
