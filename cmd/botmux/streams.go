package main

import (
	"context"
	"os"

	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/bridge"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/store"
)

// streamOrigins tells from the store what each conversation's stream is made of.
type streamOrigins struct {
	store  *store.Store
	config config.Config
}

func (o streamOrigins) locate(id chat.ConversationID) (convstream.Source, error) {
	checkpoint, err := bridge.KeptCheckpoint(o.store, id, o.config.Limits.Retention.Duration)
	if err != nil {
		return convstream.Source{}, err
	}
	if checkpoint == "" {
		return convstream.Source{}, convstream.ErrNotFound
	}
	return claude.StreamSource(checkpoint, terminal.ConfigDir(os.Environ()))
}

func (o streamOrigins) messageOf(id chat.ConversationID, prompt string) chat.MessageID {
	return bridge.MessageWithTag(o.store, id, claude.TagOf(prompt))
}

// MendStream implements control.Daemon.
func (d *daemon) MendStream(ctx context.Context, id chat.ConversationID) error {
	return d.rebuilder.Mend(ctx, id)
}
