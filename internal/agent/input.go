package agent

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// Input is a prompt or a command for the agent.
type Input struct {
	Key chat.InputKey
	// Tag is six random letters and digits by which the agent can recognise the input in its own records.
	Tag string

	// Either Command is set, or the prompt's Text and Extras are.
	Command chat.Command
	Text    string
	Extras  chat.Extras
	// Skill, if set, is run with Text as its arguments.
	Skill string
	// Speaker is who wrote it, if several people talk to the agent.
	Speaker chat.Person
	// MayNameFiles says that the sender may have the agent read any file by naming it.
	MayNameFiles bool

	Progress Progress
	// Wording and GivenAt are set from the time that the input is first staged.
	Wording string
	GivenAt time.Time
}

// IsCommand reports whether the input is a command and not a prompt.
func (i Input) IsCommand() bool { return i.Command.Verb != "" }

// Progress is how far an input has come. Giving one to an agent takes two
// effects, Stage and Submit. Each is committed before it is performed, so after
// a crash the last one may or may not have happened.
type Progress uint8

// The steps of an input's way.
const (
	NotGiven  Progress = iota
	Staged             // the agent may hold it, and will not run it without Submit
	Submitted          // the agent may have taken it
	Queued             // the agent has taken it, for a later turn
	InTurn             // the open turn serves it
	GivenUp            // its sender was told that it did not run, but it may still turn up
)

// Delivery says what can be done now to get an input to the agent.
// At most one of Step and Obstacle is set. With neither, there is nothing to do yet.
type Delivery struct {
	// Input is empty for a StepPrepare that only tidies up.
	Input chat.InputKey
	Step  Step
	// Wording is the exact text that a Stage would hand over.
	Wording  string
	Obstacle Obstacle
	// Setting comes with ObstacleSetting, and names it as the agent's own manual does.
	Setting string
}

// Step names the effect that is safe to perform next.
type Step string

// The steps. An agent offers StepStage or StepSubmit a second time only if it is
// certain that this cannot make the input run twice.
const (
	StepPrepare Step = "prepare"
	StepStage   Step = "stage"
	StepSubmit  Step = "submit"
)

// Obstacle is a reason why the agent cannot take an input.
type Obstacle string

// The obstacles.
const (
	ObstacleBusy        Obstacle = "busy"         // it takes none until its turn has ended
	ObstacleQuestion    Obstacle = "question"     // it waits for an answer
	ObstacleDraft       Obstacle = "draft"        // a person is writing to it
	ObstacleSecondDraft Obstacle = "second_draft" // the same, and their draft cannot be set aside, since another has been
	ObstacleUnreachable Obstacle = "unreachable"  // it does not respond
	ObstacleUnreadable  Obstacle = "unreadable"   // it cannot be told what its terminal would do with an input
	ObstacleTooSmall    Obstacle = "too_small"    // the same, because its terminal is too small
	ObstacleSetting     Obstacle = "setting"      // one of its settings is in the way
)
