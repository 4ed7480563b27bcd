package notice

import (
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

const (
	maxTodos = 20
	maxTasks = 20
	// maxWords is how many bytes of the model's latest words the card shows.
	maxWords = 3000
)

var todoMarks = map[agent.TodoState]string{
	agent.TodoPending: "○ ",
	agent.TodoActive:  "▸ ",
	agent.TodoDone:    "✓ ",
}

var taskNames = map[agent.TaskKind]chat.Say{
	agent.Subagent: chat.SayTaskSubagent,
	agent.Shell:    chat.SayTaskShell,
}

// Progress shows a running turn.
func Progress(work agent.Work, tasks []agent.Task, elapsed time.Duration) chat.Reply {
	reply := chat.Reply{}.AddMarkdown(lastLines(work.Words.Text, maxWords))
	switch {
	case work.Words.Growing != "":
	case work.Steps > 0:
		reply = reply.Add(chat.SayStep, chat.Number(work.Steps), shortLine(work.Step))
	default:
		reply = reply.Add(chat.SayThinking)
	}
	var lines []string
	for _, todo := range work.Todos[:min(len(work.Todos), maxTodos)] {
		lines = append(lines, todoMarks[todo.State]+chat.Clip(todo.Text, maxStep))
	}
	if len(lines) > 0 {
		reply = reply.Add(chat.SayVerbatim, chat.Text(strings.Join(lines, "\n")))
	}
	reply.Title = chat.SayWorking.With(chat.Span(elapsed))
	return AddTasks(reply, chat.SayTasks, tasks)
}

// ProgressOver replaces the progress of a turn that has ended.
func ProgressOver(elapsed time.Duration) chat.Reply {
	return chat.Notice(chat.SayWorked, chat.Span(elapsed))
}

// Background shows the tasks that run while no turn has a card.
func Background(tasks []agent.Task) chat.Reply { return AddTasks(chat.Reply{}, chat.SayTasks, tasks) }

// AddTasks returns the reply with a line for each task below a heading, if there is any.
func AddTasks(reply chat.Reply, heading chat.Say, tasks []agent.Task) chat.Reply {
	return addList(reply, heading, tasks, func(task agent.Task) chat.Phrase { return taskNames[task.Kind].With(shortLine(task.Name)) })
}

// addList has a line for each of the first items, and counts the rest.
func addList[Item any](reply chat.Reply, heading chat.Say, items []Item, line func(Item) chat.Phrase) chat.Reply {
	if len(items) == 0 {
		return reply
	}
	reply = reply.Add(heading)
	for _, item := range items[:min(len(items), maxTasks)] {
		reply = reply.AddPhrase(line(item))
	}
	if more := len(items) - maxTasks; more > 0 {
		reply = reply.Add(chat.SayMoreTasks, chat.Number(more))
	}
	return reply
}

func shortLine(text string) chat.Arg { return chat.Text(chat.OneLine(text, maxStep)) }
