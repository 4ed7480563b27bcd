// Package rollout reads a rollout: the JSONL file in which Codex records one thread. It turns each line
// into a Record of one of a closed set of kinds, and the records into turns.
//
// Only the lines session_meta and event_msg are read. The others repeat their texts, and hold
// prompts that no person wrote and summaries that look like answers.
//
// Format reads a thread's whole history, through its rewinds and forks, as the records of package transcript.
package rollout

import "time"

type (
	// ThreadID names one history of Codex's. It changes on /new, /clear and /fork, and not on a rewind.
	ThreadID string
	// TurnID names one turn.
	TurnID string
	// ItemID names one prompt, text or step of a turn.
	ItemID string
	// ClientID is the name that a prompt's sender has given it.
	ClientID string
)

// Kind says what a record means for a turn.
type Kind uint8

// The kinds of record.
const (
	KindOther     Kind = iota // bookkeeping, or a type that we do not know
	KindThread                // opens the file
	KindSettings              // names the model
	KindTurnStart             // opens a turn, which need not get a prompt
	KindPrompt
	KindReasoning
	KindText      // the model's text, which may be the answer
	KindMessage   // a text that the model sends while its turn goes on
	KindPlan      // the plan that a turn in Plan mode proposes
	KindStep      // a command, a patch or another tool's call, once it has ended
	KindSentBack  // a Stop hook refused the text so far, and the turn goes on
	KindCompacted // the history was summarised
	KindTokens    // counts the tokens in use, and says where the usage limits stand
	KindTurnEnd   // Text is the answer, or the error if there is a Failure
	KindInterrupt
	KindShell // a command that a person has run at the terminal with "!", once it has ended
)

// Trigger says what has started a turn. It is empty for a compaction, and for some prompts.
type Trigger string

// The triggers that botmux tells apart.
const (
	ByQueue Trigger = "queue"
	ByGoal  Trigger = "goal"
)

// Record is one line of a rollout.
type Record struct {
	Kind Kind
	Time time.Time
	// Ordinal numbers the lines of a thread's history from 0. It is always 0 in a legacy thread.
	Ordinal int64
	// Offset and End are where the line and the next one start. The reader sets them.
	Offset, End int64

	// Turn is empty for a record that names none. An item may be recorded after the end of its turn.
	Turn TurnID
	// Text is what a person or the model wrote. Of KindStep, it says in a line what was done.
	Text string

	Thread  ThreadID // of KindThread
	Base    Base     // of KindThread
	Calls   []Call   // of KindStep
	Model   string   // of KindSettings
	Trigger Trigger  // of KindTurnStart
	Client  ClientID // of KindPrompt
	// IsCommentary marks a KindText that was not meant as the answer.
	IsCommentary bool
	// Tokens and Windows are of KindTokens. Tokens is zero if the model has not answered.
	Tokens  int
	Windows []Window
	Failure Failure // of KindTurnEnd

	// ownFrom is the first ordinal of a subagent's file that is no copy from its parent's.
	ownFrom int64
}

// Base is the history that a file goes on from after a rewind or a fork: another file, up to an offset. It is zero if there is none.
type Base struct {
	// File is the thread's id only until the thread's first rewind, whatever Codex calls it.
	File FileID `json:"thread_id"`
	End  int64  `json:"end_byte_offset"`
}

// Window is one of an account's usage limits.
type Window struct {
	UsedPercent float64 `json:"used_percent"`
	Minutes     int     `json:"window_minutes"`
	// ResetsAt is in seconds since 1970, or zero.
	ResetsAt int64 `json:"resets_at"`
}

// Failure is the error that has ended a turn. It is zero if there was none.
type Failure struct {
	Code ErrorCode
	// Status is that of the provider's HTTP response, if Codex has kept it.
	Status int
}

// ErrorCode is Codex's own name for a kind of error.
type ErrorCode string

// The codes that botmux tells apart.
const (
	CodeUsageLimit   ErrorCode = "usage_limit_exceeded"
	CodeRateLimit    ErrorCode = "rate_limit_exceeded"
	CodeUnauthorized ErrorCode = "unauthorized"
	CodeOther        ErrorCode = "other"
)
