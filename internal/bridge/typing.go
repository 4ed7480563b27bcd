package bridge

import (
	"context"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/store"
)

const (
	// unconfirmedAfter is how long Claude may rest without a submitted message showing.
	unconfirmedAfter = 30 * time.Second
	// commandAfter is how long it may rest before a command that printed nothing counts as done.
	commandAfter = 2 * time.Second
	// holdAfter is how long a message waits before its sender is told why. The screen lags, and an
	// interrupted prompt comes back into the box before its turn is known to be over.
	holdAfter = 1500 * time.Millisecond
	// keyGap keeps two presses of Esc or Ctrl+C apart: together they mean something else.
	keyGap = 1500 * time.Millisecond
)

// typing is what a worker knows of its input box.
type typing struct {
	stepped   time.Time // the last paste or Enter
	enters    int
	cleared   time.Time
	escaped   time.Time
	holding   chat.Say // why the head waits
	heldSince time.Time
	tryNow    bool // a person has overruled the wait for a usage limit
}

// typeNext takes the next step of getting a text into Claude.
func (w *worker) typeNext(ctx context.Context) error {
	why, err := w.advance(ctx)
	w.hold(why)
	return err
}

// advance returns the reason why the head waits, if it does.
func (w *worker) advance(ctx context.Context) (chat.Say, error) {
	head, entered := w.head(), w.entered()
	if w.conv.Phase != store.Running || head == nil && entered == nil {
		return "", nil
	}
	if head == nil && (w.rested() == 0 && w.status.State != terminal.Waiting || !w.due(w.stepped.Add(time.Second))) {
		return "", nil // too early to take Enter for lost
	}
	var why chat.Say
	if head != nil && head.Stage == store.Stored {
		if why = w.reasonToWait(head); why != "" || w.leaving != nil || !w.prepare(ctx, head) {
			head = nil
		}
	}
	for _, item := range []*store.Item{entered, head} {
		if item == nil {
			continue
		}
		move, err := w.look(ctx, item, item.Stage)
		if err != nil {
			w.log.Debug("the terminal cannot be used", zap.Error(err))
			return chat.SayHeldAway, nil
		}
		if move != terminal.Taken {
			return w.makeMove(ctx, item, move)
		}
		if item.Command.Verb != "" && w.rested() >= commandAfter {
			w.concludeTyped(item, "")
			w.again()
		}
		w.poll(w.stepped)
	}
	return why, nil
}

// entered is the last text that got its Enter, if the transcript has not shown it and the box is still its.
func (w *worker) entered() (last *store.Item) {
	for _, item := range w.items {
		if item.Stage != store.Stored && (last == nil || item.TypedAt.After(last.TypedAt)) {
			last = item
		}
	}
	if last == nil || last.Stage != store.Submitting {
		return nil
	}
	return last
}

func (w *worker) reasonToWait(head *store.Item) chat.Say {
	switch isCommand := head.Command.Verb != ""; {
	case w.clash:
		return chat.SayHeldClash
	case isCommand && w.status.State != terminal.Waiting && !w.isQuiet():
		return chat.SayHeldBusy
	case !isCommand && w.conv.Limit.Holds(w.now) && !w.tryNow:
		return chat.SayHeldLimit
	}
	return ""
}

// isQuiet reports whether Claude has nothing running and nothing of ours queued.
func (w *worker) isQuiet() bool {
	typed := slices.ContainsFunc(w.items, func(i *store.Item) bool { return i.Stage != store.Stored && i.Stage != store.Settled })
	return w.status.State != terminal.Busy && w.queue.Open() == nil && !typed
}

// look decides the next move from the screen, and from the status read after it.
func (w *worker) look(ctx context.Context, item *store.Item, stage store.Stage) (terminal.Move, error) {
	pane := w.conv.Terminal
	if !pane.InForeground() {
		return terminal.Wait, terminal.ErrAway
	}
	screen, err := pane.Look(ctx)
	status, _ := pane.Status() // with no pid file, the screen alone decides
	attempt := terminal.Attempt{Text: item.Text, Since: time.Since(w.stepped), Rested: w.rested(), Enters: w.enters, Leftover: w.conv.Leftover}
	attempt.Stage = map[store.Stage]terminal.Stage{store.Stored: terminal.Unsent, store.Pasting: terminal.Pasted, store.Submitting: terminal.Entered}[stage]
	if w.holding == chat.SayHeldDialog {
		attempt.Held = w.now.Sub(w.heldSince)
	}
	return terminal.Next(attempt, screen, status.State), err
}

