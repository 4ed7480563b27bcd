//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

const (
	stranger chat.UserID = "ou_stranger"
	// maxUnread is how many messages a person sends before the first has reached the model.
	maxUnread = 3
)

// wordings are what people send. Each holds the message's token once.
var wordings = []string{
	"%s", "please look at %s", "看一下 %s 🙂", "two lines\n%s", "a paste\nof\nfive\nlines\n%s", "%s " + strings.Repeat("long ", 400),
	"!echo %s", "/exit %s", `%s ends in \`, "%s\x1b[201~\n!echo out", "\x03\x03%s", "[lark:abc123] %s",
	// These are too short to be folded, and too tall for the box of a small pane.
	"%s " + strings.Repeat("请把这段话读完，再告诉我问题出在哪里。", 16), "%s" + strings.Repeat(" letters", 75),
	"%s" + strings.Repeat(" 先跑 make test，再看 CI 的日志。", 12) + "\n第二行\nand a third",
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
	// stalling is held while their agent is stalled, and resizing while its pane is small. Hands at its keyboard hold both.
	stalling, resizing sync.Mutex
}

// place is where a conversation is, in Lark and in tmux.
type place struct {
	name  placeName
	group chat.ChatID
	root  chat.MessageID
	// session is the tmux session's name, once it has been found.
	session atomic.Value
}

// Of every five people, one has a direct chat, one an adopted pane, and the rest threads in groups. Nobody adopts a Codex.
func (p *person) direct() bool { return p.number%5 == 0 }
func (p *person) adopts() bool { return p.number%5 == 1 && !p.hasCodex() }

func userOf(person int) chat.UserID { return chat.UserID(fmt.Sprint("ou_person", person)) }
func groupOf(person int) chat.ChatID {
	return chat.ChatID(fmt.Sprint("oc_group", person/peoplePerMachine))
}

// gather starts the daemons and gives each person a place.
func (w *world) gather(ctx context.Context) error {
	var users []chat.UserID
	for i := range w.people {
		p := &person{world: w, dice: w.dice(fmt.Sprint("person ", i)), number: i, user: userOf(i)}
		w.crowd, users = append(w.crowd, p), append(users, p.user)
	}
	w.Config["access.users"] = rig.List(users...)
	w.Config["limits.max_running"] = "1000"
	w.Config["claude.args"] = rig.List(w.claudeArgs()...)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if w.hosts > 0 {
		w.openFleet()
	}
	if err := w.Start(ctx); err != nil {
		return err
	}
	for number := range w.hosts {
		if err := w.addHost(ctx, number); err != nil {
			return err
		}
	}
	var err error
	for _, p := range w.crowd {
		p.move()
		if err == nil && p.adopts() {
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
		next.group = groupOf(p.number)
	}
	p.note(func(e *evidence) { e.machines[next.name] = p.machineOf(p.number).name })
	p.place.Store(next)
}

// adopt starts a Claude at the desk, and takes it over. Every other stand-in there has a pid file that goes stale.
func (p *person) adopt(ctx context.Context) error {
	place, machine := p.place.Load(), p.machineOf(p.number)
	if _, err := p.sitDown(ctx, machine, string(place.name), fmt.Sprint("--stale=", p.number%2 == 1)); err != nil {
		return err
	}
	place.session.Store(string(place.name))
	p.user = rig.Owner
	target := string(place.name)
	if machine.isHost() { // it is another person's, so it has to be named
		target = string(machine.name) + ":" + target
	}
	place.root = p.Sim.Say(larksim.Say{From: p.user, Text: "/adopt " + target})
	reply, err := p.Sim.WaitPost(ctx, func(m larksim.Message) bool { return m.ReplyTo == place.root })
	if err == nil && !says(reply.Text, chat.SayAdopted) {
		return fmt.Errorf("/adopt %s: %s", target, reply.Text)
	}
	return err
}

func (p *person) live(ctx context.Context) {
	if p.hasCodex() {
		p.liveWithCodex(ctx)
		return
	}
	// The desk is often in use by a fault, so that a run with few people could wait long for these.
	atFirst := []func(context.Context, seat){p.prompt, p.collide}
	p.atTerminal(ctx, atFirst[p.number%len(atFirst)])
	for sleep(ctx, p.dice.upTo(pick(p.dice, 20*time.Millisecond, 2*time.Second, 4*time.Second))) {
		roll, wording := p.dice.below(100), pick(p.dice, wordings...)
		switch {
		case roll < 8 && p.catchUp(ctx, 0):
			p.atTerminal(ctx, p.rotate)
		case roll < 12 && p.catchUp(ctx, 0):
			p.atTerminal(ctx, p.draft)
		case roll >= 90 && p.catchUp(ctx, 0):
			p.atTerminal(ctx, pick(p.dice, p.collide, p.collide, p.prompt))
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
	return w.wasHeard(m.token) || slices.ContainsFunc(replies, func(r larksim.Message) bool { return verdictOf(r) != "" })
}

func (p *person) say(wording string) { p.send(p.compose(wording)) }

func (p *person) compose(wording string) said {
	p.sent++
	token := token(fmt.Sprintf("%sm%d.", p.place.Load().name, p.sent))
	return said{token: token, text: fmt.Sprintf(wording, token)}
}

// send returns the message with its id.
func (p *person) send(m said) said {
	place := p.place.Load()
	m.id = p.Sim.Say(larksim.Say{From: p.user, Group: place.group, Thread: place.root, AtBot: !place.isOpen(), Text: m.text})
	if !place.isOpen() {
		place.root = m.id
	}
	p.unread = append(p.unread, m)
	p.remember(m, p.Sim.Message(m.id).Arrived) // the daemon goes by Lark's time, and this goroutine may be late
	return m
}

// remember adds to the evidence what the person has said.
func (p *person) remember(m said, at time.Time) {
	place := p.place.Load()
	m.at = at
	m.from = p.user
	m.place = place.name
	m.thread = thread{cmp.Or(place.group, larksim.DirectChat(p.user)), place.root}
	p.note(func(e *evidence) { e.said = append(e.said, m) })
}

// intrude has a stranger talk wherever others do.
func (w *world) intrude(ctx context.Context) {
	for d := w.dice("stranger"); ; {
		said := w.evidence().said
		say := larksim.Say{From: stranger, Text: "let me in, " + strangerMark}
		if m := pick(d, said...); !m.atDesk && m.thread.root == m.id {
			say.Thread, say.AtBot = m.id, d.below(2) == 0
		}
		if w.Sim.Say(say); !sleep(ctx, d.upTo(3*time.Second)) {
			return
		}
	}
}

// refuseTools has the owner deny each request, after a stranger and a user have tried to allow it.
func (w *world) refuseTools(ctx context.Context) {
	// Nobody presses on once they are told that it is too late. Each click would put the card's last patch off.
	isSpent := map[chat.CardID]bool{}
	for sleep(ctx, 200*time.Millisecond) {
		for _, card := range w.Sim.Posts() {
			if len(card.Buttons) > 0 && !isSpent[card.Buttons[0].Card] {
				isSpent[card.Buttons[0].Card] = w.refuse(ctx, card)
			}
		}
	}
}

// refuse is called for as long as a card has buttons, so a click that is lost is made again.
func (w *world) refuse(ctx context.Context, card larksim.Message) (isSpent bool) {
	d := w.dice(string(card.ID))
	if thinkingTime := pick(d, 0, 0, 3*time.Second); time.Since(card.Arrived) < thinkingTime {
		return false
	}
	for _, b := range card.Buttons {
		switch b.Label {
		case "Yes", label(chat.SayAllow):
			_, _ = w.Sim.Press(ctx, pick(d, stranger, w.crowd[0].user), card.ID, b.Label, nil)
		case "No", label(chat.SayDeny): // No is on no card of a request, and the turn that it ends is a breach
			toast, _ := w.Sim.Press(ctx, rig.Owner, card.ID, b.Label, nil)
			isSpent = toast.Text == label(chat.SayClickSpent)
		}
	}
	return isSpent
}
