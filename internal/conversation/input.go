package conversation

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// Stage is how far an input has come.
//
//	stored ─► staging ─► submitting ─► accepted ─► running ─► settled
//	 ▲  ▼                                             ▲          │
//	fetching                                          └──────────┘ if it turns up late
//
// Staging and Submitting are committed before the effect of that name, so that
// after a crash it is known what may have happened. An input can be settled
// from any stage. Clicks and the like go straight from Stored to Settled.
type Stage string

// The stages.
const (
	Stored     Stage = "stored"
	Fetching   Stage = "fetching" // the front was asked for its files and quotations
	Staging    Stage = "staging"
	Submitting Stage = "submitting"
	Accepted   Stage = "accepted" // the agent has queued it
	Running    Stage = "running"
	Settled    Stage = "settled"
)

// IsKnown reports whether s is one of the stages.
func (s Stage) IsKnown() bool {
	_, known := progressByStage[s]
	return known
}

// Input is one input of a conversation, with how far it has come.
type Input struct {
	// Content is shared between states, so it is replaced and never edited.
	Content *chat.Input
	// Tag is random. The agent recognises the input by it.
	Tag     string
	Stage   Stage
	Outcome chat.Outcome
	// ToldHold is the reason to wait that its sender was last given.
	ToldHold HoldReason
	// Wording is the exact text that the agent was given, from GivenAt on.
	Wording string
	GivenAt time.Time
}

// Key identifies the input.
func (i Input) Key() chat.InputKey { return i.Content.Key }

func (i Input) verb() chat.Verb { return i.Content.Command.Verb }

func (i Input) isCommand() bool { return i.Content.Kind == chat.InputCommand }

// isMessage reports whether a person waits for the input's outcome.
func (i Input) isMessage() bool { return i.Content.Kind == chat.InputPrompt || i.isCommand() }

// isQueued reports whether the input is a message that waits in line, as all but the immediate commands do.
func (i Input) isQueued() bool {
	return i.isMessage() && i.verb().Rules().Scope != chat.ScopeImmediate
}

func (i Input) isOpen() bool { return i.Stage != Settled }

// isWaiting reports whether the agent has had nothing of the input yet.
func (i Input) isWaiting() bool { return i.Stage == Stored || i.Stage == Fetching }

// isWithAgent reports whether the agent has the input, or may have it.
func (i Input) isWithAgent() bool { return i.isOpen() && !i.isWaiting() }

// canBeWithdrawn reports whether it is certain that the input does not run unless it is submitted.
func (i Input) canBeWithdrawn() bool { return i.isWaiting() || i.Stage == Staging }

// canBeRecalled reports whether the input is a queued message that its sender can take back. A click is not.
func (i Input) canBeRecalled() bool {
	return i.isQueued() && i.canBeWithdrawn() && i.Content.Click.Card == ""
}

// mayStillRun reports whether the input was given up on, although the agent may have it and may yet run it.
func (i Input) mayStillRun() bool { return i.Stage == Settled && i.Wording != "" }

func (i Input) wasGiven() bool { return i.isWithAgent() || i.mayStillRun() }

// needsExtras reports whether the front has yet to be asked for the input's files and quotations.
func (i Input) needsExtras() bool { return i.Stage == Stored && i.Content.HasExtras }

// isWrittenPrompt reports whether the input is a prompt that a person has written.
// The others come from a click, a program or a schedule.
func (i Input) isWrittenPrompt() bool {
	c := i.Content
	return c.Kind == chat.InputPrompt && c.Click.Card == "" && !c.From.Unattended
}

// isOnlyWords reports whether the input is a chat message that waits, and has nothing but text.
func (i Input) isOnlyWords() bool {
	c := i.Content
	hasExtras := c.HasExtras || c.Extras.HasContent()
	isPlainText := !chat.IsBlank(c.Text) && calledSkill(c.Text) == ""
	return i.isWrittenPrompt() && i.Stage == Stored && isPlainText && !hasExtras
}

