//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

const (
	stranger chat.UserID = "ou_stranger"
	// maxUnread is how many messages a person sends before the first has reached the model.
	maxUnread = 3
	// killLine is Ctrl+U.
	killLine = "\x15"
)

// wordings are what people send. Each holds the message's token once.
var wordings = []string{
	"%s", "please look at %s", "看一下 %s 🙂", "two lines\n%s", "a paste\nof\nfive\nlines\n%s", "%s " + strings.Repeat("long ", 400),
	"!echo %s", "/exit %s", `%s ends in \`, "%s\x1b[201~\n!echo out", "\x03\x03%s", "[lark:abc123] %s",
}

// person talks to one conversation at a time, in the chat and at its terminal.
type person struct {
	*world
	dice   *dice
	number int
	user   chat.UserID
	place  atomic.Pointer[place]
	moves  int
	sent   int
	unread []said
}

// place is where a conversation is, in Lark and in tmux.
type place struct {
	name  placeName
	group chat.ChatID
	root  chat.MessageID
	// session is the tmux session's name, once it has been found.
	session atomic.Value
}

// Of every five people, one has a direct chat, one an adopted pane, and the rest threads in groups.
func (p *person) direct() bool { return p.number%5 == 0 }
func (p *person) adopts() bool { return p.number%5 == 1 }

// gather starts the daemon and gives each person a place.
func (w *world) gather(ctx context.Context) error {
	var users []chat.UserID
	for i := range w.people {
		p := &person{world: w, dice: w.dice(fmt.Sprint("person ", i)), number: i, user: chat.UserID(fmt.Sprint("ou_person", i))}
		w.crowd, users = append(w.crowd, p), append(users, p.user)
	}
	w.Config["access.users"], w.Config["limits.max_running"], w.Config["claude.args"] = rig.List(users...), "1000", rig.List(w.claudeArgs()...)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := w.Start(ctx)
	for _, p := range w.crowd {
		if p.move(); err == nil && p.adopts() {
			err = p.adopt(ctx)
		}
	}
	return err
}

func (w *world) claudeArgs() []string {
	if w.claude != "" {
		return rig.ManualMode
	}
	return []string{"--lag", "100ms"}
}

// move has the person's next message start a conversation.
func (p *person) move() {
	next := &place{name: placeName(fmt.Sprintf("p%dc%d", p.number, p.moves))}
	if p.moves++; !p.direct() && !p.adopts() {
		next.group = chat.ChatID(fmt.Sprint("oc_group", p.number/5))
	}
	p.place.Store(next)
}

// adopt starts a Claude at the desk, and takes it over. Every other stand-in there has a pid file that goes stale.
func (p *person) adopt(ctx context.Context) error {
	place := p.place.Load()
	if _, err := p.sitDown(ctx, string(place.name), fmt.Sprint("--stale=", p.number%2 == 1)); err != nil {
		return err
	}
	place.session.Store(string(place.name))
	p.user = rig.Owner
	place.root = p.Sim.Say(larksim.Say{From: p.user, Text: "/adopt " + string(place.name)})
	return p.Sim.Wait(ctx, func() bool { return len(p.Sim.Replies(place.root)) > 0 })
}

func (p *person) live(ctx context.Context) {
	for sleep(ctx, p.dice.upTo(pick(p.dice, 20*time.Millisecond, 2*time.Second, 4*time.Second))) {
		roll, wording := p.dice.below(100), pick(p.dice, wordings...)
		switch {
		case roll < 8 && p.catchUp(ctx, 0):
			p.atTerminal(ctx, p.rotate)
		case roll < 12 && p.catchUp(ctx, 0):
			p.atTerminal(ctx, p.draft)
		case roll < 17 && p.place.Load().isOpen():
			p.send(said{text: clearCommand})
			p.count(rotated)
		case roll == 17 && p.place.Load().group != "" && p.claude == "" && p.catchUp(ctx, 0):
			p.move()
		case p.catchUp(ctx, maxUnread):
			p.say(wording)
		}
	}
}

func (pl *place) isOpen() bool { return pl.group == "" || pl.root != "" }

// catchUp waits until no more than some of the person's messages are yet to be typed.
func (p *person) catchUp(ctx context.Context, some int) bool {
	return until(ctx, func() bool {
		p.unread = slices.DeleteFunc(p.unread, p.wasTaken)
		return len(p.unread) <= some
	})
}

func (w *world) wasTaken(m said) bool {
	replies := w.Sim.Replies(m.id)
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.heard[m.token] || slices.ContainsFunc(replies, func(r larksim.Message) bool { return verdictOf(r) != "" })
}

func (p *person) say(wording string) {
	p.sent++
	token := token(fmt.Sprintf("%sm%d.", p.place.Load().name, p.sent))
	p.send(said{token: token, text: fmt.Sprintf(wording, token)})
}

func (p *person) send(m said) {
	place := p.place.Load()
	m.place, m.at = place.name, time.Now()
	m.id = p.Sim.Say(larksim.Say{From: p.user, Group: place.group, Thread: place.root, AtBot: !place.isOpen(), Text: m.text})
	if !place.isOpen() {
		place.root = m.id
	}
	m.chat, m.root = p.Sim.Message(m.id).Chat, place.root
	p.unread = append(p.unread, m)
	p.note(func(e *evidence) { e.said = append(e.said, m) })
}

// atTerminal has the person at their Claude's keyboard, if it shows an empty box.
func (p *person) atTerminal(ctx context.Context, act func(context.Context, terminal.Terminal)) {
	p.tmux.RLock()
	defer p.tmux.RUnlock()
	if pane, ok := p.paneOf(ctx, p.place.Load()); ok {
		if t := (terminal.Terminal{Pane: pane.Pane}); shows(ctx, t, "") {
			act(context.WithoutCancel(ctx), t)
		}
	}
}

func (p *person) rotate(ctx context.Context, t terminal.Terminal) {
	if enter(ctx, t, clearCommand) {
		p.count(rotated)
	}
}

// draft leaves words in the box while a message arrives. They must never be submitted.
func (p *person) draft(ctx context.Context, t terminal.Terminal) {
	const words = "half a thought"
	if paste(ctx, t, words) {
		p.say("%s")
		told, cancel := context.WithTimeout(ctx, p.dice.upTo(10*time.Second))
		defer cancel()
		_ = p.Sim.Wait(told, func() bool { return len(p.Sim.Replies(p.unread[0].id)) > 0 }) // or the person does not wait to be told
		if shows(ctx, t, words) {
			_ = t.Pane.Write(ctx, killLine) // or that Claude is gone, and the draft with it
		}
	}
}

// intrude has a stranger talk wherever others do.
func (w *world) intrude(ctx context.Context) {
	for d := w.dice("stranger"); ; {
		said := w.evidence().said
		say := larksim.Say{From: stranger, Text: "let me in, " + strangerMark}
		if m := pick(d, said...); m.root == m.id {
			say.Thread, say.AtBot = m.root, d.below(2) == 0
		}
		if w.Sim.Say(say); !sleep(ctx, d.upTo(3*time.Second)) {
			return
		}
	}
}

// refuseTools has the owner say no to each of Claude's questions, after a stranger and a user have tried yes.
func (w *world) refuseTools(ctx context.Context) {
	for sleep(ctx, 200*time.Millisecond) {
		for _, card := range w.Sim.Posts() {
			for _, b := range card.Buttons {
				// A click that is lost is made again.
				switch b.Label {
				case "Yes", "Allow":
					_, _ = w.Sim.Press(ctx, pick(w.dice(string(card.ID)), stranger, w.crowd[0].user), card.ID, b.Label, nil)
				case "No", "Deny":
					_, _ = w.Sim.Press(ctx, rig.Owner, card.ID, b.Label, nil)
				}
			}
		}
	}
}
