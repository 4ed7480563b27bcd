// Package bridge is the host: it runs one loop for each conversation that has
// something to do. A loop observes, has package conversation decide, commits,
// and then acts. It knows nothing of Lark, and of an agent only its interface.
//
// A loop acts on what is stored and on what it sees, never on an event that it
// could miss. After an error or a panic it forgets all it knew and loads the
// conversation again, just as it would after a crash. The others go on meanwhile.
package bridge

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/wakeup"
	"github.com/botmux/botmux/internal/workspace"
)

const (
	// recentlyUsed is how long after its last use a conversation is looked at after a start, for its stream to catch up.
	recentlyUsed = time.Hour
	tagLength    = 6
)

// Options are what a bridge is made of.
type Options struct {
	Config config.Config
	Store  *store.Store
	// Agents are those that are installed on this machine.
	Agents map[chat.AgentName]agent.Agent
	// Private are the agents' own files and directories, of which nothing may be sent to a chat.
	Private []string
	// OnTurn hears of each turn whose end has been committed.
	OnTurn func(chat.Outcome)
	// DeleteStream removes the stream of a conversation that has expired.
	DeleteStream func(chat.ConversationID) error
	Log          *zap.Logger
}

// Bridge is safe for concurrent use.
type Bridge struct {
	options     Options
	agents      agents
	store       *store.Store
	slots       *slots
	settings    conversation.Settings
	directories directories
	worktrees   workspace.Worktrees

	mu    sync.Mutex
	loops map[chat.ConversationID]*loop
	// unstarted are the loops that Run has yet to start, and loopAdded tells it of them.
	unstarted []*loop
	loopAdded wakeup.Signal
}

// New starts nothing.
func New(options Options) *Bridge {
	dirs := newDirectories(options.Config)
	return &Bridge{
		settings:    settingsOf(options.Config, dirs, options.Agents),
		agents:      options.Agents,
		directories: dirs,
		options:     options,
		store:       options.Store,
		slots:       newSlots(options.Config.Limits.MaxRunning),
		loops:       map[chat.ConversationID]*loop{},
		loopAdded:   wakeup.New(),
	}
}

// Run works until ctx ends. Every agent lives on after that.
func (b *Bridge) Run(ctx context.Context) error {
	if err := b.resume(); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-b.loopAdded:
		}
		for _, l := range b.takeUnstarted() {
			running.Go(func() { l.run(ctx) })
		}
	}
}

// resume takes up what the last daemon left.
func (b *Bridge) resume() error {
	// One that has outlived the retention is left alone, since its loop would make its stream anew.
	lately := min(recentlyUsed, b.options.Config.Limits.Retention.Duration)
	unfinished, err := b.store.UnfinishedConversations(time.Now().Add(-lately))
	if err != nil {
		return err
	}
	open, err := b.store.OpenAmong(unfinished)
	if err != nil {
		return err
	}
	for _, c := range open {
		if !c.Adopted && conversation.Phase(c.Phase).HasSlot() {
			b.slots.keep(c.ID)
		}
	}
	for _, id := range unfinished {
		b.notify(id, mail{hasInputs: true})
	}
	return nil
}

// Receive commits an input from the front, unless it has done so before.
func (b *Bridge) Receive(input chat.Input) error {
	tag := strings.ToLower(rand.Text()[:tagLength])
	if err := b.store.UpdateHost(func(tx *store.HostTx) error { return tx.AddInput(input, tag) }); err != nil {
		return err
	}
	b.notify(input.Conversation, mail{hasInputs: true})
	return nil
}

// Wake resumes a conversation's agent, so that a person can attach to it.
func (b *Bridge) Wake(id chat.ConversationID) error {
	open, err := b.store.OpenConversation(id)
	if err != nil {
		return err
	}
	if open == nil {
		return fmt.Errorf("no open conversation %q: botmux status lists them", id)
	}
	b.notify(id, mail{wakeRequested: true})
	return nil
}

// notify leaves mail for a conversation's loop, which it makes if there is none.
func (b *Bridge) notify(id chat.ConversationID, news mail) {
	b.mu.Lock()
	defer b.mu.Unlock()
	l := b.loops[id]
	if l == nil {
		l = newLoop(b, id)
		b.loops[id] = l
		b.startLater(l)
	}
	l.mail.hasInputs = l.mail.hasInputs || news.hasInputs
	l.mail.wakeRequested = l.mail.wakeRequested || news.wakeRequested
	l.changed.Raise()
}

// startLater hands a loop to Run. The caller holds the lock.
func (b *Bridge) startLater(l *loop) {
	b.unstarted = append(b.unstarted, l)
	b.loopAdded.Raise()
}

// whileDormant calls change unless the conversation has a loop, and keeps one from starting until that returns.
func (b *Bridge) whileDormant(id chat.ConversationID, change func() error) error {
	standby := newLoop(b, id) // it takes the mail that comes meanwhile
	standby.view.Store(&view{state: chat.Asleep})
	b.mu.Lock()
	hasLoop := b.loops[id] != nil
	if !hasLoop {
		b.loops[id] = standby
	}
	b.mu.Unlock()
	if hasLoop {
		return nil
	}

	err := panics.AsError(change)

	b.mu.Lock()
	defer b.mu.Unlock()
	if standby.mail == (mail{}) {
		delete(b.loops, id)
	} else {
		b.startLater(standby)
	}
	return err
}

func (b *Bridge) takeUnstarted() []*loop {
	b.mu.Lock()
	defer b.mu.Unlock()
	loops := b.unstarted
	b.unstarted = nil
	return loops
}

func (b *Bridge) takeMail(l *loop) mail {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := l.mail
	l.mail = mail{}
	return taken
}

// removeUnlessMailed removes a loop that has nothing to do, and reports whether it did.
// The loop's driver is closed first, so that it cannot overlap with its successor's.
func (b *Bridge) removeUnlessMailed(l *loop) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if l.mail != (mail{}) {
		return false
	}
	l.forget()
	delete(b.loops, l.id)
	return true
}
