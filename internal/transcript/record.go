// Package transcript knows Claude Code's JSONL: it turns a line into a Record of
// one of a closed set of kinds, and keeps the active path of the parent graph.
// It does no I/O, and nothing else in botmux knows a field name of that format.
// Another agent's files are read as the same records by a Format, so that they have the same paths and entries.
//
// Transcripts are large, so this package decodes them with goccy/go-json, which is
// faster than encoding/json. No other package uses it, and no exported type comes from it.
package transcript

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

type (
	// SessionID names one transcript file. It changes on /clear, /resume and /branch.
	SessionID string
	// ID is a record's uuid. A fork copies records with their ids.
	ID string
)

// Previous is the Parent of each record in a history that has no forks: the record before it, whatever its id.
const Previous ID = "(previous)"

var uuidPattern = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

// Valid reports whether id is a UUID, and so safe to use in a path.
func (id SessionID) Valid() bool { return uuidPattern.MatchString(string(id)) }

// Kind says what a record means for a turn.
type Kind uint8

// The kinds of record.
const (
	KindOther       Kind = iota // bookkeeping, a sub-agent's line, or a type that we do not know
	KindPrompt                  // starts a turn, or shares it with the prompt just before
	KindAbsorbed                // a prompt that joined the running turn
	KindReply                   // the model's text, thinking or tool calls
	KindSynthetic               // a reply that Claude Code made up, never an answer
	KindToolResult              // what tools returned
	KindRejected                // a Stop hook refused the text so far, and the turn goes on
	KindTurnEnd                 // the turn ended normally
	KindError                   // the turn ended in an API error
	KindInterrupt               // the turn ended by Esc
	KindEnqueued                // Text was submitted while Claude was busy
	KindWithdrawn               // Text was pulled back from the queue into the input box
	KindBlocked                 // a hook refused the prompt Text, for Reason
	KindCommand                 // a local command ran; Text is its name, such as "/clear"
	KindPrinted                 // a local command printed Text
	KindCompacted               // the history was summarised; Parent is the leaf before that
	KindResumeArmed             // Claude will go on by itself when the usage limit resets
	KindBranch                  // a file begins that states its past: what the history lacks before it was dropped by then
)

// Origin says who started a turn.
type Origin string

// The origins of a prompt.
const (
	OriginHuman Origin = "human"
	OriginTask  Origin = "task" // background work reported back
	OriginAuto  Origin = "auto" // no person did: as after a usage limit, by a schedule, or for another agent
)

// Record is one line of a transcript.
type Record struct {
	Kind Kind
	// ID is empty for a line outside the parent graph, and Parent for a root.
	ID, Parent ID
	// Time is zero if the line has none. Times do not always rise within a file.
	Time time.Time
	// Offset and End are where the line and the next one start. The reader sets them.
	// If the next record is of the same line, End is Offset.
	Offset, End int64

	// Text is what a person or the model wrote, without the wrapper that Claude puts around a long paste.
	// It can be very long: clone a part that is kept, or the part holds on to all of it.
	Text   string
	Origin Origin // of a prompt
	Reason string // of KindBlocked
	// WasQueued marks a prompt that was submitted before its Time, when it got a record of KindEnqueued.
	WasQueued bool

	// Final marks a reply whose text can be part of the answer: neither narration
	// before a tool call nor cut off by a refusal.
	Final   bool
	Calls   []ToolCall
	Results []ToolResult
	Failure Failure // of KindError
	Usage   Usage   // of KindReply

	// message is the id of the model's message that a reply is a part of. Some gateways give all the same one.
	message string
	// These are nil in nearly all records.
	tasks    *taskChange
	schedule *scheduleNews
}

// Usage says which model wrote a reply, and how many tokens its context then held.
type Usage struct {
	Model  string
	Tokens int
}

// StartsTask reports whether r tells of new background work.
func (r Record) StartsTask() bool { return r.tasks != nil && r.tasks.started.ID != "" }

// NamesEndOf reports whether r says that this very task has ended.
func (r Record) NamesEndOf(task Task) bool {
	return r.tasks != nil && slices.Contains(r.tasks.ended, task.ID)
}

// IsClear reports whether r is the command that opens a session with no past.
func (r Record) IsClear() bool { return r.Kind == KindCommand && r.Text == "/clear" }

// EndsLine reports whether r is the last record that was made of its line.
func (r Record) EndsLine() bool { return r.End > r.Offset }

// IsPrompt reports whether r holds input that the model was given.
func (r Record) IsPrompt() bool { return r.Kind == KindPrompt || r.Kind == KindAbsorbed }

// IsLateFor reports whether r is a session's first prompt, and came before a reply of that time that is
// ahead of it in the file. Claude Code 2.1.123 can write them in that order when the model is quick.
func (r Record) IsLateFor(reply time.Time) bool {
	return r.Kind == KindPrompt && r.Parent == "" && !r.Time.IsZero() && r.Time.Before(reply)
}

// Extends reports whether r is a reply that was written before, when its text was not complete yet.
func (r Record) Extends(earlier Record) bool {
	return r.message != "" && r.message == earlier.message && strings.HasPrefix(r.Text, earlier.Text)
}

// emptied returns r's place in the file and in the parent graph, and nothing of what it says.
func (r Record) emptied() Record {
	return Record{ID: r.ID, Parent: r.Parent, Time: r.Time, Offset: r.Offset, End: r.End}
}
