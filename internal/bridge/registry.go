package bridge

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// stuckAfter is longer than any one pass may take.
const stuckAfter = 2 * time.Minute

// mail is what others have left for a loop.
type mail struct {
	// inputsSince is when the first of the new inputs came. It is zero if there is none.
	inputsSince   time.Time
	wakeRequested bool
}

func (m mail) hasInputs() bool { return !m.inputsSince.IsZero() }

func (m mail) isEmpty() bool { return m == mail{} }

// registry knows which conversations have a loop. It sees to it that none has
// two, and that a loop does not end while mail waits for it. It is safe for concurrent use.
type registry struct {
	newLoop func(chat.ConversationID) *loop

	mu    sync.Mutex
	loops map[chat.ConversationID]*loop
	// unstarted are the loops that run has yet to start. The signal added wakes it for them.
	unstarted []*loop
	added     wakeup.Signal
}

func newRegistry(newLoop func(chat.ConversationID) *loop) *registry {
	return &registry{newLoop: newLoop, loops: map[chat.ConversationID]*loop{}, added: wakeup.New()}
}

// run gives each new loop a goroutine. When ctx ends, it waits for all of them.
func (r *registry) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.added:
		}
		for _, l := range r.takeUnstarted() {
			running.Go(func() { l.run(ctx) })
		}
	}
}

// notify leaves mail for a conversation's loop, which it makes if there is none.
func (r *registry) notify(id chat.ConversationID, news mail) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := r.loops[id]
	if l == nil {
		l = r.newLoop(id)
		r.loops[id] = l
		r.startLater(l)
	}
	l.mail.inputsSince = cmp.Or(l.mail.inputsSince, news.inputsSince)
	l.mail.wakeRequested = l.mail.wakeRequested || news.wakeRequested
	l.changed.Raise()
}

// startLater hands a loop to run. The caller holds the lock.
func (r *registry) startLater(l *loop) {
	r.unstarted = append(r.unstarted, l)
	r.added.Raise()
}

func (r *registry) takeUnstarted() []*loop {
	r.mu.Lock()
	defer r.mu.Unlock()
	loops := r.unstarted
	r.unstarted = nil
	return loops
}

// whileDormant calls change unless the conversation has a loop, and keeps one from starting until change returns.
func (r *registry) whileDormant(id chat.ConversationID, change func() error) error {
	standby := r.newLoop(id) // it collects the mail that comes meanwhile
	standby.view.Store(&view{state: chat.Asleep})
	r.mu.Lock()
	hasLoop := r.loops[id] != nil
	if !hasLoop {
		r.loops[id] = standby
	}
	r.mu.Unlock()
	if hasLoop {
		return nil
	}

	err := panics.AsError(change)

	r.mu.Lock()
	defer r.mu.Unlock()
	if standby.mail.isEmpty() {
		delete(r.loops, id)
	} else {
		r.startLater(standby)
	}
	return err
}

func (r *registry) takeMail(l *loop) mail {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := l.mail
	l.mail = mail{}
	return taken
}

// removeUnlessMailed removes a loop that has nothing to do, and reports whether it did.
// The loop's driver is closed first, so that it cannot overlap with its successor's.
func (r *registry) removeUnlessMailed(l *loop) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !l.mail.isEmpty() {
		return false
	}
	l.forget()
	delete(r.loops, l.id)
	return true
}

// views returns what each loop has last published. A conversation without a loop is asleep.
func (r *registry) views() map[chat.ConversationID]view {
	r.mu.Lock()
	defer r.mu.Unlock()
	views := make(map[chat.ConversationID]view, len(r.loops))
	for id, l := range r.loops {
		views[id] = *l.view.Load()
	}
	return views
}

func (r *registry) checkNoneStuck() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, l := range r.loops {
		since := l.busySince.Load()
		if since != nil && time.Since(*since) > stuckAfter {
			return fmt.Errorf("the loop of conversation %s is stuck", id)
		}
	}
	return nil
}