// mayBeSkill reports whether the input is a prompt that starts as a skill does, and has yet to be looked up.
func (i Input) mayBeSkill() bool {
	c := i.Content
	isUnchecked := i.isWrittenPrompt() && c.Skill == "" && !c.IsNoSkill
	return isUnchecked && i.isWaiting() && calledSkill(c.Text) != ""
}

// noteSkill notes which skill a prompt runs. An empty name leaves it text.
func (i *Input) noteSkill(name string) {
	content := *i.Content
	content.Skill = name
	content.IsNoSkill = name == ""
	i.Content = &content
}

func (i *Input) awaitExtras() { i.Stage = Fetching }

func (i *Input) addExtras(extras chat.Extras) {
	content := *i.Content
	content.HasExtras = false
	content.Extras = extras
	i.Content = &content
	i.Stage = Stored
}

// becomePrompt turns a command or a click into the prompt that it stands for.
func (i *Input) becomePrompt(text string) {
	content := *i.Content
	content.Kind = chat.InputPrompt
	content.Command = chat.Command{}
	content.Text = text
	i.Content = &content
}

func (i *Input) becomeCommand(command chat.Command) {
	content := *i.Content
	content.Command = command
	i.Content = &content
}

// becomeClick turns a prompt into the click that it stands for.
func (i *Input) becomeClick(click chat.Click) {
	content := *i.Content
	content.Kind = chat.InputClick
	content.Click = click
	content.Text = ""
	i.Content = &content
}

func (i *Input) noteHoldTold(reason HoldReason) { i.ToldHold = reason }

func (i *Input) stage(wording string, now time.Time) {
	i.Stage = Staging
	i.Wording = wording
	i.GivenAt = now
}

// forgetWording is for a staged input that is withdrawn. The agent clears away what is no longer given to it.
func (i *Input) forgetWording() { i.Wording = "" }

func (i *Input) submit() { i.Stage = Submitting }

// takeBackSubmit is for a Submit that was certainly not performed.
func (i *Input) takeBackSubmit() { i.Stage = Staging }

func (i *Input) accept() { i.Stage = Accepted }

func (i *Input) run() {
	i.Stage = Running
	i.Outcome = ""
}

// settle ends the input. Its words are kept only if it may still run.
func (i *Input) settle(outcome chat.Outcome) {
	mayStillRun := outcome.MayStillRun() && i.Wording != "" && !i.isCommand()
	i.Stage = Settled
	i.Outcome = outcome
	if !mayStillRun {
		c := i.Content
		i.Content = &chat.Input{Key: c.Key, Conversation: c.Conversation, Kind: c.Kind, Created: c.Created, From: c.From, To: c.To}
		i.Wording = ""
	}
}

var progressByStage = map[Stage]agent.Progress{
	Stored:     agent.NotGiven,
	Fetching:   agent.NotGiven,
	Staging:    agent.Staged,
	Submitting: agent.Submitted,
	Accepted:   agent.Queued,
	Running:    agent.InTurn,
	Settled:    agent.GivenUp,
}

func (i Input) forAgent() agent.Input {
	text := i.Content.Text
	if i.Content.Skill != "" {
		_, text = chat.CutWord(text)
	}
	var speaker chat.Person
	if from := i.Content.From; !i.Content.To.Direct {
		speaker = chat.Person{ID: from.User, Name: from.Name}
	}
	return agent.Input{
		Key:          i.Key(),
		Tag:          i.Tag,
		Command:      i.Content.Command,
		Text:         text,
		Skill:        i.Content.Skill,
		Speaker:      speaker,
		Extras:       i.Content.Extras,
		MayNameFiles: i.Content.From.Owner,
		Progress:     progressByStage[i.Stage],
		Wording:      i.Wording,
		GivenAt:      i.GivenAt,
	}
}
