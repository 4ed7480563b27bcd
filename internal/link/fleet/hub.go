package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/store"
)

// ErrAway means that a query was not put, since its machine cannot be reached.
var ErrAway = errors.New("the machine cannot be reached")

// Presence hears how machines come and go. Each call may be repeated, and returns once its news is committed.
type Presence interface {
	Joined(chat.Machine) error
	// Seen comes before any input is sent to a machine, and Lost after the last.
	Seen(chat.MachineID, chat.Profile) error
	Lost(chat.MachineID, chat.Presence) error
	// HeldUp names the conversations for which something has not got across in time, though their machine is online.
	HeldUp(chat.MachineID, []chat.ConversationID) error
}

// HubOptions are what a hub is made of.
type HubOptions struct {
	Config   config.Config
	Keys     Keys
	Store    store.Front
	Front    link.Front
	Presence Presence
	// Owners returns the bot's owners as they are now. A shared machine begins with them.
	Owners func() []chat.UserID
	Log    *zap.Logger
}

// Hub is the front's end of the link to all other machines. It is safe for concurrent use.
type Hub struct {
	options HubOptions
	names   names
	version int
	status  *statusTracker
	// session is nil while there is no connection to the broker.
	session atomic.Pointer[session]

	mu    sync.Mutex
	peers map[chat.MachineID]*peer
	// peersRunning are their goroutines, which outlast each session.
	peersRunning sync.WaitGroup
}

// NewHub starts nothing.
func NewHub(options HubOptions) *Hub {
	return &Hub{
		options: options,
		names:   namesOf(publicKey(options.Keys.sealing)),
		version: version,
		status:  newStatusTracker(options.Log),
		peers:   map[chat.MachineID]*peer{},
	}
}

// Status is the state of the front's own connection to the broker.
func (h *Hub) Status() Status { return h.status.get() }

// Run works until ctx ends, or until it is clear that the built-in broker cannot have its port.
func (h *Hub) Run(ctx context.Context) error {
	defer h.peersRunning.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	members, err := h.options.Store.Fleet().Members()
	if err != nil {
		return err
	}
	for _, machine := range members {
		h.startPeer(ctx, machine.ID)
	}
	return h.status.keepConnected(ctx, h.serve, func(err error) bool { return errors.Is(err, ErrListen) })
}

// serve connects to the broker, after starting it if it is the built-in one, and returns when the connection has failed.
func (h *Hub) serve(ctx context.Context) error {
	cfg := h.options.Config
	if cfg.Fleet.URL != "" {
		conn, err := dial(ctx, cfg.Fleet.URL)
		if err != nil {
			return fmt.Errorf("the broker cannot be reached at %s (%w): check fleet.url", WithoutPasswords(cfg.Fleet.URL), err)
		}
		return newSession(h, conn, nil).run(ctx)
	}
	dir := filepath.Join(cfg.FleetDir(), "broker")
	err := h.serveBuiltIn(ctx, dir)
	if errors.Is(err, errBrokerStore) {
		return errors.Join(err, os.RemoveAll(dir))
	}
	return err
}

func (h *Hub) serveBuiltIn(ctx context.Context, dir string) error {
	keys := h.options.Keys
	b, err := startBroker(h.options.Config.Fleet.Listen, dir, keys, h.options.Store.Fleet(), h.options.Log)
	if err != nil {
		return err
	}
	defer b.stop()
	conn, err := dial(ctx, "",
		nats.InProcessServer(b.server),
		nats.Nkey(string(keys.ID()), keys.signing.Sign),
		nats.Secure(pinnedTLS(keys.certificatePin())),
		nats.TLSHandshakeFirst(),
	)
	if err != nil {
		return err
	}
	return newSession(h, conn, b).run(ctx)
}

// startPeer returns a member's peer, and starts that first if it is not running. It then runs until ctx ends.
func (h *Hub) startPeer(ctx context.Context, id chat.MachineID) *peer {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.peers[id] == nil {
		p := newPeer(h, id)
		ctx, p.stop = context.WithCancel(ctx)
		h.peers[id] = p
		h.peersRunning.Go(func() { p.run(ctx) })
	}
	return h.peers[id]
}

// stopPeer ends the peer of a machine that has been removed.
func (h *Hub) stopPeer(id chat.MachineID) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if p := h.peers[id]; p != nil {
		p.stop()
		delete(h.peers, id)
	}
}

func (h *Hub) isOnline(id chat.MachineID) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.peers[id]
	return p != nil && p.isOnline.Load()
}

// Ask puts a query to a machine. It fails at once if that is away.
func (h *Hub) Ask(ctx context.Context, machine chat.MachineID, query chat.Query) (chat.Answer, error) {
	s := h.session.Load()
	if s == nil || !h.isOnline(machine) {
		return chat.Answer{}, ErrAway
	}
	return s.ask(ctx, machine, query)
}

// sendInput returns nil once the machine has committed the input.
func (h *Hub) sendInput(ctx context.Context, to chat.MachineID, input chat.Input) error {
	s := h.session.Load()
	if s == nil {
		return errNotConnected
	}
	l, err := s.lineTo(to)
	if err != nil {
		return err
	}
	err = deliver(ctx, l, input, input.Extras.Files)
	switch {
	case err == nil:
		removeFiles(input.Extras.Files)
	case errors.Is(err, errBroker) && ctx.Err() == nil:
		err = errors.Join(err, s.prepareFor(to))
	}
	return err
}
