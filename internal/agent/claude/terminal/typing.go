package terminal

import "time"

const (
	// pasteTimeout is how long a paste may take to show before it counts as lost.
	pasteTimeout = 5 * time.Second
	// enterTimeout is how long Claude must have been idle, with our text in the box,
	// before Enter counts as lost.
	enterTimeout = time.Second
	// maxEnters is how often Enter is pressed for one text at most.
	maxEnters = 3
)

// Stage is how far the typing of a text has come.
type Stage uint8

// The stages. Each is stored before its step is taken, so after a crash the step may not have happened.
const (
	Unsent Stage = iota
	Pasted
	Entered
)

// Attempt describes the text that is being typed into the input box. Only one is typed at a time.
type Attempt struct {
	Text  string
	Stage Stage
	// Since is the time since the text was last pasted or entered.
	Since time.Duration
	// Rested is how long Claude has had no turn running.
	Rested time.Duration
	// Enters counts the times that Enter was pressed for the text.
	Enters int
	// Held is how long a question on the screen has been seen to hold up the text.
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
	DoPaste                // paste the text
	DoEnter                // press Enter
	DoClear                // empty the box, which holds the attempt's Leftover
)

// Next decides the next step from a look at the screen and a status read after it.
// It never presses Enter unless the box is seen to hold the text, and never pastes an entered text again.
func Next(a Attempt, s Screen, state State) Move {
	ours := s.Holds(a.Text)
	// After a crash between storing Entered and pressing Enter. An Enter that was sent would have landed by now.
	enterNeverSent := a.Enters == 0 && a.Held >= pasteTimeout
	enterLost := a.Rested >= enterTimeout && a.Since >= enterTimeout
	switch {
	case a.Stage == Entered && !ours:
		return Taken
	case a.Stage == Pasted && ours && s.Deferred:
		return DoEnter // the question cannot be answered until our text is out of its way
	case a.Stage == Entered && s.Deferred && enterNeverSent:
		return DoEnter // for the same reason
	case state == Waiting, !s.HasBox:
		return HoldDialog
	case a.Stage == Entered && enterLost && a.Enters < maxEnters:
		return DoEnter
	case a.Stage == Entered:
		return Wait
	case a.Stage == Pasted && ours:
		return DoEnter
	case s.Box == "" && (a.Stage == Unsent || a.Since >= pasteTimeout):
		return DoPaste
	case a.Stage == Pasted && a.Since < pasteTimeout:
		return Wait
	case a.Leftover != "" && s.Holds(a.Leftover) && state.AtRest():
		return DoClear
	}
	return HoldDraft
}