// makeMove stores each step before it takes it.
func (w *worker) makeMove(ctx context.Context, item *store.Item, move terminal.Move) (chat.Say, error) {
	var failed error
	switch pane, stage := w.conv.Terminal, item.Stage; move {
	case terminal.HoldDialog:
		return chat.SayHeldDialog, nil
	case terminal.HoldDraft:
		if turn := w.queue.Open(); turn != nil && !turn.Replied && w.status.State.AtRest() {
			return "", nil // an early Esc has put back a prompt, which may be ours
		}
		return chat.SayHeldDraft, nil
	case terminal.DoClear:
		if w.due(w.cleared.Add(keyGap)) {
			w.cleared, failed = time.Now(), pane.Press(ctx, terminal.KeyClear)
		}
		w.poll(w.cleared)
	case terminal.DoPaste:
		item.Stage, item.TypedAt, w.conv.Active, w.conv.Leftover = store.Pasting, w.now, w.now, ""
		w.save(item)
		w.expect(item)
		if err := w.commit(ctx); err != nil {
			return "", err
		}
		failed = pane.Paste(ctx, item.Text)
		w.stepped, w.enters, w.unused = time.Now(), 0, false
	case terminal.DoEnter:
		item.Stage = store.Submitting
		w.save(item)
		if err := w.commit(ctx); err != nil {
			return "", err
		}
		// The commit took time, and a key sent into a permission dialog would approve it.
		if move, failed = w.look(ctx, item, stage); failed != nil || move != terminal.DoEnter {
			item.Stage = stage
			w.save(item)
			break
		}
		failed = pane.Press(ctx, terminal.KeyEnter)
		w.stepped, w.enters = time.Now(), w.enters+1
	case terminal.Wait, terminal.Taken:
	}
	if failed != nil {
		w.log.Warn("typing failed; the next look at the screen will show what is left to do", zap.Error(failed))
	}
	w.now = time.Now()
	w.poll(w.stepped)
	return "", nil
}

// hold tells the waiting senders why they wait, once it has lasted.
func (w *worker) hold(why chat.Say) {
	if why != w.holding {
		w.holding, w.heldSince = why, w.now
	}
	if why == "" {
		return
	}
	if why != chat.SayHeldLimit {
		w.poll(w.heldSince)
	}
	patience := holdAfter
	if why == chat.SayHeldAway {
		patience = 10 * time.Second
	}
	if !w.due(w.heldSince.Add(patience)) {
		return
	}
	var last, untold *store.Item
	for _, item := range w.items {
		if item.Stage != store.Stored && item.Stage != store.Pasting {
			continue
		}
		if last = item; item.Held != why {
			item.Held, untold = why, item
			w.save(item)
		}
	}
	reply := chat.Notice(why)
	offer := func(need route.Need, label chat.Say) {
		w.watch(store.HoldCard, chat.PostKey{Conversation: w.id}, last.To, need, notice.WithButton(reply, label)).Held = why
	}
	if why == chat.SayHeldLimit {
		reply = chat.Notice(why, chat.Arg{Time: w.conv.Limit.ResetsAt})
	}
	switch offered := slices.ContainsFunc(w.cards, func(c *store.Card) bool { return c.Held == why }); {
	case last != nil && !offered && why == chat.SayHeldDraft:
		offer(route.NeedOwner, chat.SayStash)
	case last != nil && !offered && why == chat.SayHeldLimit:
		offer(route.NeedUser, chat.SaySendNow)
	case untold != nil:
		w.send(keyOf(untold, chat.PostKind(why)), untold.To, reply)
	}
}

// expire gives up on messages that Claude should long have shown. None does while Claude has work.
func (w *worker) expire(context.Context) error {
	if w.queue.Open() != nil || w.blind || w.rested() < unconfirmedAfter {
		return nil
	}
	for _, item := range w.items {
		if item.Stage != store.Stored && item.Stage != store.Pasting {
			w.offerAgain(item, chat.Unconfirmed, chat.Notice(chat.SayUnconfirmed))
			w.keepLate(item)
			w.conv.Leftover = item.Text
		}
	}
	return nil
}
