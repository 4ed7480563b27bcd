package terminal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/keymap"
)

const (
	// cursorRest is how long the cursor must stand still before we rely on where it is.
	// Some 150 ms after Claude draws its trust dialog, it resets the cursor.
	cursorRest = 400 * time.Millisecond
	// wordsChecked is how many characters of a person's words even a narrow option shows.
	wordsChecked = 6
)

// The directions in which the cursor moves. They are the results of cmp.Compare(wanted, selected).
const (
	up      = -1
	arrived = 0
	down    = 1
)

// aim says in which direction the cursor has to go.
// It returns ErrChanged if the screen is not that of the dialog which is meant.
type aim func(Screen) (direction int, err error)

// Chooser answers the dialogs of a terminal, by moving their cursor as a person would.
type Chooser struct{ terminal Terminal }

// Chooser returns the chooser for this terminal's dialogs.
func (t Terminal) Chooser() Chooser { return Chooser{terminal: t} }

// Choose picks an option in the dialog that has this text. It returns ErrChanged if it sees another dialog.
func (c Chooser) Choose(ctx context.Context, text string, option int) error {
	return c.ChooseWithWords(ctx, text, option, "")
}

// ChooseWithWords is Choose, and types one line into the option first if that takes words.
func (c Chooser) ChooseWithWords(ctx context.Context, text string, option int, words string) error {
	ctx, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	screen, err := c.moveCursor(ctx, func(s Screen) (int, error) {
		if s.Dialog.Text != text || !s.Dialog.Offered(option) {
			return 0, ErrChanged
		}
		return cmp.Compare(option, s.Dialog.Selected), nil
	})
	switch {
	case err != nil:
		return err
	case screen.Dialog.TakesWords(option):
		return c.enterWords(ctx, screen, words)
	}
	return c.terminal.Perform(ctx, keymap.Accept)
}

// Approve says a plain yes in a permission dialog, if isMeant holds for the screen on which it would do so.
func (c Chooser) Approve(ctx context.Context, isMeant func(Screen) bool) error {
	ctx, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	screen, err := c.moveCursor(ctx, towards(isApproval, up))
	if err != nil {
		return err
	}
	if !isMeant(screen) {
		return ErrChanged
	}
	return c.terminal.Perform(ctx, keymap.Accept)
}

// Refuse says no in a permission dialog for which isMeant holds, with a reason of one line. Claude ends
// its turn after a bare no, but goes on after one that has a reason, as it does when a hook denies.
func (c Chooser) Refuse(ctx context.Context, isMeant func(Screen) bool, reason string) error {
	ctx, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	screen, err := c.terminal.Look(ctx)
	if err != nil || !isMeant(screen) {
		return cmp.Or(err, ErrChanged)
	}
	screen, err = c.moveCursor(ctx, towards(refusal.MatchString, down))
	if err != nil {
		return err
	}
	switch {
	case screen.Panel.Whole && !isMeant(screen): // in a small pane, the request has scrolled out of sight by now
		return ErrChanged
	case screen.Panel.Says("to amend"):
		screen, err = c.writeAndWatch(ctx, screen, string(keyTab))
		if err != nil {
			return err
		}
	case !screen.isRefusalAField():
		return c.terminal.Perform(ctx, keymap.Accept) // this dialog has no room for a reason
	}
	return c.enterWords(ctx, screen, reason)
}

// isRefusalAField reports whether words can be typed into the No under the cursor right now. That is so for a plan's No,
// and for one that Tab has opened. Any other long No is a plain option: its panel mentions Enter, or it is marked "(esc)".
func (s Screen) isRefusalAField() bool {
	wasOpened := s.Dialog.Focus != "No" && !s.Panel.hints("enter") && !s.Panel.Says("(esc)")
	return asksForWords.MatchString(s.Dialog.Focus) || wasOpened
}

// towards aims at the option whose label is wanted. If that is not on the screen, it goes the way of ifHidden.
func towards(isWanted func(label string) bool, ifHidden int) aim {
	return func(s Screen) (int, error) {
		option := slices.IndexFunc(s.Dialog.Options, isWanted)
		switch {
		case s.HasBox:
			return 0, ErrChanged
		case isWanted(s.Dialog.Focus):
			return arrived, nil
		case option < 0, option == s.Dialog.Selected:
			return ifHidden, nil
		}
		return cmp.Compare(option, s.Dialog.Selected), nil
	}
}

