package agent

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Candidate is a running agent that could be adopted.
type Candidate struct {
	Pick    chat.Pick
	Process ProcessID
	Session SessionID
	// Address is what names it after /adopt, such as the tmux pane "work:0.1" or the start of its session's id.
	Address   string
	Title     string
	Directory string
	Activity  Activity
	// Began is when its session began, and Changed when its activity last changed.
	Began, Changed time.Time
	// Hindrance is empty if it can be adopted.
	Hindrance Hindrance
}

// Hindrance is why a candidate cannot be adopted. Its session can still be resumed, once the person has quit it.
type Hindrance string

// ApprovalsOutOfReach says that it runs in a way that keeps its approvals from reaching the chat.
const ApprovalsOutOfReach Hindrance = "approvals_out_of_reach"

// Session is one that could be resumed.
type Session struct {
	ID        SessionID
	Title     string
	Directory string
	Changed   time.Time
	// InUse says that a process has it now, so that it cannot be resumed yet.
	InUse bool
}

// Adoption is what a conversation needs to take over a candidate, or a session.
type Adoption struct {
	Checkpoint Checkpoint
	Session    SessionID
	// LastTurn is the latest turn that was answered, if there is one.
	LastTurn *Turn
}
