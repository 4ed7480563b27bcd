package claude

import (
	"context"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

// This file has the keys that the typist presses. What it observes and reports is in typist.go and tidy.go.

// prepare performs agent.Prepare: a key press that submits nothing, such as typing a probe or emptying the box.
// It looks at the screen again first, since that may have changed since the report.
func (t *typist) prepare(ctx context.Context, observed terminal.Status) error {
	if t.hasOpenedUsage(observed) {
		return t.closeUsage(ctx)
	}
	if t.hasRewindEnded {
		return t.finishRewind(ctx)
	}
	pane, attempt := t.saved.Terminal, t.attemptFor(t.toPrepare)
	move, screen := t.nextMove(ctx, attempt, observed)
	var err error
	switch move {
	case terminal.DoProbe:
		t.probe = terminal.ProbeTyped
		err = pane.Probe(ctx)
	case terminal.DoEraseProbe:
		t.probe = terminal.ProbeErased
		err = pane.EraseProbe(ctx, screen)
	case terminal.DoClear:
		err = t.emptyBox(ctx, attempt.Text+attempt.Leftover)
	case terminal.DoUnstash:
		t.saved.OwesDraft = false // a second press would put it away again
		err = pane.Perform(ctx, keymap.Stash)
	default:
		return nil
	}
	t.lastTypedAt = time.Now()
	return err
}

// emptyBox removes a text of ours from the box. Ctrl+C does that best, but
// it would interrupt a turn, and a second one could make a slow Claude quit.
func (t *typist) emptyBox(ctx context.Context, text string) error {
	pane := t.saved.Terminal
	t.lastClear = time.Now()
	status, _ := pane.Status()
	if !status.State.AtRest() || t.hasPressedCtrlC {
		return pane.Erase(ctx, text)
	}
	t.hasPressedCtrlC = true
	return pane.Press(ctx, terminal.KeyClear)
}

func (t *typist) paste(ctx context.Context, input agent.Input) error {
	err := t.saved.Terminal.PasteMessage(ctx, input.Wording)
	t.noteTyped()
	clear(t.enters)
	t.hasPressedCtrlC = false
	return err
}

func (t *typist) noteTyped() {
	t.lastTypedAt = time.Now()
	t.probe = terminal.NotProbed
}

// submit looks once more before it presses Enter. The commit has taken time, and
// an Enter that reached a permission dialog would approve it.
func (t *typist) submit(ctx context.Context, input agent.Input, observed terminal.Status) error {
	move, _ := t.nextMove(ctx, t.attemptFor(input), observed)
	if move != terminal.DoEnter {
		if input.Progress == agent.Staged {
			t.reader.emit(agent.Event{Kind: agent.InputNotSubmitted, Input: input.Key})
		}
		return nil
	}

	key, _ := t.saved.Terminal.Keys().Key(keymap.Submit)
	err := t.saved.Terminal.Press(ctx, terminal.Key(key))
	t.noteTyped()
	t.enters[key]++
	return err
}

// interrupt presses the key that stops Claude. It does not press it again while Claude has yet to read the first press.
func (t *typist) interrupt(ctx context.Context) error {
	pane := t.saved.Terminal
	if t.lastEscape.After(t.lastTypedAt) {
		screen, err := t.console.look(ctx)
		if err != nil || screen.IsBehind {
			return err
		}
	}
	err := pane.Interrupt(ctx)
	t.lastEscape = time.Now()
	return err
}

func (t *typist) stashDraft(ctx context.Context) error {
	screen, err := t.console.look(ctx)
	// On an empty box, the same key would bring a stashed draft back.
	if err != nil || screen.Box == "" || screen.IsBehind || screen.HasStash {
		return err
	}
	return t.saved.Terminal.Perform(ctx, keymap.Stash)
}
