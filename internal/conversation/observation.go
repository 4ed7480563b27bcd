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

// Settings are the parts of the configuration that decisions depend on.
type Settings struct {
	// Agents are those that are installed. DefaultAgent is for a conversation that is given no other.
	Agents       map[chat.AgentName]agent.Traits
	DefaultAgent chat.AgentName
	// Workdir is where conversations start. They may move to any directory below it, or below one of Roots.
	Workdir string
	Roots   []string
	// Projects are roots too.
	Projects []Project
	// WorktreeDir is where conversations get their worktrees.
	WorktreeDir string
	// Machine is the name of this one.
	Machine string
	// MaxAge is how old a message may be when its turn comes, and MaxWaiting how many may be unsettled.
	MaxAge     time.Duration
	MaxWaiting int
	// IdleTimeout is how long an unused agent keeps running. Zero means for ever.
	IdleTimeout time.Duration
	Progress    ProgressStyle
}

// Project is a directory that people can name. Dir has its symbolic links resolved.
type Project struct {
	Name, Dir string
	// Worktree says that each conversation in Dir gets one of its own.
	Worktree bool
	// Agent is empty if the project names none.
	Agent chat.AgentName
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

// Spare offers a conversation's slot to those that wait for one. With no Since, it is no offer.
type Spare struct {
	// Since is when the agent last did anything.
	Since time.Time
	// HasQuestion says that it waits for an answer, which would then be lost.
	HasQuestion bool
	// HasTimers says why there is no offer, nor will be once the agent is idle.
	HasTimers bool
}

// Candidate is an agent that could be adopted, unless another conversation is its Holder.
type Candidate struct {
	Agent agent.Candidate
	// Kind says which agent has found it.
	Kind   chat.AgentName
	Holder chat.ConversationID
}

// Plan is what a step wants done.
type Plan struct {
	// Commit is stored first, all of it or none.
	Commit Change
	// Do is then performed, in order.
	Do []agent.Effect
	// Errands are then run in the background, unless the previous plan named them too.
	Errands []Errand
	// NewCheckpoint says that the committed checkpoint is not the driver's, and may be another agent's. The driver is then closed, and opened from that.
	NewCheckpoint bool
	// Look is what the next observation has to include.
	Look Look
	// Wake is when to observe again at the latest, or zero.
	Wake time.Time
	// Spare stands until the next plan.
	Spare Spare
}

// Change is what a step has to store.
type Change struct {
	// Record, Cards and Tasks are nil if they are unchanged.
	Record *Record
	Cards  *Cards
	Tasks  *[]Task
	// Inputs are those that have changed, and Grants those that are new.
	Inputs []Input
	Grants []Grant
	// DropsGrants says that the earlier grants no longer hold.
	DropsGrants bool
	// LeftSession is a session that the conversation no longer has.
	LeftSession agent.SessionID
	// Update is for the front.
	Update chat.Update
}

// IsEmpty reports whether there is nothing to store.
func (c Change) IsEmpty() bool {
	keepsGrants := len(c.Grants) == 0 && !c.DropsGrants
	return c.Record == nil && c.Cards == nil && c.Tasks == nil && len(c.Inputs) == 0 && keepsGrants && c.Update.IsEmpty()
}

// Look names the facts that are observed only on request. A rule that needs one
// asks for it in its plan, and decides in the next step, which follows at once.
type Look struct {
	// These go into the agent's query. Next is the input that may go to the agent now.
	Next        chat.InputKey
	SkipDialogs bool
	Terminal    bool
	Watchers    bool

	// RecentIn asks where a chat has worked lately, and Reopen for a closed conversation.
	RecentIn chat.ChatID
	Reopen   chat.ConversationID
	// ChosenDir, Workdir, Start and Path are directories to check. So is Namesake, which is a word that may also name an agent.
	ChosenDir, Workdir, Start string
	Path, Namesake            NamedPath
	// Slot asks for a place for one more running agent. The conversation keeps it while it is awake.
	// Those that have to wait are served in the order of NeededSince.
	Slot        bool
	NeededSince time.Time

	// Candidates asks for the agents that match Target, and Adopt for the adoption of one, which is of the kind AdoptKind.
	Candidates bool
	Target     string
	Adopt      chat.Pick
	AdoptKind  chat.AgentName
}

// NamedPath is a path as a person wrote it, and the directory that it is relative to.
// A name that is not found there may be a project's, or that of a directory beside Base or in a root.
type NamedPath struct{ Base, Path string }
