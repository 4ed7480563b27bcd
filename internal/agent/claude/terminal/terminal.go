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
	// arrowTimeout is how long the cursor may take to move before the arrow key counts as lost.
	arrowTimeout = 400 * time.Millisecond
)

// Choose picks an option in the dialog that has this text. It moves the cursor one option at a time, and
// presses Enter only when it sees the cursor on the option. It returns ErrChanged if it sees another dialog.
func (t Terminal) Choose(ctx context.Context, text string, option int) error {
	ctx, cancel := context.WithTimeout(ctx, chooseTimeout)
	defer cancel()

	var pressedAt time.Time // when the last arrow key was pressed
	pressedOn := -1         // the option that was selected then
	repeatedKey := false
	for ; ; time.Sleep(choosePoll) {
		screen, err := t.Look(ctx)
		if err != nil {
			return err
		}
		dialog := screen.Dialog
		if dialog.Text != text || !dialog.Offered(option) {
			return ErrChanged
		}
		// A key that seemed lost may only have been slow. So once a key has been repeated, the cursor
		// can move twice, and its position is trusted only after the full timeout.
		cursorIsStuck := dialog.Selected == pressedOn
		cursorMayMove := cursorIsStuck || repeatedKey
		if cursorMayMove && time.Since(pressedAt) < arrowTimeout {
			continue
		}
		if dialog.Selected == option {
			return t.Press(ctx, KeyEnter)
		}
		key := keyDown
		if dialog.Selected > option {
			key = keyUp
		}
		if err := t.Press(ctx, key); err != nil {
			return err
		}
		if cursorIsStuck {
			repeatedKey = true
		}
		pressedOn = dialog.Selected
		pressedAt = time.Now()
	}
}
