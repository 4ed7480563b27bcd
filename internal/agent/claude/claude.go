package claude

import (
	"context"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/support/wakeup"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// Options are what the agent is made of.
type Options struct {
	Launcher terminal.Launcher
	// AttachmentDir is where a conversation's files are saved. Its Claude may read them without asking.
	AttachmentDir func(chat.ConversationID) string
	// ShowsWords turns on the hook that reports an answer's text while Claude is still writing it.
	ShowsWords bool
	Watcher    *follow.Watcher
	Streams    *convstream.Projections
	// OnRotation is called after each move to another session, with the rule that proved the move.
	OnRotation func(rule rotation.Rule)
	Log        *zap.Logger
}

// Agent is Claude Code on this machine.
type Agent struct {
	options         Options
	unreadableLines atomic.Int64
	version         versionCache

	mu        sync.Mutex
	mailboxes map[chat.ConversationID]*mailbox
}

// New returns an agent, and starts nothing.
func New(options Options) *Agent {
	return &Agent{options: options, mailboxes: map[chat.ConversationID]*mailbox{}}
}

// Traits implements agent.Agent.
func (*Agent) Traits() agent.Traits {
	return agent.Traits{
		Modes:       chat.ChatModes,
		UsualModels: []string{"default", "opus", "sonnet", "haiku", "opusplan"},
	}
}

// Open implements agent.Agent.
func (a *Agent) Open(id chat.ConversationID, from agent.Checkpoint, changed wakeup.Signal) (agent.Driver, error) {
	saved, err := decodeCheckpoint(from)
	if err != nil {
		return nil, err
	}
	a.withMailbox(id, func(box *mailbox) { box.changed = changed })
	return newDriver(a, id, saved, changed), nil
}

// Launched implements agent.Agent.
func (a *Agent) Launched() []chat.ConversationID {
	var ids []chat.ConversationID
	for _, name := range a.options.Launcher.Names() {
		ids = append(ids, chat.ConversationID(name))
	}
	return ids
}

// Discard implements agent.Agent.
func (a *Agent) Discard(ctx context.Context, id chat.ConversationID) error {
	return a.options.Launcher.Remove(ctx, string(id))
}

// UnreadableLines counts the transcript lines that were skipped since the start.
func (a *Agent) UnreadableLines() int64 { return a.unreadableLines.Load() }
