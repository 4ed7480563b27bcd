// Package link carries inputs from a front down to a host, and updates back up.
//
// Each direction makes the same promise. The sender commits a row to its queue.
// The receiver commits what the row holds, under a key that makes a repeat
// harmless. Only then is the row removed. So nothing is lost or done twice,
// wherever a crash comes, and the rows of one conversation keep their order.
//
// Memory joins a front and a host that run in one process, and package fleet those on different machines.
// Both pass the contract in package linktest.
package link

import (
	"context"
	"errors"
	"sync"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// ErrNotItsConversation refuses an update about a conversation that is not on the machine which sent it.
var ErrNotItsConversation = errors.New("the front has no such conversation on this machine")

// Host is the end of a link where conversations live.
type Host interface {
	// Receive returns once the input is committed, now or at an earlier call.
	Receive(chat.Input) error
	Answer(context.Context, chat.Query) (chat.Answer, error)
}

// Front is the end of a link that faces the chat.
type Front interface {
	// Apply returns once the update is committed, now or at an earlier call.
	// It returns ErrNotItsConversation for one that it will never take.
	Apply(from chat.MachineID, update chat.Update) error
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

// Ask puts a query to the host.
func (m *Memory) Ask(ctx context.Context, query chat.Query) (chat.Answer, error) {
	return m.host.Answer(ctx, query)
}

// Run carries rows in both directions until ctx ends.
func (m *Memory) Run(ctx context.Context, front Front) {
	down := func(_ context.Context, input chat.Input) error { return m.host.Receive(input) }
	up := func(_ context.Context, update chat.Update) error { return front.Apply(chat.FrontMachine, update) }
	var running sync.WaitGroup
	running.Go(func() { NewCarrier(m.store.Front().Downlink(chat.FrontMachine), down, m.log).Run(ctx) })
	running.Go(func() { NewCarrier(m.store.Host().Uplink(), up, m.log).Run(ctx) })
	running.Wait()
}
