package agent

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Query tells a driver what the conversation has given to the agent, and which
// of the costlier facts it wants to know.
type Query struct {
	// Given are the inputs from Staged on that have not been answered.
	Given []Input
	// Next is the input whose turn it is, if it may go now.
	Next *Input

	// SkipDialogs says that nobody in the chat waits for the agent, so that
	// questions of the kind Dialog need not be looked for.
	SkipDialogs bool
	// Terminal and Watchers ask for those fields of the report.
	Terminal, Watchers bool
}

// Report is how things stand with one conversation's agent.
type Report struct {
	// Events are what has happened since the last report, in order.
	Events []Event
	// Checkpoint is the place to go on from once those events are committed. It changes only when it has to be stored.
	Checkpoint Checkpoint

	Process Process
	Session SessionID
	// MovedTo is a session that the agent has gone to. The driver reads nothing
	// of it, and takes no input, until it is told to Follow.
	MovedTo SessionID

	Activity Activity
	// Mode is the permission mode as it was last seen. It is up to date if the query asked for the terminal.
	Mode chat.Mode
	// QuietSince is the time since which the agent is known to have had nothing to do, or zero.
	QuietSince time.Time
	// Settling says that the agent has yet to react to an input or an interrupt, or cannot be reached.
	// An Interrupt or a SetMode now would miss, or would mean something else.
	Settling bool
	// Turn is the open turn, or nil.
	Turn *Turn
	// Tasks are what runs in the background, oldest first. They can outlive their turn.
	Tasks []Task
	// Timers are oldest first. A process that has exited has those that it ended with.
	Timers []Timer

	// Questions are all that are open, unless QuestionsUnknown says that this cannot be told just now.
	// An agent that waits for something which it cannot describe is Asking, with no question.
	Questions        []Question
	QuestionsUnknown bool
	// Delivery is about a submitted input that needs attention, or else about Query.Next.
	// It is nil if the driver has not looked yet.
	Delivery *Delivery

	Terminal Terminal
	// Unwatched says that it is certain that no person has the agent in their terminal.
	Unwatched bool

	// Wake is when to observe again at the latest, or zero.
	Wake time.Time
}

// Process describes the agent's process.
type Process struct {
	State ProcessState
	ID    ProcessID
	// Directory is where it works, if that is known.
	Directory string
	// PID, Socket and Pane tell a person how to attach to it in tmux.
	PID          int
	Socket, Pane string

	// The rest are for a process that has exited.
	// ShutDown says that it was ended from outside together with its terminal, as by a reboot.
	ShutDown bool
	// LeftWork says that a turn or a task ended with it.
	LeftWork bool
	// SessionInUse says that it could not start, since another process has its session.
	SessionInUse bool
}

// ProcessState is how far a process has come.
type ProcessState uint8

// The states of a process.
const (
	NoProcess ProcessState = iota
	Starting               // it takes no input yet, but may ask questions
	Running
	Exited // all that it did has been reported; it stays Exited until Release
)

// Activity is what a running agent is doing. It is empty if the agent does not say.
type Activity string

// The activities.
const (
	Idle       Activity = "idle"
	Background Activity = "background" // no turn runs, but a task does
	Working    Activity = "working"
	Asking     Activity = "asking"
)

// AtRest reports whether no turn is running.
func (a Activity) AtRest() bool { return a == Idle || a == Background }

// Task is work that the agent has started in the background.
type Task struct {
	Kind TaskKind
	// Name is the agent's own description of it.
	Name string
}

// TaskKind says what does a task.
type TaskKind string

// The kinds of task.
const (
	Subagent TaskKind = "subagent"
	Shell    TaskKind = "shell"
)
