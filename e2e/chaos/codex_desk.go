//go:build linux

package main

import (
	"context"
	"regexp"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
)

const (
	// emptyCodexBox is what Codex shows in a box that holds nothing.
	emptyCodexBox = "Ask Codex to do anything"
	newCommand    = "/new"
)

// codexBox matches an input box of one line, between its two rules.
var codexBox = regexp.MustCompile(`(?m)^─+\n› (.*?) *\n─+$`)

// codexShows reports whether Codex's input box is there, and holds just this text.
func codexShows(ctx context.Context, pane tmux.Pane, text string) bool {
	capture, _ := pane.Capture(ctx) // one that cannot be read has no box
	box := codexBox.FindStringSubmatch(terminal.ParseScreen(capture).Text())
	return box != nil && box[1] == text
}

// pasteIntoCodex puts text into the box, and waits to see it there. If it does not show, the box is cleared.
func pasteIntoCodex(ctx context.Context, pane tmux.Pane, text string) bool {
	shown, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	press(ctx, pane, bracketed(text))
	if until(shown, func() bool { return codexShows(ctx, pane, text) }) {
		return true
	}
	press(ctx, pane, killLine)
	return false
}

// codexNeighbour keeps a Codex busy that no conversation is bound to, in the same directory as all the others.
func (w *world) codexNeighbour(ctx context.Context) {
	w.tmux.RLock()
	pane, err := w.Desk(ctx, "neighbour", w.Codex, "--no-daemon")
	w.tmux.RUnlock()
	if err != nil && ctx.Err() == nil {
		w.fail(err)
	}
	for d := w.dice("neighbour"); err == nil && sleep(ctx, d.upTo(3*time.Second)); {
		w.tmux.RLock()
		if codexShows(ctx, pane, emptyCodexBox) && pasteIntoCodex(ctx, pane, pick(d, neighbourMark, neighbourMark, newCommand)) {
			press(ctx, pane, keyEnter)
		}
		w.tmux.RUnlock()
	}
}

// liveWithCodex has no keys that collide with botmux's, since botmux types none.
func (p *person) liveWithCodex(ctx context.Context) {
	for sleep(ctx, p.dice.upTo(pick(p.dice, 20*time.Millisecond, 2*time.Second, 4*time.Second))) {
		roll, wording := p.dice.below(100), pick(p.dice, wordings...)
		switch {
		case roll < 8 && p.catchUp(ctx, 0):
			p.atTerminal(ctx, p.rotateCodex)
		case roll < 12 && p.catchUp(ctx, 0):
			p.atTerminal(ctx, p.draftInCodex)
		case roll < 17:
			p.send(said{text: clearCommand})
			p.count(rotated)
		case roll < 23 && p.catchUp(ctx, 0):
			p.stopATurn(ctx)
		case roll >= 88 && p.catchUp(ctx, 0):
			p.atTerminal(ctx, p.promptCodex)
		case p.catchUp(ctx, maxUnread):
			p.say(wording)
		}
	}
}

func (p *person) rotateCodex(ctx context.Context, s seat) {
	if !p.forbidRequests(s.place) {
		return
	}
	defer p.allowRequests(s.place)
	if pasteIntoCodex(ctx, s.Pane, newCommand) {
		p.submitToCodex(ctx, s, newCommand)
		p.count(deskRotation)
	}
}

// submitToCodex presses Enter, and waits until Codex has read that, so that it can answer no later dialog.
func (p *person) submitToCodex(ctx context.Context, s seat, text string) {
	press(ctx, s.Pane, keyEnter)
	taken, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if !until(taken, func() bool { return !codexShows(ctx, s.Pane, text) }) {
		press(ctx, s.Pane, killLine) // Codex has refused it
	}
}

// draftInCodex leaves words in the box while a message arrives. They must never be submitted.
func (p *person) draftInCodex(ctx context.Context, s seat) {
	const words = "half a thought"
	if !pasteIntoCodex(ctx, s.Pane, words) {
		return
	}
	p.say("%s")
	sleep(ctx, p.dice.upTo(2*time.Second))
	// A dialog hides the box. The person waits it out, but not for long: a stall of tmux waits for these hands.
	isBack, cancel := context.WithTimeout(ctx, usualStall)
	defer cancel()
	until(isBack, func() bool { return !s.agent.Alive() || codexShows(ctx, s.Pane, words) })
	press(ctx, s.Pane, killLine)
}

// promptCodex submits words of the person's own, at times just as a message arrives. In mid-turn they join the turn.
func (p *person) promptCodex(ctx context.Context, s seat) {
	if !p.forbidRequests(s.place) {
		return
	}
	defer p.allowRequests(s.place)
	m := p.compose("at the desk %s")
	m.atDesk = true
	if !pasteIntoCodex(ctx, s.Pane, m.text) {
		return
	}
	if p.dice.below(2) == 0 {
		p.say("%s")
		sleep(ctx, p.dice.upTo(time.Second))
	}
	p.remember(m, time.Now())
	p.submitToCodex(ctx, s, m.text)
	p.count(deskPrompt)
}
