package agent

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// TurnID names a turn. It is the same each time that the turn is reported.
type TurnID string

// Turn is one run of the model, from a prompt to its answer.
type Turn struct {
	ID             TurnID
	Started, Ended time.Time
	Origin         Origin
	// Inputs are the conversation's inputs that it serves, in order.
	Inputs []chat.InputKey
	// OtherPrompts are those that a person typed at the terminal.
	OtherPrompts []string
	// Replied says that the model was heard from.
	Replied bool
	Work    Work

	// Outcome is empty while the turn is open.
	Outcome chat.Outcome
	// Text is the answer, or the error in the provider's words.
	Text string
	// Passages are what else the model has written, oldest first.
	Passages []Passage
	// Usage is zero until the model is heard from.
	Usage   Usage
	Failure Failure
	// Limit is set if the turn ran into a usage limit.
	Limit *Limit
}

// Passage is a text that the model wrote before its answer.
type Passage struct {
	Text string
	// Rejected says that it was meant as the answer, and that a check of the agent's refused it.
	Rejected bool
}

// Usage says which model answered last, and how many tokens its context then held.
type Usage struct {
	Model  string
	Tokens int
}

// Origin says who started a turn.
type Origin string

// The origins.
const (
	ByPerson Origin = "person"
	ByTask   Origin = "task"   // background work reported back
	ByItself Origin = "itself" // as after a usage limit
)

// Work is what a turn has done so far.
type Work struct {
	// Steps counts its tool calls, and Step describes the latest.
	Steps int
	Step  string
	Todos []Todo
	Words Words
}

// Words are the latest that the model has written. They are only for show, and may never reach an answer.
type Words struct {
	Text string
	// Growing is an id of the text while more is being added to it. It is empty once the text is complete.
	Growing string
}

// Todo is one line of the agent's task list.
type Todo struct {
	Text  string
	State TodoState
}

// TodoState is how far a todo has come.
type TodoState uint8

// The states of a todo.
const (
	TodoPending TodoState = iota
	TodoActive
	TodoDone
)

// Failure describes the error that ended a turn.
type Failure struct {
	Code   string
	Remedy Remedy
}

// Remedy is what may help after a failure.
type Remedy uint8

// The remedies.
const (
	RemedyUnknown Remedy = iota
	RemedyRetry
	RemedySignIn
)

// Limit is a usage limit.
type Limit struct {
	Kind LimitKind
	// ResetsAt is zero if the provider does not say.
	ResetsAt time.Time
}

// LimitKind says which allowance ran out.
type LimitKind string

// The kinds of limit.
const (
	LimitSession LimitKind = "session"
	LimitWeekly  LimitKind = "weekly"
	LimitSpend   LimitKind = "spend"
	LimitOther   LimitKind = "other"
)
