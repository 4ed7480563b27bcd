package conversation

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// State is all that is known of a conversation between two steps.
// Its exported fields are stored.
type State struct {
	Record Record
	// Inputs are those that are not settled, and those that may still run; oldest first.
	// The caller loads all but the Stored ones, which it passes as arrivals.
	Inputs []Input
	Cards  Cards
	Grants []Grant
	// Tasks are oldest first.
	Tasks []Task

	waits waits
	// movedAt is when the process or a queued message last came a step further.
	movedAt time.Time
	// screenNeededSince is when a wait began to need the screen card. It is zero if none does, or if there is a card.
	screenNeededSince time.Time
	// watchedAt is when a person at the terminal last kept the agent from being put to sleep.
	watchedAt time.Time
	// stoppedAt is when a person last had the agent's work stopped.
	stoppedAt time.Time
	// askedUntil is when the agent's last question ended.
	askedUntil time.Time
	// words is how far the progress card is behind what the model writes.
	words unshownWords
	// clashTold is the other conversation's session of which the thread was last told.
	clashTold agent.SessionID
}

// Record is the part of a state that is stored as one row.
type Record struct {
	ID chat.ConversationID
	// Home is where replies go that answer no input.
	Home chat.Target
	// TurnTo is where the latest turn replies.
	TurnTo chat.Target
	// EndedTaskTo is where the background task was started that ended last. The turn that reports on it replies there.
	EndedTaskTo chat.Target
	// StoppedTurn needs no notice that it was interrupted, since the reply to a /stop has said so.
	StoppedTurn agent.TurnID
	// Agent is empty until the conversation is opened.
	Agent chat.AgentName
	// KeepsAgent says that a person has chosen the agent, or that it has had a prompt.
	// A move into a project then no longer changes it to that project's agent.
	KeepsAgent bool
	// Adopted says that a person started the agent, and botmux never stops it.
	Adopted bool
	// Title is the start of the first prompt, until someone chooses another.
	Title string
	// Asker is the person whose message the agent was given last.
	Asker chat.UserID
	// Model and ChosenMode are what the agent is launched with. They are empty for the operator's settings.
	Model      string
	ChosenMode chat.Mode
	// Workdir is where the agent works. ChosenDir is the directory that has to lie within the
	// configured roots. They differ in a worktree, or if the agent has left the roots by itself.
	ChosenDir, Workdir string
	// Worktree is zero unless the conversation has one of its own.
	Worktree Worktree
	// OrderedDir is where the last /cd leads that the agent was given. It may get there late, or never.
	OrderedDir string
	// Active is when the conversation was last used, and Closed when it ended.
	Active, Closed time.Time
	// Reached is when the latest message was written that has been carried out. An older one that arrives now is too late.
	Reached time.Time

	Process Process
	Limit   Limit

	// These are copied from the agent's reports.
	Session    agent.SessionID
	ProcessID  agent.ProcessID
	Checkpoint agent.Checkpoint
	Mode       chat.Mode
	Usage      agent.Usage
}

// Cards are the cards that a conversation keeps up to date.
type Cards struct {
	Questions []Question
	Progress  ProgressCard
	Hold      HoldCard
	Screen    ScreenCard
	// Continue offers to take up work that an error or a limit cut short. It is nil if there is none.
	Continue *chat.Card
}

// awaitAnswer reports whether a question has a card, or a person is working the keys of the screen card.
func (c Cards) awaitAnswer() bool { return len(c.Questions) > 0 || c.Screen.isInUse() }

// waitForSomeone reports whether any card asks a person to do something.
func (c Cards) waitForSomeone() bool {
	return len(c.Questions) > 0 || c.Screen.Card != nil || c.Hold.Reason == HoldDraft
}

func (c Cards) equal(other Cards) bool {
	return slices.Equal(c.Questions, other.Questions) &&
		c.Progress == other.Progress &&
		c.Hold == other.Hold &&
		c.Screen == other.Screen &&
		c.Continue == other.Continue
}

func (c Cards) has(id chat.CardID) bool {
	cards := []*chat.Card{c.Progress.Card, c.Hold.Card, c.Screen.Card, c.Continue}
	for _, question := range c.Questions {
		cards = append(cards, question.Card)
	}
	return slices.ContainsFunc(cards, func(card *chat.Card) bool { return card != nil && card.ID == id })
}

// New returns the state of a conversation that the first of its inputs is yet to open.
func New(id chat.ConversationID) State {
	return State{Record: Record{ID: id, Process: Process{Phase: Unopened}}}
}

// Query is what to ask the agent for the next observation.
func (s State) Query(look Look) agent.Query {
	query := agent.Query{SkipDialogs: look.SkipDialogs, Terminal: look.Terminal, Watchers: look.Watchers}
	for _, input := range s.Inputs {
		if input.wasGiven() {
			query.Given = append(query.Given, input.forAgent())
		}
		if input.Key() == look.Next {
			next := input.forAgent()
			query.Next = &next
		}
	}
	return query
}

// Status is what the conversation is doing, as people are told.
func (s State) Status(now time.Time, activity agent.Activity) chat.State {
	switch {
	case s.Record.Limit.holdsMessages(now) && activity != agent.Working:
		return chat.Limited
	case s.Record.Process.isComingUp():
		return chat.Starting
	case !s.Record.Process.exists():
		return chat.Asleep
	case activity != agent.Working && s.Cards.waitForSomeone():
		return chat.Waiting // a subagent's question does not show in the activity, nor does a draft
	}
	return statusOf(activity)
}

// LiveProcess is the reported process, unless that has ended or is being stopped. Its terminal is gone then, or about to be.
func (s State) LiveProcess(reported agent.Process) agent.Process {
	if reported.State == agent.Exited || s.Record.Process.isStopping() {
		return agent.Process{}
	}
	return reported
}

func statusOf(activity agent.Activity) chat.State {
	switch activity {
	case agent.Working:
		return chat.Working
	case agent.Asking:
		return chat.Waiting
	case agent.Background:
		return chat.Background
	default:
		return chat.Idle
	}
}

// IsDormant reports whether nothing more can happen until an input arrives, given the latest plan.
func (s State) IsDormant(plan Plan) bool {
	phase := s.Record.Process.Phase
	hasNoProcess := phase == Asleep || phase == Closed
	hasNothingPlanned := plan.Wake.IsZero() && len(plan.Errands) == 0
	return hasNoProcess && hasNothingPlanned && !slices.ContainsFunc(s.Inputs, Input.isOpen)
}

// IsIdle reports whether the latest plan waits for nothing but the agent, an input and its own Wake.
func (s State) IsIdle(plan Plan) bool {
	hasPlans := len(plan.Do) > 0 || len(plan.Errands) > 0
	asksForNothing := plan.Look == Look{SkipDialogs: true}
	return !hasPlans && asksForNothing && !slices.ContainsFunc(s.Inputs, Input.isOpen)
}

// HasAgent reports whether the conversation has an agent to observe, whether or not a process runs.
func (s State) HasAgent() bool {
	phase := s.Record.Process.Phase
	neverOpened := phase == Closed && s.Record.Checkpoint == ""
	return phase != Unopened && !neverOpened
}

// stored is r without what is kept only in memory.
func (r Record) stored() Record {
	r.Process = Process{Phase: r.Process.Phase}
	return r
}

// heldSession is the session that no other conversation may follow.
func (r Record) heldSession() agent.SessionID {
	if r.Process.Phase == Closed {
		return ""
	}
	return r.Session
}
