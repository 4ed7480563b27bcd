package agenttest

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// Process is one process of a Fake. A test plays it by its exported methods: model.go has what the
// model can do, and terminal.go what a person can do at its terminal. Use it only within Fake.Play.
type Process struct {
	ID        agent.ProcessID
	Directory string
	Model     string
	Mode      chat.Mode
	// LacksMode is one that it cannot switch to.
	LacksMode chat.Mode
	// StrandsIn, if set, is the mode in which every switch stops halfway.
	StrandsIn chat.Mode
	Session   agent.SessionID
	// Draft says that a person is writing at the terminal.
	Draft bool
	// Stalled says that it does not respond.
	Stalled bool
	// Watched says that someone is attached to its terminal.
	Watched bool
	// Obstacle is any other that it reports. Mute makes it take no input and give no reason.
	Obstacle agent.Obstacle
	Mute     bool
	// Deaf says that it has not read the last key, and that it does nothing until it has.
	Deaf bool
	// Withheld takes Enter from the keys of a menu or a dialog.
	Withheld agent.Withheld
	// Hindrance keeps one that a person has started from being adopted.
	Hindrance agent.Hindrance

	// Ran has the inputs that it has begun to run, and Answers the answers that it has taken.
	Ran     []agent.Input
	Answers []agent.Answer
	// Pressed has the keys that have reached it.
	Pressed []agent.Press

	fake    *Fake
	address string // empty unless a person started it
	state   agent.ProcessState
	// stopAsked says that it will exit at the next Advance.
	stopAsked bool
	movedAt   time.Time
	quietFrom time.Time
	// wasShutDown and leftWork say how it has exited.
	wasShutDown, leftWork bool

	staged *agent.Input
	// taken are submitted inputs that its session does not show yet, and queued those that it does.
	taken, queued []agent.Input
	turn          *agent.Turn
	questions     []agent.Question
	tasks         []agent.Task
	timers        []agent.Timer
	// menu is what it waits for and cannot describe, and drawings counts the changes to its screen.
	menu     string
	drawings int
}

// IsAlive reports whether the process has not exited.
func (p *Process) IsAlive() bool { return p.state != agent.Exited }

// Turn returns the open turn, or nil.
func (p *Process) Turn() *agent.Turn { return p.turn }

// Questions returns the open questions.
func (p *Process) Questions() []agent.Question { return p.questions }

func (p *Process) activity() agent.Activity {
	switch {
	case p.menu != "":
		return agent.Asking
	case p.state != agent.Running:
		return ""
	case p.IsWaiting():
		return agent.Asking
	case p.turn != nil:
		return agent.Working
	case len(p.tasks) > 0:
		return agent.Background
	}
	return agent.Idle
}

func (p *Process) write(r record) {
	r.at = p.fake.now()
	p.quietFrom = r.at
	p.fake.sessions[p.Session] = append(p.fake.sessions[p.Session], r)
}

// Advance does the next thing that needs neither a person nor the model, and reports whether there was one.
func (p *Process) Advance() bool {
	switch {
	case !p.IsAlive():
		return false
	case p.stopAsked:
		p.Exit()
	case p.Deaf:
		return false
	case p.state == agent.Starting && !p.IsWaiting():
		p.state = agent.Running
		p.quietFrom = p.fake.now()
	case len(p.taken) > 0 && p.turn != nil:
		p.write(record{event: agent.Event{Kind: agent.InputQueued, Input: p.taken[0].Key}})
		p.queued = append(p.queued, p.taken[0])
		p.taken = p.taken[1:]
	case len(p.taken)+len(p.queued) > 0 && p.activity().AtRest():
		p.runWaiting()
	default:
		return false
	}
	return true
}

