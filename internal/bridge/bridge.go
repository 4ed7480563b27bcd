// Package bridge is the host: it runs one loop for each conversation that has
// something to do. A loop observes, has package conversation decide, commits,
// and then acts. It knows nothing of Lark, and of an agent only its interface.
//
// A loop acts on what is stored and on what it sees, never on an event that it
// could miss. After an error or a panic it forgets all it knew and loads the
// conversation again, just as it would after a crash. The others go on meanwhile.
package bridge

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/workspace"
)

const (
	// A conversation that was used within recentlyUsed gets a loop when the daemon starts, so that its stream catches up.
	recentlyUsed = time.Hour
	// tagLength is the number of random characters by which an agent knows a message.
	tagLength = 6
)

// Options are what a bridge is made of.
type Options struct {
	Config config.Config
	Store  store.Host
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
	store       store.Host
	slots       *slots
	settings    conversation.Settings
	directories directories
	worktrees   workspace.Worktrees
	loops       *registry
}

// New starts nothing.
func New(options Options) *Bridge {
	dirs := newDirectories(options.Config)
	b := &Bridge{
		settings:    settingsOf(options.Config, dirs, options.Agents),
		agents:      options.Agents,
		directories: dirs,
		options:     options,
		store:       options.Store,
		slots:       newSlots(options.Config.Limits.MaxRunning),
	}
	b.loops = newRegistry(func(id chat.ConversationID) *loop { return newLoop(b, id) })
	return b
}

// Run works until ctx ends. Every agent lives on after that.
func (b *Bridge) Run(ctx context.Context) error {
	if err := b.resume(); err != nil {
		return err
	}
	b.loops.run(ctx)
	return nil
}

// resume takes up what the last daemon left.
func (b *Bridge) resume() error {
	// A conversation that has outlived the retention gets no loop, since that would rebuild its deleted stream.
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
		b.loops.notify(id, mail{inputsSince: time.Now()})
	}
	return nil
}

// Receive commits an input from the front, unless it has done so before.
func (b *Bridge) Receive(input chat.Input) error {
	tag := strings.ToLower(rand.Text()[:tagLength])
	if err := b.store.Update(func(tx *store.HostTx) error { return tx.AddInput(input, tag) }); err != nil {
		return err
	}
	b.loops.notify(input.Conversation, mail{inputsSince: time.Now()})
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
	b.loops.notify(id, mail{wakeRequested: true})
	return nil
}

// CheckAlive fails if a loop is stuck in a pass.
func (b *Bridge) CheckAlive() error { return b.loops.checkNoneStuck() }

func settingsOf(cfg config.Config, dirs directories, installed agents) conversation.Settings {
	return conversation.Settings{
		Agents:       installed.traits(),
		DefaultAgent: cmp.Or(chat.AgentName(cfg.Agent), installed.preferred()),
		Workdir:      cfg.Claude.Workdir,
		Roots:        cfg.Claude.Roots,
		Projects:     dirs.projects,
		WorktreeDir:  dirs.worktrees,
		Machine:      cfg.Fleet.Name,
		MaxAge:       cfg.Limits.MaxAge.Duration,
		MaxWaiting:   cfg.Limits.MaxWaiting,
		Progress:     conversation.ProgressStyle(cfg.Progress),
		// A conversation can expire only once it is asleep, so with no idle timeout it sleeps after the retention.
		IdleTimeout: cmp.Or(cfg.Claude.IdleTimeout.Duration, cfg.Limits.Retention.Duration),
	}
}
