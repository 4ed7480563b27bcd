package terminal

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/tmux"
)

// Why a terminal refuses to be written to.
var (
	ErrAway    = errors.New("claude is not in the foreground of its pane")
	ErrChanged = errors.New("the dialog has changed")
)

// Terminal is a Claude in a pane. It can be read and typed into, but neither
// killed, restarted nor resized: this is all that botmux holds of an adopted pane.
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
	KeyClear  Key = "\x03" // Ctrl+C: twice on an empty box quits Claude
	KeyStash  Key = "\x13" // Ctrl+S: the draft comes back after the next prompt
	keyUp     Key = "\x1b[A"
	keyDown   Key = "\x1b[B"
)

// Look reads the screen.
func (t Terminal) Look(ctx context.Context) (Screen, error) {
	capture, err := t.Pane.Capture(ctx)
	return ParseScreen(capture), err
}

// LastWords is the end of the screen, which says why a Claude did not start. It is empty if it cannot be read.
func (t Terminal) LastWords(ctx context.Context) string {
	capture, _ := t.Pane.CaptureMore(ctx)
	lines := strings.Split(ParseScreen(capture).Text(), "\n")
	return strings.Join(lines[max(0, len(lines)-15):], "\n")
}

// Paste puts text, which must hold no control bytes, into the box as one bracketed paste.
func (t Terminal) Paste(ctx context.Context, text string) error {
	return t.write(ctx, "\x1b[200~"+text+"\x1b[201~")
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

// Choose moves the cursor to an option, and presses Enter only once it sees it there, in the same dialog.
func (t Terminal) Choose(ctx context.Context, text string, option int) error {
	const poll, lostKey, patience = 15 * time.Millisecond, 400 * time.Millisecond, 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var pressed time.Time
	var repeated bool
	for from := -1; ; time.Sleep(poll) {
		screen, err := t.Look(ctx)
		if err != nil {
			return err
		}
		d := screen.Dialog
		if d.Text != text || !d.Offered(option) {
			return ErrChanged
		}
		// A key may be lost, or only slow. After a repeat, the cursor has to rest before it is believed.
		if (d.Selected == from || repeated) && time.Since(pressed) < lostKey {
			continue
		}
		if d.Selected == option {
			return t.Press(ctx, KeyEnter)
		}
		key := keyDown
		if d.Selected > option {
			key = keyUp
		}
		if err := t.Press(ctx, key); err != nil {
			return err
		}
		repeated, from, pressed = repeated || d.Selected == from, d.Selected, time.Now()
	}
}
