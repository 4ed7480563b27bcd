package terminal

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/tmux"
)

// The reasons why a terminal refuses input.
var (
	ErrAway    = errors.New("claude is not in the foreground of its pane")
	ErrChanged = errors.New("the dialog has changed")
)

// Terminal is a Claude in a tmux pane. It can be read and typed into. It has no way to kill, restart or
// resize anything, so it is safe to use on a pane that a person started and botmux has only adopted.
type Terminal struct {
	Pane tmux.Pane `json:"pane"`
	Instance
}

// Key is the bytes of one key press.
type Key string

// The keys that botmux presses.
const (
	KeyEnter  Key = "\r"
	KeyEscape Key = "\x1b"
	KeyClear  Key = "\x03" // Ctrl+C empties the box; twice on an empty box, it quits Claude
	KeyStash  Key = "\x13" // Ctrl+S puts a draft away until the next prompt has been submitted
	keyUp     Key = "\x1b[A"
	keyDown   Key = "\x1b[B"
)

// Look reads the screen.
func (t Terminal) Look(ctx context.Context) (Screen, error) {
	capture, err := t.Pane.Capture(ctx)
	return ParseScreen(capture), err
}

// lastOutputRows is the number of rows that LastOutput returns at most.
const lastOutputRows = 15

// LastOutput returns the last rows of the screen, which usually say why a Claude did not start.
// It is empty if the screen cannot be read.
func (t Terminal) LastOutput(ctx context.Context) string {
	capture, _ := t.Pane.CaptureMore(ctx)
	lines := strings.Split(ParseScreen(capture).Text(), "\n")
	return strings.Join(lines[max(0, len(lines)-lastOutputRows):], "\n")
}

// The sequences around a bracketed paste.
const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// Paste puts text, which must hold no control bytes, into the box as one bracketed paste.
func (t Terminal) Paste(ctx context.Context, text string) error {
	return t.write(ctx, pasteStart+text+pasteEnd)
}

// Press sends one key.
func (t Terminal) Press(ctx context.Context, key Key) error { return t.write(ctx, string(key)) }

// write makes sure that the bytes go to Claude, and not to a shell that has taken its place.
func (t Terminal) write(ctx context.Context, data string) error {
	if !t.InForeground() {
		return ErrAway
	}
	return t.Pane.Write(ctx, data)
}

const (
	// chooseTimeout limits the whole of Choose.
	chooseTimeout = 5 * time.Second
	// choosePoll is the pause between two looks at the dialog.
	choosePoll = 15 * time.Millisecond
	// cursorRest is how long the cursor must stand still before we rely on where it is. An arrow key
	// may be slow or lost, and some 150 ms after Claude draws its trust dialog, it resets the cursor.
	cursorRest = 400 * time.Millisecond
)

// Choose picks an option in the dialog that has this text. It moves the cursor one option at a time, and presses
// Enter only when the cursor has come to rest on the option. It returns ErrChanged if it sees another dialog.
func (t Terminal) Choose(ctx context.Context, text string, option int) error {
	ctx, cancel := context.WithTimeout(ctx, chooseTimeout)
	defer cancel()

	lastSelected := -1
	var stillSince time.Time // when the cursor last moved, or was told to
	for ; ; time.Sleep(choosePoll) {
		screen, err := t.Look(ctx)
		if err != nil {
			return err
		}
		dialog := screen.Dialog
		if dialog.Text != text || !dialog.Offered(option) {
			return ErrChanged
		}
		hasMoved := dialog.Selected != lastSelected
		if hasMoved {
			lastSelected = dialog.Selected
			stillSince = time.Now()
		}
		isAtRest := time.Since(stillSince) >= cursorRest
		isOnOption := dialog.Selected == option
		if isOnOption && isAtRest {
			return t.Press(ctx, KeyEnter)
		}
		needsArrow := !isOnOption && (hasMoved || isAtRest)
		if !needsArrow {
			continue
		}
		key := keyDown
		if dialog.Selected > option {
			key = keyUp
		}
		if err := t.Press(ctx, key); err != nil {
			return err
		}
		stillSince = time.Now()
	}
}
