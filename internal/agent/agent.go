// Package agent says what botmux needs of a coding agent, such as Claude Code.
// It speaks of inputs, turns and questions. How an agent is driven, by a screen
// and a transcript or by a protocol, is known only to that agent's own packages.
//
// An input is a prompt or a command. A turn is one run of the model, from a prompt to
// its answer. A question is anything that the agent needs a person to decide. A session
// is one history of the agent's, which outlives its processes.
//
// An agent reports facts and performs effects. It decides nothing about the
// chat. Package agenttest has the contract that every agent must pass.
package agent

import (
	"context"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// Agent is one kind of coding agent on this machine. It is safe for concurrent use.
type Agent interface {
	// Traits says how it differs from other agents. They never change.
	Traits() Traits

	// Open returns the driver for a conversation, which goes on from the checkpoint.
	// An empty checkpoint begins a new session. The driver raises changed when a
	// report may have news. Open starts no process.
	Open(id chat.ConversationID, from Checkpoint, changed wakeup.Signal) (Driver, error)

	// Discover lists the agents that people have started themselves. A target,
	// as a person wrote it after /adopt, narrows the list.
	Discover(ctx context.Context, target string) []Candidate
	// Adopt prepares to follow a candidate from its present turn on. It changes nothing.
	Adopt(ctx context.Context, pick chat.Pick) (Adoption, error)

	// Sessions lists the recent sessions, the latest first. One that a process has now is left out, or is InUse.
	Sessions(ctx context.Context, isWanted func(SessionID) bool, limit int) []Session
	// Resume prepares a conversation with no process to go on with a session. It changes nothing.
	Resume(ctx context.Context, session SessionID) (Adoption, error)
	// Catalogue says what a conversation's agent offers in a directory. It may take seconds.
	Catalogue(ctx context.Context, of Checkpoint, directory string) (Catalogue, error)
	// HideSecrets takes the secrets that a conversation's agent knows out of a text. Reports have none.
	HideSecrets(of Checkpoint, directory, text string) string
	// Screen returns what a conversation's terminal shows, without its secrets. It changes nothing, and
	// is zero unless the checkpoint's own process is what a person at that terminal would see.
	Screen(ctx context.Context, of Checkpoint, directory string) chat.Screen
	// Launched lists the conversations for which a process was launched and not yet released.
	Launched() []chat.ConversationID
	// Discard ends the process that was launched for a conversation which no longer exists.
	Discard(ctx context.Context, id chat.ConversationID) error
}

// Traits are the differences between agents that a conversation has to know of.
type Traits struct {
	// Lacks are the commands that it has nothing for.
	Lacks []chat.Verb
	// Modes are those that can be chosen from the chat, from the strictest to the loosest.
	Modes []chat.Mode
	// UsualModels are the short names, in lower case, that need no checking against its catalogue.
	UsualModels []string
	// RestartsToMove says that it takes no /cd: its process is stopped, and launched in the new directory.
	RestartsToMove bool
	// CompactsWithoutInstructions says that it ignores the words after /compact.
	CompactsWithoutInstructions bool
	// AdoptsWithoutTerminal says that botmux cannot tell which terminal shows an adopted one.
	// So it can neither show that terminal's screen, nor take it to another session.
	AdoptsWithoutTerminal bool
}

// Driver drives the agent of one conversation. One goroutine uses it at a time.
//
// The caller commits a report's checkpoint together with all that it made of the
// report's events. If that fails, it closes the driver and opens another from the
// last committed checkpoint, which reports the same events again.
type Driver interface {
	// Observe reports how things stand. It changes nothing that a person could see.
	Observe(ctx context.Context, now time.Time, query Query) Report
	// Do performs an effect. An error is only for the log: the next report shows what came of it.
	Do(ctx context.Context, effect Effect) error
	// Close lets go of the driver's resources. The agent's process lives on.
	Close()
}

type (
	// Checkpoint is all that a driver needs to go on after a restart. Only its agent can read it.
	Checkpoint string
	// SessionID names one history of an agent. A conversation moves to another on /clear or /resume.
	SessionID string
	// ProcessID names a process, and is never reused.
	ProcessID string
)
