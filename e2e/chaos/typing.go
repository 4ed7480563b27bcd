//go:build linux

package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

const (
	keyEnter     = "\r"
	keyLeft      = "\x1b[D"
	keyDelete    = "\x1b[3~"
	keyBackspace = "\x7f"
	keyEnd       = "\x05" // Ctrl+E
	killLine     = "\x15" // Ctrl+U
	// strayKey is in no message and no tag.
	strayKey = "Z"
	// leastColumns is how wide a pane must be for a person to work in it.
	leastColumns = 80
)

func (s seat) terminal() terminal.Terminal { return terminal.Terminal{Pane: s.Pane} }

// atTerminal has the person at their agent's keyboard, if it responds and shows an empty box in a pane of some size.
func (p *person) atTerminal(ctx context.Context, act func(context.Context, seat)) {
	if !p.stalling.TryLock() {
		return
	}
	defer p.stalling.Unlock()
	if !p.resizing.TryLock() {
		return
	}
	defer p.resizing.Unlock()
	p.tmux.RLock()
	defer p.tmux.RUnlock()
	s, found := p.findSeat(ctx)
	if found && s.size.columns >= leastColumns && p.showsEmptyBox(ctx, s) {
		defer p.begin(drafting, s.place)()
		act(context.WithoutCancel(ctx), s)
	}
}

func (w *world) showsEmptyBox(ctx context.Context, s seat) bool {
	if w.hasCodex() {
		return codexShows(ctx, s.Pane, emptyCodexBox)
	}
	return shows(ctx, s.terminal(), "")
}

func (p *person) rotate(ctx context.Context, s seat) {
	if enter(ctx, s.terminal(), clearCommand) {
		p.count(rotated)
	}
}

// draft leaves words in the box while a message arrives. They must never be submitted.
func (p *person) draft(ctx context.Context, s seat) {
	const words = "half a thought"
	if paste(ctx, s.terminal(), words) {
		p.say("%s")
		told, cancel := context.WithTimeout(ctx, p.dice.upTo(10*time.Second))
		defer cancel()
		_ = p.Sim.Wait(told, func() bool { return len(p.Sim.Replies(p.unread[0].id)) > 0 }) // or the person does not wait to be told
		// To answer a dialog botmux sets the draft aside, and it may come back only after the message.
		// So the person waits out any dialog, lest they erase an empty box and leave the draft behind.
		isBack, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		until(isBack, func() bool {
			screen, _ := s.terminal().Look(ctx) // one that cannot be read has no box
			return !s.agent.Alive() || screen.Box == words && !screen.Deferred
		})
	}
	press(ctx, s.Pane, killLine)
}

// prompt submits words of the person's own, at times while a message waits for the box.
func (p *person) prompt(ctx context.Context, s seat) {
	if !p.forbidRequests(s.place) {
		return
	}
	defer p.allowRequests(s.place)
	m := p.compose("at the desk %s")
	m.atDesk = true
	if !paste(ctx, s.terminal(), m.text) {
		press(ctx, s.Pane, killLine)
		return
	}
	if p.dice.below(2) == 0 {
		p.say("%s")
		sleep(ctx, p.dice.upTo(time.Second))
	}
	p.remember(m, time.Now())
	press(ctx, s.Pane, keyEnter)
	p.count(deskPrompt)
}

// collide has a key land just before or after botmux's paste. The person then puts the box right.
func (p *person) collide(ctx context.Context, s seat) {
	if !p.forbidRequests(s.place) {
		return
	}
	defer p.allowRequests(s.place)
	defer p.begin(colliding, s.place)()
	if !p.typeUnseen(ctx, s) {
		return
	}
	p.count(deskKey)

	drawn, cancel := context.WithTimeout(ctx, usualStall)
	defer cancel()
	until(drawn, func() bool { return strings.Contains(boxOf(ctx, s.terminal()), strayKey) || !s.agent.Alive() })
	sleep(ctx, p.dice.upTo(pick(p.dice, 100*time.Millisecond, 3*time.Second)))
	p.putRight(ctx, s)
}

// typeUnseen sends a message and presses a key, while Claude is too slow to draw either.
// That stretches the moment in which botmux cannot know of the key, which is otherwise a few milliseconds.
func (p *person) typeUnseen(ctx context.Context, s seat) bool {
	resume, err := s.slowDown()
	if err != nil {
		return false
	}
	defer p.begin(agentDeaf, s.place)()
	defer resume()
	isKeyFirst := p.dice.below(2) == 0
	if isKeyFirst {
		press(ctx, s.Pane, strayKey)
	}
	p.say(pick(p.dice, "%s", "a paste\nof\nfive\nlines\n%s"))
	admitted, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_ = p.Sim.WaitAck(admitted, p.unread[0].id) // if the daemon is down, the key is only a draft
	sleep(ctx, 100*time.Millisecond+p.dice.upTo(300*time.Millisecond))
	if !isKeyFirst {
		press(ctx, s.Pane, strayKey)
	}
	return true
}

// putRight clears the box, or takes the stray key out and submits the rest.
func (p *person) putRight(ctx context.Context, s seat) {
	box := boxOf(ctx, s.terminal())
	// Botmux's probe may stand behind the message, which ends in a token or is a placeholder.
	rest := strings.Trim(box, strayKey+" ")
	isOnlyMessage := strings.HasSuffix(rest, ".") || strings.HasSuffix(rest, "]")
	var trim string
	switch {
	case !isOnlyMessage, p.dice.below(3) == 0:
		press(ctx, s.Pane, keyEnd+killLine)
		return
	case strings.HasPrefix(box, strayKey):
		trim = strings.Repeat(keyLeft, len(box)+1) + keyDelete + keyEnd
	case strings.HasSuffix(box, strayKey):
		trim = keyBackspace
	default:
		press(ctx, s.Pane, keyEnd+killLine)
		return
	}
	p.note(func(e *evidence) {
		e.remarks = append(e.remarks, happening{time.Now(), fmt.Sprintf("the person of %s trims and submits %q", s.place, box)})
	})
	press(ctx, s.Pane, trim)
	sleep(ctx, p.dice.upTo(pick(p.dice, 20*time.Millisecond, 500*time.Millisecond)))
	press(ctx, s.Pane, keyEnter)
}
