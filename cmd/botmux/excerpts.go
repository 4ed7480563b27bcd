package main

import (
	"context"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/codex"
	"github.com/botmux/botmux/internal/agent/readable"
	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/bridge"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/store"
)

// excerpts reads this machine's streams for the console.
type excerpts struct {
	streams convstream.Reader
	store   store.Host
	claude  *claude.Agent
	codex   *codex.Agent
}

func (e excerpts) read(ctx context.Context, query chat.ExcerptQuery) (chat.Excerpt, error) {
	entries, position, err := convstream.ReadExcerpt(ctx, e.streams, query)
	excerpt := chat.Excerpt{Position: position}
	if err != nil || len(entries) == 0 {
		return excerpt, err
	}
	row, err := e.store.Conversation(query.Conversation)
	if row == nil {
		return chat.Excerpt{Position: chat.Position{Fresh: true}}, err // it has just been deleted
	}
	mask := e.maskOf(row)
	for _, stored := range entries {
		entry := readable.Entry(stored, mask, row.Workdir)
		if entry.Kind == chat.EntryPrompt {
			entry.Person = bridge.SenderWithTag(e.store, row.ID, readable.TagOf(stored.Text))
		}
		excerpt.Entries = append(excerpt.Entries, entry)
	}
	return excerpt, nil
}

// maskOf knows the secrets of a conversation's agent.
func (e excerpts) maskOf(row *store.Conversation) secret.Mask {
	if row.Agent == chat.Codex {
		return e.codex.Mask()
	}
	return e.claude.Mask(agent.Checkpoint(row.Checkpoint), row.Workdir)
}