// moveCursor moves the cursor one option at a time, and returns the screen on which it has come to rest at its aim.
//
// It presses an arrow key only once the last press has shown, since a press that does not show may just be late.
// It moves the cursor at least once, which proves that the dialog is live, and not an old picture of a slow Claude's.
func (c Chooser) moveCursor(ctx context.Context, target aim) (Screen, error) {
	screen, err := c.awaitRest(ctx)
	hasMoved := screen.Panel.Whole && len(screen.Dialog.Options) == 1 // there is nowhere to go
	for hasRested := true; err == nil; {
		var direction int
		direction, err = target(screen)
		switch {
		case err != nil:
		case direction != arrived:
			screen, err = c.step(ctx, screen, direction)
			hasMoved = true
			hasRested = false
		case !hasMoved:
			screen, err = c.stepAwayAndBack(ctx, screen)
			hasMoved = true
			hasRested = false
		case hasRested:
			return screen, nil
		default:
			screen, err = c.awaitRest(ctx)
			hasRested = true
		}
	}
	return Screen{}, err
}

func (c Chooser) stepAwayAndBack(ctx context.Context, from Screen) (Screen, error) {
	direction := up
	if from.Dialog.Selected == 0 {
		direction = down
	}
	away, err := c.step(ctx, from, direction)
	if err != nil || away.HasBox {
		return Screen{}, cmp.Or(err, ErrChanged)
	}
	return c.step(ctx, away, -direction)
}

func (c Chooser) step(ctx context.Context, from Screen, direction int) (Screen, error) {
	action := keymap.Next
	if direction == up {
		action = keymap.Previous
	}
	if err := c.terminal.Perform(ctx, action); err != nil {
		return Screen{}, err
	}
	return c.awaitChange(ctx, from)
}

// enterWords types into the option under the cursor, and confirms it once that shows.
func (c Chooser) enterWords(ctx context.Context, before Screen, words string) error {
	after, err := c.writeAndWatch(ctx, before, pasteStart+words+pasteEnd)
	if err != nil {
		return err
	}
	// An older Claude in a narrow pane draws no cursor now, so the words are looked for too.
	isSameOption := after.Dialog.Focus != "" && after.Dialog.Selected == before.Dialog.Selected
	showsWords := after.Panel.Says(fmt.Sprintf("%.*s", wordsChecked, words)) && !isApproval(after.Dialog.Focus)
	hasTakenWords := isSameOption || showsWords
	if after.HasBox || !hasTakenWords {
		return ErrChanged
	}
	return c.terminal.Press(ctx, KeyEnter)
}

func (c Chooser) writeAndWatch(ctx context.Context, before Screen, data string) (Screen, error) {
	if err := c.terminal.write(ctx, data); err != nil {
		return Screen{}, err
	}
	return c.awaitChange(ctx, before)
}

// awaitChange waits until the cursor has moved, or the option under it has changed.
func (c Chooser) awaitChange(ctx context.Context, before Screen) (Screen, error) {
	return c.terminal.await(ctx, func(s Screen) bool { return !hasSameCursor(before, s) })
}

func hasSameCursor(a, b Screen) bool {
	return a.Dialog.Selected == b.Dialog.Selected && a.Dialog.Focus == b.Dialog.Focus
}

// awaitRest waits until Claude has read all its input, and the cursor has stood still for a while.
func (c Chooser) awaitRest(ctx context.Context) (Screen, error) {
	var last Screen
	for stillSince := time.Now(); ; time.Sleep(lookPause) {
		screen, err := c.terminal.Look(ctx)
		if screen.IsBehind || !hasSameCursor(last, screen) {
			stillSince = time.Now()
		}
		if err != nil || time.Since(stillSince) >= cursorRest {
			return screen, err
		}
		last = screen
	}
}

// ShowDeferred brings up a dialog that Claude holds back while a person is writing.
// It reports whether it has put their draft away for that, which the stash key brings back.
func (c Chooser) ShowDeferred(ctx context.Context) (hasStashed bool, err error) {
	screen, err := c.terminal.Look(ctx)
	if err != nil || !screen.Deferred {
		return false, err
	}
	hasDraft := !screen.isBoxEmpty()
	if hasDraft && screen.HasStash {
		return false, ErrChanged
	}
	if hasDraft {
		if err := c.terminal.Perform(ctx, keymap.Stash); err != nil {
			return false, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	_, err = c.awaitChange(ctx, screen)
	return hasDraft, err
}
