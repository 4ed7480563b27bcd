package notice

import (
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

const (
	maxTodos = 20
	// maxListed is how many tasks or timers a card names.
	maxListed = 20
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
	case work.Words.Growing != "": // the words themselves show that it is at work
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
