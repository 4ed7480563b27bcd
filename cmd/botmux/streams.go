package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/codex"
	"github.com/botmux/botmux/internal/agent/readable"
	"github.com/botmux/botmux/internal/bridge"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/web"
	"github.com/botmux/botmux/internal/store"
)

// streamOrigins finds in the store what a conversation's stream is made from: its transcript, and the message behind each prompt.
type streamOrigins struct {
	store  store.Host
	config config.Config
}

func (o streamOrigins) locate(id chat.ConversationID) (convstream.Source, error) {
	agentName, checkpoint, err := bridge.KeptCheckpoint(o.store, id, o.config.Limits.Retention.Duration)
	if err != nil {
		return convstream.Source{}, err
	}
	if checkpoint == "" {
		return convstream.Source{}, convstream.ErrNotFound
	}
	if agentName == chat.Codex {
		return codex.StreamSource(checkpoint)
	}
	return claude.StreamSource(checkpoint, terminal.ConfigDir(os.Environ()))
}

func (o streamOrigins) messageOf(id chat.ConversationID, prompt string) chat.MessageID {
	return bridge.MessageWithTag(o.store, id, readable.TagOf(prompt))
}

// MendStream implements control.Daemon.
func (d *daemon) MendStream(ctx context.Context, id chat.ConversationID) error {
	return d.host.rebuilder.Mend(ctx, id)
}

// machineElsewhere returns the machine that a conversation is on, or nil if that is this one or is not known.
func machineElsewhere(st store.Front, id chat.ConversationID) *store.Machine {
	machine, _ := st.Fleet().MachineOf(id) // the caller's own use of the store shows a failure
	row, _ := st.Fleet().Machine(machine)
	return row
}

// ReadRemoteStream implements control.Daemon, and is a convstream.Remote.
func (d *daemon) ReadRemoteStream(ctx context.Context, id chat.ConversationID, read json.RawMessage) (json.RawMessage, error) {
	f, err := d.front()
	if err != nil {
		return nil, err
	}
	machine := machineElsewhere(d.store.Front(), id)
	if machine == nil || !machine.Presence.IsMember() {
		return nil, fmt.Errorf("%w: it is on no machine of the fleet", convstream.ErrNotFound)
	}
	answer, err := f.ask(ctx, machine.ID, chat.Query{Stream: read})
	_, hasRefused := errors.AsType[*fleet.Refusal](err)
	if err != nil && !hasRefused {
		return nil, fmt.Errorf("%w: %s", convstream.ErrUnreachable, machine.Name)
	}
	return answer.Stream, err
}

// siteStreams reads each stream on the machine that has it.
type siteStreams struct{ daemon *daemon }

func (s siteStreams) streamsFor(path convstream.Path) web.Streams {
	id, _ := convstream.ConversationOf(path) // a path that names none is on no other machine
	if machineElsewhere(s.daemon.store.Front(), id) != nil {
		return convstream.Remote(s.daemon.ReadRemoteStream)
	}
	return s.daemon.host.rebuilder
}

// Meta implements web.Streams.
func (s siteStreams) Meta(ctx context.Context, path convstream.Path) (convstream.Meta, error) {
	return s.streamsFor(path).Meta(ctx, path)
}

// Read implements web.Streams.
func (s siteStreams) Read(ctx context.Context, path convstream.Path, from convstream.Offset, limit int) (convstream.Page, error) {
	return s.streamsFor(path).Read(ctx, path, from, limit)
}

// Subscribe implements web.Streams.
func (s siteStreams) Subscribe(path convstream.Path, listener func()) (unsubscribe func()) {
	return s.streamsFor(path).Subscribe(path, listener)
}
