package chat

import "time"

type (
	// StreamOffset is a position in a conversation's stream, as text.
	StreamOffset string
	// EntryID names an entry of a stream.
	EntryID string
	// CallID ties a tool's result to its call.
	CallID string
)

// ExcerptQuery asks for a part of a conversation as people read it. With neither offset, that is its end.
type ExcerptQuery struct {
	Conversation ConversationID `json:"conversation"`
	// After is the Next of an excerpt, and asks for what has happened since.
	After StreamOffset `json:"after,omitempty"`
	// Before is the Earlier of an excerpt, and asks for what precedes it.
	Before StreamOffset `json:"before,omitempty"`
}

// Excerpt is a run of a conversation's entries. It holds none of the secrets that the agent knows.
type Excerpt struct {
	Entries []Entry `json:"entries"`
	Position
}

// Position says where an excerpt belongs among those that a reader has.
type Position struct {
	// Fresh says that the excerpt replaces them all.
	Fresh bool `json:"fresh,omitempty"`
	// RewoundTo is the last entry that the reader keeps. It is empty if none is dropped.
	RewoundTo EntryID `json:"rewound_to,omitempty"`
	// Earlier is empty if nothing precedes the excerpt, and in the answer to After unless that is Fresh.
	Earlier StreamOffset `json:"earlier,omitempty"`
	// Next is empty if there is no stream, and in the answer to Before unless that is Fresh.
	Next StreamOffset `json:"next,omitempty"`
	// Behind says that more follows Next already.
	Behind bool `json:"behind,omitempty"`
}

// EntryKind says what an entry is.
type EntryKind string

// The kinds of entry.
const (
	EntryPrompt      EntryKind = "prompt"
	EntryAnswer      EntryKind = "answer"  // the agent's words, its calls, or both
	EntryFailure     EntryKind = "failure" // an error of the model's provider
	EntryResults     EntryKind = "results"
	EntryTask        EntryKind = "task" // news of a background task
	EntryInterrupted EntryKind = "interrupted"
	EntryCompacted   EntryKind = "compacted"
	EntrySentBack    EntryKind = "sent_back" // a hook has sent the agent back to work
	EntryNote        EntryKind = "note"      // a command, or a prompt that no person wrote
)

// Entry is one step of a conversation.
type Entry struct {
	ID   EntryID   `json:"id"`
	Kind EntryKind `json:"kind"`
	Time time.Time `json:"time,omitzero"`
	// Person wrote a prompt. It is zero if that is not known, as for one that was typed at the terminal.
	Person Person `json:"person,omitzero"`
	// Text is plain.
	Text     string       `json:"text,omitempty"`
	Markdown string       `json:"markdown,omitempty"`
	Calls    []Call       `json:"calls,omitempty"`
	Results  []CallResult `json:"results,omitempty"`
}

// Call is the agent's use of a tool.
type Call struct {
	ID   CallID `json:"id"`
	Tool string `json:"tool"`
	// Subject says in one line what it is about.
	Subject string `json:"subject,omitempty"`
	Command string `json:"command,omitempty"`
	// Diff has a "+", a "-" or a space at the start of each line.
	Diff      string          `json:"diff,omitempty"`
	Questions []AskedQuestion `json:"questions,omitempty"`
	// Arguments are those that the other fields do not show.
	Arguments []Labelled `json:"arguments,omitempty"`
	// Cut says that the stream has only the start of the call.
	Cut bool `json:"cut,omitempty"`
}

// AskedQuestion is a question that the agent has put to a person.
type AskedQuestion struct {
	Text    string     `json:"text"`
	Options []Labelled `json:"options,omitempty"`
}

// Labelled is a text with a name.
type Labelled struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// CallOutcome says how a call has ended.
type CallOutcome string

// The outcomes of a call.
const (
	CallDone    CallOutcome = "done"
	CallFailed  CallOutcome = "failed"
	CallRefused CallOutcome = "refused" // by a person
)

// CallResult is what came of a call.
type CallResult struct {
	Call    CallID      `json:"call"`
	Outcome CallOutcome `json:"outcome"`
	Output  string      `json:"output,omitempty"`
	// Cut says that the stream has only the start of the output.
	Cut bool `json:"cut,omitempty"`
}
