// Package link carries inputs from a front down to a host, and updates back up.
//
// Each direction makes the same promise. The sender commits a row to its queue.
// The receiver commits what the row holds, under a key that makes a repeat
// harmless. Only then is the row removed. So nothing is lost or done twice,
// wherever a crash comes, and the rows of one conversation keep their order.
//
// Memory joins a front and a host that run in one process.
package link

import (
	"context"
	"sync"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// Host is the end of a link where conversations live.
type Host interface {
	// Receive returns once the input is committed, now or at an earlier call.
	Receive(chat.Input) error
	// Conversations lists a page of the open ones.
	Conversations(chat.ListQuery) (chat.List, error)
}

// Front is the end of a link that faces the chat.
type Front interface {
	// Apply returns once the update is committed, now or at an earlier call.
	Apply(chat.Update) error
}

// Memory is a link within one process, whose two ends share a store.
type Memory struct {
	store *store.Store
	host  Host
	log   *zap.Logger
}

// NewMemory starts nothing.
func NewMemory(st *store.Store, host Host, log *zap.Logger) *Memory {
	return &Memory{store: st, host: host, log: log}
}

// Conversations is how the front asks for the open conversations.
func (m *Memory) Conversations(query chat.ListQuery) (chat.List, error) {
	return m.host.Conversations(query)
}

// Run carries rows in both directions until ctx ends.
func (m *Memory) Run(ctx context.Context, front Front) {
	var running sync.WaitGroup
	running.Go(func() { newCarrier(m.store.Downlink(), m.host.Receive).run(ctx, m.log) })
	running.Go(func() { newCarrier(m.store.Uplink(), front.Apply).run(ctx, m.log) })
	running.Wait()
}
