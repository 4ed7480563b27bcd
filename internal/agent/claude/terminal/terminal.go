package terminal

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/tmux"
)

// The reasons why a terminal refuses input.
var (
	ErrAway    = errors.New("claude is not in the foreground of its pane")
	ErrChanged = errors.New("the dialog has changed")
)

// Terminal is a Claude in a tmux pane. It can be read and typed into. It has no way to kill, restart or
// resize Claude, so it is safe to use on a pane that a person started and botmux has only adopted.
type Terminal struct {
	Pane tmux.Pane `json:"pane"`
	Instance
}

// Key is the bytes of one key press.
type Key string

// The keys that botmux presses, besides those that package keymap finds.
const (
	KeyEnter     Key = "\r"
	KeyEscape    Key = "\x1b"
	KeyClear     Key = "\x03" // Ctrl+C interrupts a turn, or else empties the box; twice in a row, it quits Claude
	keyBackspace Key = "\x7f"
	keyVimDelete Key = "x"
	keyTab       Key = "\t"
)

// Look reads the screen.
func (t Terminal) Look(ctx context.Context) (Screen, error) {
	shot, err := t.Pane.Shoot(ctx)
	if err != nil {
		return Screen{}, err
	}
	screen := ParseScreen(shot.Capture)
	screen.Size = shot.Size
	screen.Attached = shot.Attached
	flow := flowOf(shot.TTY)
	screen.IsBehind = flow.hasUnreadInput
	screen.IsOutputBlocked = flow.isOutputBlocked
	return screen, nil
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

// PasteMessage is Paste for a prompt or a command. Claude never takes a folded paste for a command, so a
// long command goes in two pastes: its name, and then its arguments. In between it waits for the name to show,
// since an older Claude loses a paste if the next one comes before it is drawn.
func (t Terminal) PasteMessage(ctx context.Context, text string) error {
	name, arguments := cutCommand(text)
	mayBeFolded := len(text) >= maxShownLength || strings.Contains(text, "\n")
	if name == "" || !mayBeFolded {
		return t.Paste(ctx, text)
	}
	if err := t.Paste(ctx, name); err != nil {
		return err
	}
	brief, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	_, _ = t.awaitBox(brief, func(s Screen) bool { return s.Box != "" }) // the box is checked before Enter in any case
	return t.Paste(ctx, arguments)
}

// cutCommand splits a command behind the space that follows its name. Any other text has no name.
func cutCommand(text string) (name, arguments string) {
	end := strings.IndexByte(text, ' ') + 1
	if !strings.HasPrefix(text, "/") {
		end = 0
	}
	return text[:end], text[end:]
}

// Press sends one key.
func (t Terminal) Press(ctx context.Context, key Key) error { return t.write(ctx, string(key)) }

// Keys returns the person's changes to Claude's keys, as they are now. Claude too reads them anew when they change.
func (t Terminal) Keys() keymap.Map {
	keys, _ := keymap.Load(t.ConfigDir) // Claude ignores a broken file too, and doctor names it
	return keys
}

// Perform presses the key that an action has in this Claude.
func (t Terminal) Perform(ctx context.Context, action keymap.Action) error {
	key, found := t.Keys().Key(action)
	if !found {
		return fmt.Errorf("there is no key for %s", keymap.Setting(action))
	}
	return t.Press(ctx, Key(key))
}

func (t Terminal) usesVim() bool { return keymap.LoadPreferences(t.ConfigDir).UsesVim() }

// Redraw makes Claude draw its whole screen again, by sending the signal that a shell's fg sends. Claude
// otherwise draws only what it has changed, and so would never repair what tmux cut off in a resize that Claude missed.
func (t Terminal) Redraw() error { return unix.Kill(t.PID, unix.SIGCONT) }

// Probe types the probe, a character that nobody else would type.
func (t Terminal) Probe(ctx context.Context) error { return t.Paste(ctx, probe) }

// EraseProbe deletes the probe, which the screen shows right before the cursor.
func (t Terminal) EraseProbe(ctx context.Context, s Screen) error {
	if !s.isInserting() && t.usesVim() {
		return t.Press(ctx, keyVimDelete)
	}
	return t.Press(ctx, keyBackspace)
}

// maxErased is how many characters one call of Erase deletes at most.
const maxErased = 1000

// Erase deletes backwards from the cursor, which empties a box that holds this text.
// Unlike KeyClear it interrupts nothing, and does no harm if it comes twice.
func (t Terminal) Erase(ctx context.Context, text string) error {
	return t.write(ctx, strings.Repeat(string(keyBackspace), min(tabWidth*len(text), maxErased)))
}

// write makes sure that the bytes go to Claude, and not to a shell that has taken its place.
func (t Terminal) write(ctx context.Context, data string) error {
	if !t.InForeground() {
		return ErrAway
	}
	return t.Pane.Write(ctx, data)
}
