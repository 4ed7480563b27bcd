//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
)

// sitDown starts a Claude in the people's own tmux, under a shell. Only the stand-in gets the flag.
func (w *world) sitDown(ctx context.Context, m *machine, session string, flag ...string) (terminal.Terminal, error) {
	if w.claude != "" {
		flag = nil
	}
	var pane tmux.Pane
	err := m.within(func() (err error) {
		pane, err = m.Desk(ctx, session, slices.Concat([]string{"sh", "-c", `"$@"; exit`, "sh", w.Claude}, w.claudeArgs(), flag)...)
		return err
	})
	for t := (terminal.Terminal{Pane: pane}); err == nil; err = ctx.Err() {
		if listing, ok := w.findPane(ctx, session); ok && shows(ctx, t, "") {
			t.Instance, _ = terminal.Find(proc.Snapshot(), listing.PID) // one that is not found has no status
			if status, _ := t.Status(); status.State == terminal.Idle {
				return t, nil
			}
		}
		sleep(ctx, 20*time.Millisecond)
	}
	return terminal.Terminal{}, fmt.Errorf("start a Claude at the desk: %w", err)
}

// neighbour keeps a Claude busy that no conversation is bound to, in the same directory as all the others.
func (w *world) neighbour(ctx context.Context, m *machine) {
	if w.hasCodex() {
		w.codexNeighbour(ctx)
		return
	}
	session := "neighbour" + string(m.name)
	w.tmux.RLock()
	t, err := w.sitDown(ctx, m, session)
	w.tmux.RUnlock()
	if err != nil && ctx.Err() == nil {
		w.fail(err)
	}
	for d := w.dice(session); err == nil && sleep(ctx, d.upTo(time.Second)); {
		w.tmux.RLock()
		if shows(ctx, t, "") {
			enter(ctx, t, pick(d, neighbourMark, neighbourMark, "[lark:abc123] "+neighbourMark, clearCommand))
		}
		w.tmux.RUnlock()
	}
}

func (w *world) panes(ctx context.Context) []tmux.Listing {
	var all []tmux.Listing
	for _, m := range w.machines {
		managed, _ := tmux.Private(m.StateDir).Panes(ctx) // a server that is not running has none
		desk, _ := m.DeskServer().Panes(ctx)
		all = slices.Concat(all, managed, desk)
	}
	return slices.DeleteFunc(all, func(l tmux.Listing) bool { return l.Dead })
}

func (w *world) findPane(ctx context.Context, session string) (tmux.Listing, bool) {
	for _, pane := range w.panes(ctx) {
		if pane.Session == session {
			return pane, true
		}
	}
	return tmux.Listing{}, false
}

// paneOf finds a conversation's terminal as a person would: by its messages on the screen.
func (w *world) paneOf(ctx context.Context, p *place) (tmux.Listing, bool) {
	if session, known := p.session.Load().(string); known {
		return w.findPane(ctx, session)
	}
	for _, pane := range w.panes(ctx) {
		if screen, _ := pane.Capture(ctx); strings.Contains(screen, string(p.name)+"m") {
			p.session.Store(pane.Session)
			return pane, true
		}
	}
	return tmux.Listing{}, false
}

func (w *world) screens() (text string) {
	for _, pane := range w.panes(context.Background()) {
		capture, _ := pane.Capture(context.Background()) // it shows as empty
		text += fmt.Sprintf("\n%s, pid %d:\n%s\n", pane.Session, pane.PID, terminal.ParseScreen(capture).Text())
	}
	return text
}

// shows reports whether the input box is there, and holds just this text.
func shows(ctx context.Context, t terminal.Terminal, text string) bool {
	screen, _ := t.Look(ctx) // one that cannot be read has no box
	return screen.HasBox && screen.Box == text
}

func boxOf(ctx context.Context, t terminal.Terminal) string {
	screen, _ := t.Look(ctx) // one that cannot be read has no box
	return screen.Box
}

// press types keys. Only the screen says whether they came: tmux may deliver them and still report a failure.
func press(ctx context.Context, pane tmux.Pane, keys string) { _ = pane.Write(ctx, keys) }

// bracketed is a text as a paste, with a space behind it so that Enter completes no word.
func bracketed(text string) string { return "\x1b[200~" + text + " \x1b[201~" }

// paste puts text into the box, and waits to see it there.
func paste(ctx context.Context, t terminal.Terminal, text string) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	press(ctx, t.Pane, bracketed(text))
	return until(ctx, func() bool { return shows(ctx, t, text) })
}

// enter submits a text, or else takes it out of the box again.
func enter(ctx context.Context, t terminal.Terminal, text string) bool {
	if !paste(ctx, t, text) {
		press(ctx, t.Pane, killLine)
		return false
	}
	press(ctx, t.Pane, keyEnter)
	return true
}
