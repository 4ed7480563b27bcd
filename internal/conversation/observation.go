package conversation

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// Observation is all that a step knows of the world.
type Observation struct {
	Settings Settings
	// Seed is random and new for each step. The ids of new cards are made from it.
	Seed string

	// Arrivals are inputs of the stage Stored, oldest first. Those that the state has already are skipped.
	Arrivals []Input
	// ArrivalsWaited is how long ago the first new arrival came. It is long if a stalled agent held up the previous step.
	ArrivalsWaited time.Duration
	// WakeRequested says that a person wants to attach to the agent.
	WakeRequested bool
	// SlotWanted says that another conversation waits for the slot which the previous plan could spare.
	SlotWanted bool

	// Agent is zero until the conversation is opened.
	Agent agent.Report
	// Destination is about the session Agent.MovedTo, if that is set.
	Destination SessionUse
	// NewWorkdir is about Agent.Process.Directory, if that is not the record's Workdir.
	NewWorkdir Directory

	// Findings are those of the errands that are done.
	Findings map[Errand]Finding

	// Asked is the Look of the previous plan. The fields below are set only if it asked for them.
	Asked                                     Look
	ChosenDir, Workdir, Path, Start, Namesake Directory
	// Recent are the directories where the chat RecentIn has worked lately, and still may.
	Recent []string
	// Closed is the conversation to Reopen. It is nil if that is gone, or is not closed.
	Closed     *ClosedConversation
	Slot       Slot
	Candidates []Candidate
	Adoption   agent.Adoption
	// AdoptionProblem says why there is no Adoption.
	AdoptionProblem string
}

// ClosedConversation is what is left of one.
type ClosedConversation struct {
	Record Record
	Grants []Grant
	// Successor is the open conversation that has its session now, if there is one.
	Successor chat.ConversationID
}

// SessionUse says which other conversation has a session, or had it last.
type SessionUse struct {
	// Holder is empty if the session is free.
	Holder chat.ConversationID
	// LeftAt is when another conversation last left it, or zero.
	LeftAt time.Time
}

// Directory is the result of checking a path against the file system and the configured roots.
type Directory struct {
	// Path has its symbolic links resolved.
	Path    string
	Problem DirectoryProblem
	// Checkout is the top of the git checkout that it is in, or empty. IsShared says that another
	// open conversation works in that too. They are set only for a Look's Path and Start.
	Checkout string
	IsShared bool
}

// DirectoryProblem is why a directory cannot be used. It is empty if it can.
type DirectoryProblem string

// The problems.
const (
	DirectoryMissing DirectoryProblem = "missing"
	DirectoryOutside DirectoryProblem = "outside"
)

// Slot is the answer to a request for one of the limited places for running agents.
type Slot struct {
	Granted bool
	// Taken is how many places are in use, if none was granted.
	Taken int
	// KeptByTimers is how many of those are kept by agents that stay awake for their timers.
	KeptByTimers int
	// IsBeingFreed says that another agent is being stopped to make room.
	IsBeingFreed bool
}

// Candidate is an agent that could be adopted, unless another conversation is its Holder.
type Candidate struct {
	Agent agent.Candidate
	// Kind says which agent has found it.
	Kind   chat.AgentName
	Holder chat.ConversationID
}
