package terminal

import (
	"context"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/keymap"
)

// KeyGap keeps two presses of Esc or Ctrl+C apart, since together they mean something else.
const KeyGap = 1500 * time.Millisecond

// Interrupt presses the key that gets Claude out of what it is doing.
func (t Terminal) Interrupt(ctx context.Context) error {
	status, _ := t.Status() // with no pid file, it is at a dialog of its start
	if status.State == Waiting || status.State == "" {
		return t.Perform(ctx, keymap.Dismiss)
	}
	if t.usesVim() {
		wasEnough, err := t.leaveInsertMode(ctx, status)
		if wasEnough || err != nil {
			return err
		}
	}
	key, found := t.Keys().Key(keymap.Interrupt)
	switch {
	case found:
		return t.Press(ctx, Key(key))
	case status.State == Busy:
		return t.Press(ctx, KeyClear)
	}
	return t.Press(ctx, KeyEscape)
}

// leaveInsertMode presses Esc, which interrupts only outside vim's insert mode. The
// screen does not always say which mode it is, so this reports whether it has interrupted.
func (t Terminal) leaveInsertMode(ctx context.Context, before Status) (hasInterrupted bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, keyTimeout)
	defer cancel()
	if err := t.Press(ctx, KeyEscape); err != nil {
		return false, err
	}
	for readAt := time.Now(); time.Since(readAt) < KeyGap; time.Sleep(lookPause) {
		screen, err := t.Look(ctx)
		if err != nil {
			return false, err
		}
		if screen.IsBehind {
			readAt = time.Now()
		}
	}
	after, _ := t.Status()
	return !after.Changed.Equal(before.Changed), nil
}
