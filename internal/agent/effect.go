package agent

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Effect is something for a driver to do. The types of this file are all there are.
type Effect interface{ isEffect() }

// Launch starts a process that goes on with the conversation's session. If an
// earlier Launch has left one running, that one is taken instead.
type Launch struct {
	Directory string
	// Model and Mode are empty for the agent's defaults.
	Model string
	Mode  chat.Mode
	// Rules are the texts of those that people have granted.
	Rules []string
	// InGroup says that its inputs will have speakers.
	InGroup bool
}

// Stop ends a launched process. Of an adopted process it only lets go.
// Either is then reported as Exited.
type Stop struct {
	// Force says that the process was asked before, and is to be killed.
	Force bool
}

// Release forgets the process, and removes what it left behind.
type Release struct{}

// Prepare takes a step that runs nothing: it removes what an earlier input has
// left behind, or finds out whether the last Stage or Submit has arrived.
type Prepare struct{}

// Stage hands an input over without running it.
type Stage struct{ Input Input }

// Submit runs a staged input, if that is still safe. Input.Progress is what it
// was before this effect was planned.
type Submit struct{ Input Input }

// SetDraftAside moves a person's draft out of the way. The draft is not lost.
type SetDraftAside struct{}

// Interrupt stops the running turn, dismisses an open question, and calls off a resume after a usage limit.
type Interrupt struct{}

// StopTasks ends all the work that runs in the background.
type StopTasks struct{}

// SetMode changes the permission mode of an agent that is at rest. If the next report
// does not have that mode, it has the event ModeNotSet.
type SetMode struct{ Mode chat.Mode }

// Press presses one key for a person, if the terminal still has the view that they were shown.
type Press struct {
	View ViewID
	Key  Key
	// Text comes with KeyText.
	Text string
}

// Answer answers a question, if that very question is still open.
type Answer struct {
	Question QuestionID
	Verdict  Verdict
	// Reason may come with Deny. It also has the words for an option that TakesWords.
	Reason string
	// KeepRules and AcceptEdits may come with Allow. They apply the question's rules, and switch to chat.ModeEdits.
	KeepRules, AcceptEdits bool
	// Form comes with Fill, and has one answer for each item.
	Form []string
	// Option comes with Choose, and is an Option's Number.
	Option int
}

// Follow goes on in the session that was reported as MovedTo.
type Follow struct {
	Session SessionID
	// TheirsUntil is when another conversation left that session, or zero.
	// Nothing that others wrote to it until then is reported.
	TheirsUntil time.Time
}

func (Launch) isEffect()        {}
func (Stop) isEffect()          {}
func (Release) isEffect()       {}
func (Prepare) isEffect()       {}
func (Stage) isEffect()         {}
func (Submit) isEffect()        {}
func (SetDraftAside) isEffect() {}
func (Interrupt) isEffect()     {}
func (StopTasks) isEffect()     {}
func (SetMode) isEffect()       {}
func (Press) isEffect()         {}
func (Answer) isEffect()        {}
func (Follow) isEffect()        {}
