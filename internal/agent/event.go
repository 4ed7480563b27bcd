package agent

import "github.com/botmux/botmux/internal/chat"

// EventKind says what has happened.
type EventKind string

// The events about one Input.
const (
	InputQueued       EventKind = "queued"
	InputInTurn       EventKind = "in_turn"
	InputWithdrawn    EventKind = "withdrawn"     // a person pulled it back at the terminal
	InputBlocked      EventKind = "blocked"       // a hook refused it, for the reason in Text if it gave one
	InputRefused      EventKind = "refused"       // the agent itself turned it down, for the reason in Text
	InputNotSubmitted EventKind = "not_submitted" // its first Submit was certainly not performed
	InputUntraceable  EventKind = "untraceable"   // it shows in several sessions, and none can be followed
	InputMislaid      EventKind = "mislaid"       // it was staged, and a person may have submitted it in another form
	CommandDone       EventKind = "command_done"  // Text is what the command printed
)

// The other events.
const (
	TurnEnded         EventKind = "turn_ended"
	WillResume        EventKind = "will_resume" // the agent will go on by itself once its usage limit resets
	AnswersUnreadable EventKind = "unreadable"  // for the reason in Text; they are reported once that is mended
	ModeNotSet        EventKind = "mode_not_set"
	HistoryGone       EventKind = "history_gone"    // the session could not be resumed, so the agent starts with no memory
	MessageWritten    EventKind = "message_written" // the model has sent Text, as Markdown, and its turn goes on
	SessionRewound    EventKind = "session_rewound" // a person has rewound the session at the terminal
	Incompatible      EventKind = "incompatible"    // the agent lacks what Text names, which botmux needs; an Input, if set, cannot run
)

// MessageID names a message that the model has sent within a turn. It is the same each time that it is reported.
type MessageID string

// Event is something that happened once, and that the conversation has to store.
type Event struct {
	Kind    EventKind
	Input   chat.InputKey
	Text    string
	Turn    *Turn     // of TurnEnded
	Message MessageID // of MessageWritten
	// Succeeded says of CommandDone that Text only confirms what the command is for.
	Succeeded bool
}