// runWaiting runs the next command, or else starts one turn for all the prompts before the next command.
func (p *Process) runWaiting() {
	waiting := slices.Concat(p.queued, p.taken)
	p.queued = nil
	if waiting[0].IsCommand() {
		p.taken = waiting[1:]
		p.runCommand(waiting[0])
		return
	}
	p.startTurn(agent.ByPerson)
	for len(waiting) > 0 && !waiting[0].IsCommand() {
		p.Ran = append(p.Ran, waiting[0])
		p.turn.Inputs = append(p.turn.Inputs, waiting[0].Key)
		p.write(record{event: agent.Event{Kind: agent.InputInTurn, Input: waiting[0].Key}})
		waiting = waiting[1:]
	}
	p.taken = waiting
}

func (p *Process) runCommand(input agent.Input) {
	p.Ran = append(p.Ran, input)
	p.write(record{event: agent.Event{Kind: agent.CommandDone, Input: input.Key, Succeeded: true}})
	switch input.Command.Verb {
	case chat.VerbClear:
		p.MoveTo(agent.SessionID(p.fake.newID("session")))
	case chat.VerbCd:
		p.Directory = input.Command.Args
	default:
	}
}

func (p *Process) startTurn(origin agent.Origin) {
	p.turn = &agent.Turn{ID: agent.TurnID(p.fake.newID("turn")), Started: p.fake.now(), Origin: origin}
	p.write(record{startsTurn: true})
}

// ProveIncompatible has it turn out to lack something. That is for the staged input, if there is one.
func (p *Process) ProveIncompatible(cause string) {
	event := agent.Event{Kind: agent.Incompatible, Text: cause}
	if p.staged != nil {
		event.Input = p.staged.Key
		p.staged = nil
	}
	p.write(record{event: event})
}

func (p *Process) endTurn(outcome chat.Outcome, text string) {
	turn := p.turn
	turn.Outcome = outcome
	turn.Text = text
	turn.Ended = p.fake.now()
	p.turn = nil
	p.dropQuestionsOf("")
	p.write(record{event: agent.Event{Kind: agent.TurnEnded, Turn: turn}})
}

// Interrupt ends the open turn with its questions, and closes a menu. Tasks go on.
func (p *Process) Interrupt() {
	p.dropQuestionsOf("")
	p.menu = ""
	if p.turn != nil {
		p.endTurn(chat.Interrupted, "")
	}
}

func (p *Process) dropQuestionsOf(asker string) {
	p.questions = slices.DeleteFunc(slices.Clone(p.questions), func(q agent.Question) bool { return q.Asker == asker })
}

// Tasks returns what runs in the background.
func (p *Process) Tasks() []agent.Task { return p.tasks }

// Staged returns the input that stands in its box, or nil.
func (p *Process) Staged() *agent.Input { return p.staged }

// LoseHistory has it find that its session cannot be resumed.
func (p *Process) LoseHistory() { p.write(record{event: agent.Event{Kind: agent.HistoryGone}}) }

// LoseTaken drops the submitted inputs that the session does not show yet, and returns them.
func (p *Process) LoseTaken() []agent.Input {
	lost := p.taken
	p.taken = nil
	return lost
}

// MoveTo takes the process to another session. No turn may be open.
func (p *Process) MoveTo(session agent.SessionID) {
	p.Session = session
	p.movedAt = p.fake.now()
}

// Exit ends the process, with all that it has not finished.
func (p *Process) Exit() {
	p.leftWork = p.leftWork || p.turn != nil || len(p.tasks) > 0
	p.state = agent.Exited
	p.turn = nil
	p.questions = nil
	p.tasks = nil
	p.menu = ""
}

// ShutDown ends the process together with its terminal, as a reboot does.
func (p *Process) ShutDown() {
	p.Exit()
	p.wasShutDown = true
}

func (p *Process) obstacle() agent.Obstacle {
	switch {
	case p.Stalled:
		return agent.ObstacleUnreachable
	case p.IsWaiting():
		return agent.ObstacleQuestion
	case p.Draft:
		return agent.ObstacleDraft
	}
	return p.Obstacle
}
