//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

const (
	// The usual sizes of a message and an answer, in bytes.
	messageSize, answerSize = 200, 1000
	// patience bounds the wait for one answer.
	patience = 30 * time.Second
	token    = "a-token-for-the-benchmark-only"
)

// world is a running daemon, with a model that answers at once. Each conversation is a thread in a group of its own.
type world struct {
	*rig.Rig
	site    string
	threads []chat.MessageID

	mu    sync.Mutex
	turns []*turn
	// fixedReply, if set, is what the model says instead of a turn's answer.
	fixedReply *model.Reply
}

// turn is one message and its answer, stamped by the simulated Lark and the model.
type turn struct {
	id                            chat.MessageID
	number, scale                 int
	pushed, asked, sent, answered time.Time
}

var turnNumber = regexp.MustCompile(`turn#(\d+)`)

// within starts a world, and closes it after use.
func (b bench) within(ctx context.Context, claude string, use func(*world) error) error {
	return b.withinPrepared(ctx, claude, func(*rig.Rig) error { return nil }, use)
}

// withinPrepared is within for a rig that is changed before its start.
func (b bench) withinPrepared(ctx context.Context, claude string, prepare func(*rig.Rig) error, use func(*world) error) (err error) {
	w := new(world)
	// The load is above Lark's 1,000 messages a minute. The daemon's own pace for each chat stays.
	if w.Rig, err = rig.New(rig.Options{Botmux: b.botmux, Claude: claude, Script: w.answer, Lark: larksim.Options{NoRateLimits: true}}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	w.site = free.Addr().String()
	w.Config["limits.max_running"], w.Config["http.listen"], w.Config["http.token"] = "1000", strconv.Quote(w.site), strconv.Quote(token)
	if err := errors.Join(free.Close(), prepare(w.Rig), w.Start(ctx)); err != nil {
		return err
	}
	return use(w)
}

func (w *world) answer(r model.Request) model.Reply {
	now := time.Now()
	n, _ := strconv.Atoi(turnNumber.FindStringSubmatch(r.Prompt())[1]) // digits, by the pattern
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fixedReply != nil {
		return *w.fixedReply
	}
	t := w.turns[n]
	t.asked = now
	return model.Reply{Text: words(n, t.scale*answerSize), Sent: func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		t.sent = time.Now()
	}}
}

func words(n, size int) string {
	const sentence = "The *quick* fox checks `main.go` again. "
	return fmt.Sprintf("turn#%d. %s", n, strings.Repeat(sentence, size/len(sentence)))
}

// talk makes a turn in the nth conversation, with a message and an answer of scale times the usual size.
// The next n opens a conversation, which must not overlap other calls.
func (w *world) talk(ctx context.Context, n, scale int) (turn, error) {
	t := w.newTurn(scale)
	isOpening := n == len(w.threads)
	say := larksim.Say{From: rig.Owner, Group: groupOf(n), Text: words(t.number, scale*messageSize), AtBot: isOpening}
	if !isOpening {
		say.Thread = w.threads[n]
	}
	t.id = w.Sim.Say(say)
	if isOpening {
		w.threads = append(w.threads, t.id)
	}
	return w.awaitAnswer(ctx, t)
}

// talkDirectly makes a turn in the owner's direct chat with the bot.
func (w *world) talkDirectly(ctx context.Context) (turn, error) {
	t := w.newTurn(1)
	t.id = w.Sim.Say(larksim.Say{From: rig.Owner, Text: words(t.number, messageSize)})
	return w.awaitAnswer(ctx, t)
}

func (w *world) newTurn(scale int) *turn {
	w.mu.Lock()
	defer w.mu.Unlock()
	t := &turn{number: len(w.turns), scale: scale}
	w.turns = append(w.turns, t)
	return t
}

// awaitAnswer returns the turn with all its stamps.
func (w *world) awaitAnswer(ctx context.Context, t *turn) (turn, error) {
	reply, err := w.reply(ctx, t.id)
	if err != nil || !strings.HasPrefix(reply.Text, fmt.Sprintf("turn#%d.", t.number)) {
		return turn{}, errors.Join(err, fmt.Errorf("turn %d got %.200q, and not its answer", t.number, reply.Text))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	t.pushed, t.answered = w.Sim.Message(t.id).Arrived, reply.Arrived
	return *t, nil
}

func (w *world) reply(ctx context.Context, to chat.MessageID) (larksim.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := w.Sim.Wait(ctx, func() bool { return len(w.Sim.Replies(to)) > 0 }); err != nil {
		return larksim.Message{}, err
	}
	return w.Sim.Replies(to)[0], nil
}

// open starts conversations one after another until there are n.
func (w *world) open(ctx context.Context, n int) error {
	for len(w.threads) < n {
		if _, err := w.talk(ctx, len(w.threads), 1); err != nil {
			return err
		}
	}
	return nil
}

// wantOnePostEach fails unless Lark has exactly one post for each turn.
func (w *world) wantOnePostEach() error {
	if posts := len(w.Sim.Posts()); posts != len(w.turns) {
		return fmt.Errorf("%d turns made %d posts", len(w.turns), posts)
	}
	return nil
}

func spans(turns []turn, of func(turn) time.Duration) (m millis) {
	for _, t := range turns {
		m.add(of(t))
	}
	return m
}

func (t turn) toModel() time.Duration   { return t.asked.Sub(t.pushed) }
func (t turn) toLark() time.Duration    { return t.answered.Sub(t.sent) }
func (t turn) roundTrip() time.Duration { return t.answered.Sub(t.pushed) }
