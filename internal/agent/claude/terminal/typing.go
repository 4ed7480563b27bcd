package terminal

import (
	"strings"
	"time"
)

const (
	// reactionTime is how long Claude may take to show a paste or a key before it is probed.
	reactionTime = time.Second
	// probeTimeout is how long Claude may take to show the probe, or that it was erased, before that is tried again.
	probeTimeout = 5 * time.Second
	// maxEnters is how often Enter is pressed for one text at most.
	maxEnters = 3
)

// probe is a character that we type to find out whether a paste or an Enter was lost. One that does not show may
// still be on its way through a slow Claude. But once the probe, which was typed after it, shows, it is known to be lost.
const probe = "⌁"

// ProbePhase is how far a probe has come since the last paste or Enter.
type ProbePhase uint8

// The phases of a probe.
const (
	NotProbed   ProbePhase = iota
	ProbeTyped             // it has not shown yet
	ProbeErased            // it has shown, and the key that erases it was pressed
	ProbeUnsure            // one may have been typed before a restart, and only another can tell
)

// MayBeOnItsWay reports whether a probe could still turn up in the box.
func (p ProbePhase) MayBeOnItsWay() bool { return p == ProbeTyped || p == ProbeUnsure }

// Stage is how far the typing of a text has come.
type Stage uint8

// The stages. Each is stored before its step is taken, so after a crash the step may not have happened.
const (
	NotPasted Stage = iota
	Pasted
	Entered
)

// Attempt describes the text that is being typed into the input box. Only one is typed at a time.
type Attempt struct {
	Text  string
	Stage Stage
	// Since is how long ago we last typed something.
	Since time.Duration
	// Steady is how long nothing has happened: no typing, no change of Claude's status and no stall.
	Steady time.Duration
	Probe  ProbePhase
	// Enters counts the times that Enter was pressed for the text.
	Enters int
	// Leftover is an earlier text of ours that may be in the box.
	Leftover string
	// LeftoverMayCome says that Leftover was pasted and never submitted, so a slow Claude may yet draw it.
	LeftoverMayCome bool
	// Placeholder is how the box has shown the last text of ours, if that was folded.
	Placeholder string
	// WantsDraftBack says that there is no text to type, and that a draft which we put away is to be returned.
	WantsDraftBack bool
}

// Move is the next step of typing.
type Move uint8

// The moves.
const (
	Wait  Move = iota // look again shortly
	Taken             // the entered text has left the box

	HoldDialog     // a question has to be answered first
	HoldDraft      // someone's words are in the box
	HoldStalled    // Claude does not react
	HoldUnreadable // there is neither a box nor a dialog
	HoldTooTall    // the box cannot show the text
	HoldNoEnter    // Enter does not submit the text

	DoPaste      // paste the text
	DoEnter      // press Enter
	DoClear      // empty the box, which holds a text of ours that is not to be submitted as it is
	DoProbe      // type the probe
	DoEraseProbe // erase it
	DoUnstash    // bring the person's draft back
)

