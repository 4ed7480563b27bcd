// Package conversation makes every decision about one conversation. It has no
// I/O, goroutine or clock.
//
// The caller runs a loop: it observes, calls Step, commits the plan's Change,
// and only then performs the plan's effects. After a crash or an error at any
// point, it loads what was committed and starts the same loop again. There is no
// other way to recover, and none is needed.
//
// A State is made of small machines, each with named states and its own
// transitions: the Process, each Input, each Question, each wait, the cards of
// the screen and of progress, and the usage Limit. The rules that join them are
// the functions which Step calls in turn.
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
	// stoppedAt is when a person last had the agent's work stopped, and askedUntil when its last question ended.
	stoppedAt, askedUntil time.Time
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
	// TurnTo is where the latest turn replies, and EndedTaskTo where the task that ended last was started.
	TurnTo, EndedTaskTo chat.Target
	// StoppedTurn is a turn whose interruption the reply to a /stop has told already.
	StoppedTurn agent.TurnID
	// Agent is empty until the conversation is opened. KeepsAgent says that a move into
	// a project does not change it, since a person has chosen it or it has had a prompt.
	Agent      chat.AgentName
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
	// Reached is the Created of the latest message that has had its turn.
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

// New returns the state of a conversation that the first of its inputs is yet to open.
func New(id chat.ConversationID) State {
	return State{Record: Record{ID: id, Process: Process{Phase: Unopened}}}
}

// Step decides what to do about one observation. It leaves the given state unchanged.
func Step(now time.Time, before State, seen Observation) (State, Plan) {
	s := newStep(now, before, seen)
	if s.process().Phase == Unopened {
		decide := open
		if isForgotten(s) {
			decide = closeForgotten
		}
		receiveInputs(s)
		decide(s)
		if s.awaitsErrand() {
			explainWaits(s)
		}
		return s.finish(before)
	}

	takeReport(s)
	receiveInputs(s)
	screenInputs(s)
	noteTitle(s)
	runCommands(s)
	recogniseSkill(s)
	followLimit(s)
	manageProcess(s)
	followSession(s)
	giveUpOnUnconfirmed(s)
	handleQuestions(s)
	showProgress(s)
	handleContinueCard(s)
	deliverNext(s)
	returnInputsAfterClose(s)
	explainWaits(s)
	dropLateClicks(s)
	return s.finish(before)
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
	noProcess := phase == Asleep || phase == Closed
	return noProcess && plan.Wake.IsZero() && len(plan.Errands) == 0 && !slices.ContainsFunc(s.Inputs, Input.isOpen)
}

// HasAgent reports whether the conversation has an agent to observe, whether or not a process runs.
func (s State) HasAgent() bool {
	phase := s.Record.Process.Phase
	neverOpened := phase == Closed && s.Record.Checkpoint == ""
	return phase != Unopened && !neverOpened
}

// BrokenNotice tells the thread of a conversation whose steps keep failing, at most once a day.
func BrokenNotice(id chat.ConversationID, home chat.Target, now time.Time) Change {
	key := chat.PostKey{Conversation: id, Topic: chat.Topic(now.Format(time.DateOnly)), Kind: chat.PostKind(chat.SayBroken)}
	return Change{Update: chat.Update{Posts: []chat.Post{chat.Send(key, home, chat.Notice(chat.SayBroken))}}}
}
