package bridge

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/turnqueue"
)

// slowPoll backs the file watcher, and finds a Claude that was killed.
const slowPoll = 2 * time.Second

// worker owns one conversation: its row, its routed items and its watched cards.
// It makes pass after pass, each of which looks at how things stand and does what is due.
type worker struct {
	*Bridge
	id    chat.ConversationID
	log   *zap.Logger
	alarm chan struct{}

	// Shared with the bridge, under its lock.
	mail    mail
	started bool
	state   chat.State

	busySince atomic.Int64

	now    time.Time
	next   time.Time // of the next pass
	calls  []*hookCall
	hooked transcript.SessionID
	wanted bool // someone wants to attach

	fetches  map[chat.MessageID]*fetching
	fetchers sync.WaitGroup

	memory
}

// mail is what others have left for a worker.
type mail struct {
	news   bool // the store may have new items, recalls or clicks
	calls  []*hookCall
	hooked transcript.SessionID
	wanted bool
}

// memory is what a worker builds up from the store. After any error it is
// thrown away, just as a crash would, so there is one way to recover.
type memory struct {
	changes
	conv   *store.Conversation
	stored store.Conversation
	items  []*store.Item // unsettled, oldest first
	late   []*store.Item // settled without a turn, which may yet come
	cards  []*store.Card

	lifecycle
	reading
	rotating
	typing
	asking
}

func (w *worker) run(ctx context.Context) {
	w.fetches = map[chat.MessageID]*fetching{}
	defer w.fetchers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer w.Watcher.Watch(w.alarm)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for failures := 0; ; {
		err := w.pass(ctx)
		w.busySince.Store(0)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			w.log.Error("a step failed, and will be tried again from what is stored", zap.Error(err))
			w.memory, failures = memory{}, min(failures+1, 6)
			pause(ctx, 100*time.Millisecond<<failures)
			continue
		case w.resign():
			return
		}
		failures = 0
		timer.Reset(time.Until(w.next))
		select {
		case <-ctx.Done():
			return
		case <-w.alarm:
		case <-timer.C:
		}
	}
}

func (w *worker) pass(ctx context.Context) error {
	w.next = nextPoll(time.Now())
	for _, step := range []func(context.Context) error{
		w.refresh, w.observe, w.follow, w.commit, // an answer waits for nothing else
		w.obey, w.tendLimit, w.tendProcess, w.typeNext, w.expire, w.tendCards, w.commit,
	} {
		w.now = time.Now()
		w.busySince.Store(w.now.UnixNano())
		if err := step(ctx); err != nil || w.conv == nil {
			return err
		}
		w.items = slices.DeleteFunc(w.items, func(i *store.Item) bool { return i.Stage == store.Settled || i.Conversation == "" })
		w.cards = slices.DeleteFunc(w.cards, func(c *store.Card) bool { return c.Done })
	}
	w.Watcher.Watch(w.alarm, w.conv.Cursor.Path, w.pidFile())
	return nil
}

// nextPoll is the same moment for all workers: waking the process costs more than an idle pass.
func nextPoll(now time.Time) time.Time {
	return now.Add(slowPoll - time.Duration(now.UnixNano())%slowPoll)
}

// due reports whether t has come. If not, there will be a pass then.
func (w *worker) due(t time.Time) bool {
	if t.After(w.now) && t.Before(w.next) {
		w.next = t
	}
	return !t.After(w.now)
}

// poll asks for a pass soon, and less soon the longer the wait has lasted.
func (w *worker) poll(since time.Time) {
	w.due(w.now.Add(min(max(w.now.Sub(since)/4, 5*time.Millisecond), time.Second)))
}

// again asks for a pass at once.
func (w *worker) again() { w.next = w.now }

// resign publishes the conversation's state, and ends the worker if there is nothing to look after.
func (w *worker) resign() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.conv != nil {
		w.state = w.currentState()
		_, limitWait := w.conv.Limit.Due(w.now)
		if w.conv.Phase != store.Asleep || len(w.items)+len(w.calls) > 0 || limitWait > 0 || slices.ContainsFunc(w.cards, needsTending) {
			return false
		}
	}
	if w.mail.news {
		return false
	}
	delete(w.workers, w.id)
	w.Streams.Release(w.id)
	return true
}

// refresh takes the mail. Everything was committed at the end of the last pass, so rows can simply be read again.
func (w *worker) refresh(context.Context) (err error) {
	w.mu.Lock()
	m := w.mail
	w.mail = mail{}
	w.mu.Unlock()
	w.calls, w.wanted = append(w.calls, m.calls...), w.wanted || m.wanted
	if m.hooked != "" {
		w.hooked = m.hooked
	}
	loaded := w.conv != nil
	if loaded && !m.news {
		return nil
	}
	if w.items, err = w.Store.Unsettled(w.id); err != nil {
		return err
	}
	if w.cards, err = w.Store.Watched(w.id); err != nil || loaded {
		return err
	}
	if w.late, err = w.Store.Unlucky(w.id); err != nil {
		return err
	}
	if w.conv, err = w.Store.Conversation(w.id); w.conv == nil {
		return err
	}
	w.stored, w.lastRead, w.confirmed = *w.conv, w.conv.Cursor.LastRead, w.conv.Cursor.Confirmed
	w.phaseSince, w.stepped, w.grew = w.now, w.now, w.now
	w.moveTo(w.conv.Cursor.Offset)
	for _, item := range slices.Concat(w.late, w.items) {
		if item.Stage != store.Stored {
			w.expect(item)
		}
	}
	return nil
}

// expect has the queue look out for a typed message.
func (w *worker) expect(item *store.Item) {
	if item.Tag != "" {
		w.queue.Expect(turnqueue.Mark{
			ID: item.ID, Tag: item.Tag, Text: item.Text, TypedAt: item.TypedAt,
			Accepted: item.Stage == store.Accepted, Late: item.Stage == store.Settled,
		})
	}
}

// commit stores the cursor, the outcomes and the replies in one transaction. A
// crash before it has the turn read again; after it, the outbox has the reply.
func (w *worker) commit(context.Context) error {
	w.conv.Cursor.Offset = w.queue.Cursor()
	if w.IsZero() && reflect.DeepEqual(*w.conv, w.stored) {
		return nil
	}
	w.conv.Cursor.LastRead, w.conv.Cursor.Confirmed = w.lastRead, w.confirmed
	w.Conversation = w.conv
	if err := w.Store.Commit(w.Change); err != nil {
		return err
	}
	if slices.ContainsFunc(w.Items, func(i *store.Item) bool { return i.Conversation == "" }) {
		nudge(w.arrived)
	}
	w.changes, w.stored = changes{}, *w.conv
	return nil
}

func (w *worker) currentState() chat.State {
	switch {
	case w.conv.Limit.Holds(w.now) && w.status.State != terminal.Busy:
		return chat.Limited
	case w.conv.Phase == store.Asleep:
		return chat.Asleep
	case w.conv.Phase == store.Starting, w.conv.Phase == store.Restarting:
		return chat.Starting
	}
	return stateOf(w.status.State)
}

func stateOf(s terminal.State) chat.State {
	switch s {
	case terminal.Busy:
		return chat.Working
	case terminal.Waiting:
		return chat.Waiting
	default:
		return chat.Idle
	}
}

// tell posts a notice about the conversation itself.
func (w *worker) tell(topic chat.Topic, what chat.Say, args ...chat.Arg) {
	w.send(chat.PostKey{Conversation: w.id, Topic: topic, Kind: chat.PostKind(what)}, w.conv.Home, chat.Notice(what, args...))
}
