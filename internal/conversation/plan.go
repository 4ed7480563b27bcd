package conversation

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// Plan is what a step wants done.
type Plan struct {
	// Commit is stored first, all of it or none.
	Commit Change
	// Do is then performed, in order.
	Do []agent.Effect
	// Errands are then run in the background, unless the previous plan named them too.
	Errands []Errand
	// NewCheckpoint says that the conversation has changed its session or its agent.
	// The caller closes the driver, and opens another from the committed checkpoint.
	NewCheckpoint bool
	// Look is what the next observation has to include.
	Look Look
	// Wake is when to observe again at the latest, or zero.
	Wake time.Time
	// Spare offers the conversation's slot, until the next plan.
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

	// RecentIn asks where a chat has worked lately.
	RecentIn chat.ChatID
	// Reopen asks what is left of a closed conversation.
	Reopen chat.ConversationID

	// These are directories to check. ChosenDir and Workdir are the record's, and Start is where a new conversation starts.
	ChosenDir, Workdir, Start string
	// Path is one that a person has named. Namesake is a word after /new that may name a directory or an agent.
	Path, Namesake NamedPath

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

// Spare offers a conversation's slot to those that wait for one. With no Since, it is no offer.
type Spare struct {
	// Since is when the agent last did anything.
	Since time.Time
	// HasQuestion says that it waits for an answer, which would then be lost.
	HasQuestion bool
	// HasTimers says that the agent stays awake for its timers, and so will make no offer even when it is idle.
	HasTimers bool
}