// Next decides the next step from a look at the screen and a status read after it.
//
// It never presses Enter unless the box is seen to hold the text, and never pastes an entered
// text again. It repeats a paste or an Enter only when a probe has shown the last one to be lost.
func Next(a Attempt, s Screen, state State) Move {
	boxTakesKeys := s.HasBox && (state != Waiting || s.Deferred)
	switch {
	case s.IsBehind:
		return waitOr(HoldStalled, a)
	case boxTakesKeys && strings.HasSuffix(s.Box, probe):
		return nextWithProbeShown(a, s)
	case a.Stage == Entered && !s.Holds(a.Text) && (s.showsPartOf(a.Text) || s.ShowsCropped(a.Text)):
		return waitOr(HoldTooTall, a) // the pane has shrunk, and the Enter may never have been sent
	case a.Stage == Entered && !s.HoldsAs(a.Text, a.Placeholder):
		return Taken
	case a.Stage == Entered && boxTakesKeys:
		return nextAfterEnter(a)
	case a.Stage == Pasted && boxTakesKeys && s.HoldsAs(a.Text, a.Placeholder):
		return nextWithPasteShown(a, s) // also if Deferred: the question cannot be answered until our text is out of its way
	case boxTakesKeys && s.holdsLeftover(a):
		return DoClear
	case state == Waiting, s.Dialog.Text != "":
		return HoldDialog
	case !s.HasBox:
		return HoldUnreadable
	case a.Stage == Pasted:
		return nextAfterPaste(a, s)
	case a.Probe == ProbeTyped && a.Since < probeTimeout:
		return Wait // the last text's probe is still on its way
	case s.isBoxEmpty() && (a.LeftoverMayCome || a.Probe == ProbeUnsure):
		return repeatIfLost(DoPaste, a)
	case s.isBoxEmpty() && a.WantsDraftBack:
		return DoUnstash
	case s.isBoxEmpty():
		return DoPaste
	}
	return HoldDraft
}

func (s Screen) isBoxEmpty() bool { return s.Box == "" && !s.Scrolled }

func (s Screen) holdsLeftover(a Attempt) bool {
	return a.Leftover != "" && (s.HoldsAs(a.Leftover, a.Placeholder) || s.showsPartOf(a.Leftover))
}

// waitOr gives Claude its time to react before a move is made.
func waitOr(move Move, a Attempt) Move {
	if a.Since < reactionTime {
		return Wait
	}
	return move
}

// nextWithProbeShown erases the probe, unless that may have been done and not drawn yet, as before a restart.
// A second key would take the last character of the text.
func nextWithProbeShown(a Attempt, s Screen) Move {
	wasJustErased := a.Probe == ProbeErased && a.Since < probeTimeout
	mayBeErased := a.Probe != ProbeTyped
	mayBeOutdated := s.IsOutputBlocked || a.Since < reactionTime
	if wasJustErased || (mayBeErased && mayBeOutdated) {
		return waitOr(HoldStalled, a)
	}
	return DoEraseProbe
}

// nextWithPasteShown keeps Enter back while a probe is on its way, which would be submitted with the text.
func nextWithPasteShown(a Attempt, s Screen) Move {
	switch {
	case !a.Probe.MayBeOnItsWay():
		return DoEnter
	case s.cutOff:
		return waitOr(DoClear, a) // the probe may be in a row that cannot be seen
	}
	return repeatIfLost(DoEnter, a)
}

// nextAfterPaste is for a box that does not hold the pasted text alone.
func nextAfterPaste(a Attempt, s Screen) Move {
	canBeFolded := !isFolded(a.Text) && !strings.HasPrefix(a.Text, "/")
	switch {
	case s.isBoxEmpty():
		return repeatIfLost(DoPaste, a)
	case s.showsPartOf(a.Text) && canBeFolded:
		return DoClear // a second paste is always folded
	case s.showsPartOf(a.Text), s.ShowsCropped(a.Text), s.cutOff && s.Scrolled:
		return HoldTooTall
	}
	return waitOr(HoldDraft, a)
}

// nextAfterEnter is for a box that still holds the entered text.
func nextAfterEnter(a Attempt) Move {
	if a.Enters >= maxEnters {
		return waitOr(HoldNoEnter, a)
	}
	return repeatIfLost(DoEnter, a)
}

// repeatIfLost allows a paste or an Enter to be repeated, once a probe has shown that the first one is lost.
// The pause after the probe lets the transcript tell of a text that a person has submitted.
func repeatIfLost(again Move, a Attempt) Move {
	switch {
	case a.Steady < reactionTime:
		return Wait
	case a.Probe == ProbeErased:
		return again
	case a.Probe == NotProbed, a.Probe == ProbeUnsure, a.Since >= probeTimeout:
		return DoProbe
	}
	return HoldStalled
}
