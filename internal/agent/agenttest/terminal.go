package agenttest

import (
	"fmt"
	"slices"

	"github.com/botmux/botmux/internal/agent"
)

// Setting is the name that comes with agent.ObstacleSetting.
const Setting = "keybindings.json"

// IsWaiting reports whether the process waits for a person.
func (p *Process) IsWaiting() bool { return len(p.questions) > 0 || p.menu != "" }

// Menu returns the text of the open menu, or "".
func (p *Process) Menu() string { return p.menu }

// ShowMenu makes the process wait for something that it cannot describe as a question. An empty text ends that.
func (p *Process) ShowMenu(text string) {
	p.menu = text
	p.drawings++
}

// Terminal returns what its terminal shows.
func (p *Process) Terminal() agent.Terminal {
	if p.Stalled {
		return agent.Terminal{}
	}
	terminal := agent.Terminal{Text: "the screen"}
	subject := p.menu
	switch {
	case p.menu != "":
		terminal.Text = p.menu
	case len(p.questions) > 0:
		subject = string(p.questions[0].ID)
	case p.Obstacle != agent.ObstacleUnreadable:
		return terminal
	}
	terminal.View = agent.ViewID(fmt.Sprint(p.ID, "/", subject, "/", p.drawings, "/", p.Withheld))
	terminal.Keys = []agent.Key{agent.KeyDown, agent.KeyEscape}
	terminal.Withheld = p.Withheld
	if p.Withheld == "" {
		terminal.Keys = append(terminal.Keys, agent.KeyEnter, agent.KeyText)
	}
	return terminal
}

// press takes a key, if the view is still the same. Enter and Esc close what is shown, and any other key redraws it.
func (p *Process) press(press agent.Press) {
	terminal := p.Terminal()
	if press.View != terminal.View || !slices.Contains(terminal.Keys, press.Key) {
		return
	}
	p.Pressed = append(p.Pressed, press)
	p.drawings++
	switch {
	case press.Key != agent.KeyEnter && press.Key != agent.KeyEscape:
	case p.menu != "":
		p.menu = ""
	case len(p.questions) > 0:
		p.AnswerAtDesk()
	default:
		p.Obstacle = ""
	}
}

// TypeAtDesk starts a turn with a prompt that a person typed at the terminal.
func (p *Process) TypeAtDesk(prompt string) {
	p.startTurn(agent.ByPerson)
	p.turn.OtherPrompts = []string{prompt}
}

// AnswerAtDesk closes the oldest question, as if the person at the terminal had answered it.
func (p *Process) AnswerAtDesk() { p.questions = p.questions[1:] }

// RewindAtDesk has a person rewind the session at the terminal.
func (p *Process) RewindAtDesk() { p.write(record{event: agent.Event{Kind: agent.SessionRewound}}) }

// Withdraw pulls the queued inputs back, and returns them.
func (p *Process) Withdraw() []agent.Input {
	withdrawn := p.queued
	p.queued = nil
	for _, input := range withdrawn {
		p.write(record{event: agent.Event{Kind: agent.InputWithdrawn, Input: input.Key}})
	}
	return withdrawn
}

// SubmitAtDesk submits inputs that were withdrawn or lost after all.
func (p *Process) SubmitAtDesk(inputs []agent.Input) {
	p.taken = append(slices.Clip(p.taken), inputs...)
}

// MislayStaged empties the box, as a person would who changes what is staged and submits that.
func (p *Process) MislayStaged() {
	p.write(record{event: agent.Event{Kind: agent.InputMislaid, Input: p.staged.Key}})
	p.staged = nil
}
