package terminal

import "time"

const (
	// repaste is how long a paste may take to show before it counts as lost.
	repaste = 5 * time.Second
	// reenter is how long Claude must have sat idle on our text before Enter counts as lost.
	reenter   = time.Second
	maxEnters = 3
)

// Stage is how far a text has come.
type Stage uint8

// The stages. Each is stored before its step is taken, so the step may not have happened.
const (
	Unsent Stage = iota
	Pasted
	Entered
)

// Attempt is the text that has the use of the input box.
type Attempt struct {
	Text  string
	Stage Stage
	// Since is the time since its last step, Rested the time that Claude has been at rest.
	Since, Rested time.Duration
	Enters        int
	// Held is how long it has been seen to wait for a question.
	Held time.Duration
	// Leftover is an earlier text of ours that Claude may have put back into the box.
	Leftover string
}

// Move is the next step of typing.
type Move uint8

// The moves.
const (
	Wait       Move = iota // look again shortly
	Taken                  // the entered text has left the box
	HoldDialog             // a question has to be answered first
	HoldDraft              // someone's words are in the box
	DoPaste
	DoEnter
	DoClear // the box holds our leftover
)

// Next decides the next step from a look at the screen and a status read after it.
// It never presses Enter unless the box is seen to hold the text, and never pastes an entered text again.
func Next(a Attempt, s Screen, state State) Move {
	ours := s.Holds(a.Text)
	switch {
	case a.Stage == Entered && !ours:
		return Taken
	case a.Stage == Pasted && ours && s.Deferred:
		return DoEnter // the question cannot be answered until our text is out of its way
	case a.Stage == Entered && s.Deferred && a.Enters == 0 && a.Held >= repaste:
		return DoEnter // likewise after a crash just before Enter: one that was sent would have landed by now
	case state == Waiting, !s.HasBox:
		return HoldDialog
	case a.Stage == Entered && a.Rested >= reenter && a.Since >= reenter && a.Enters < maxEnters:
		return DoEnter
	case a.Stage == Entered:
		return Wait
	case a.Stage == Pasted && ours:
		return DoEnter
	case s.Box == "" && (a.Stage == Unsent || a.Since >= repaste):
		return DoPaste
	case a.Stage == Pasted && a.Since < repaste:
		return Wait
	case a.Leftover != "" && s.Holds(a.Leftover) && state.AtRest():
		return DoClear
	}
	return HoldDraft
}
