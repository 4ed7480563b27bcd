// Package front is the side of botmux that faces Lark. It admits messages, finds
// those that were missed, routes each to a conversation, checks clicks and
// fetches attachments. It knows nothing of agents, tmux or transcripts.
//
// What it has for a conversation goes into the store's downlink as an input.
// What comes back is an update, whose posts go into the outbox. Each step is
// committed before it is acknowledged, and has a key that makes a repeat harmless.
package front

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/request"
	"github.com/botmux/botmux/internal/front/scheduler"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/wakeup"
)

const day = 24 * time.Hour

// Options are what a front is made of.
type Options struct {
	Config config.Config
	Store  store.Front
	Lark   *lark.Client
	Cards  Cards
	// Ask puts a query to a machine, which may be the front's own.
	Ask func(context.Context, chat.MachineID, chat.Query) (chat.Answer, error)
	// Invite stores an invitation and returns its token. It is needed only with a fleet.
	Invite func(*store.FrontTx, store.Invitation) (token string, err error)
	// Phrase words a toast in the configured language.
	Phrase func(chat.Phrase) string
	// OnConnect runs whenever Lark can be reached again.
	OnConnect func()
	// SelfTest may be nil.
	SelfTest SelfTest
	Log      *zap.Logger
}

// Front is safe for concurrent use.
type Front struct {
	// Requests and Scheduler run with the front.
	Requests  *request.Intake
	Scheduler scheduler.Scheduler

	options Options
	store   store.Front
	log     *zap.Logger
	access  atomic.Pointer[chat.Access]
	// agents are those of the front's own machine.
	agents   []chat.AgentName
	history  history
	names    *names
	machines machines

	// These parts handle a message, in this order, and then the clicks on its cards.
	catchUp *catchUp
	intake  *intake
	router  *router
	fetcher fetcher
	updates updates
	clicks  clicks
}

// New starts nothing.
func New(options Options) *Front { return newFront(options, options.Lark) }

func newFront(options Options, history history) *Front {
	st, log := options.Store, options.Log
	f := &Front{
		options: options,
		store:   st,
		log:     log,
		agents:  chat.AgentsCalled(options.Config.InstalledAgents()),
		history: history,
		names:   &names{ask: history.NameOf, known: map[chat.UserID]knownName{}},
	}
	f.machines = machines{f}
	f.SetAccess(options.Config.Access)

	toRoute, toFetch := wakeup.New(), wakeup.New()
	burst, patches := &burst{}, &patchFeed{}
	f.intake = &intake{store: st, log: log, history: history, machines: f.machines, burst: burst, toRoute: toRoute}
	f.catchUp = newCatchUp(finder{
		lark:             history,
		store:            st,
		checkAndStore:    f.intake.checkAndStore,
		noteRecall:       f.intake.noteRecall,
		configuredGroups: func() []chat.ChatID { return f.access.Load().Chats },
	}, toRoute, log)
	f.intake.catchUp = f.catchUp
	f.router = &router{front: f, burst: burst, due: toRoute, ping: make(chan struct{})}
	f.fetcher = fetcher{front: f, due: toFetch}
	f.updates = updates{store: st, log: log, machines: f.machines, patches: patches, toRoute: toRoute, toFetch: toFetch}
	f.clicks = clicks{
		store:    st,
		log:      log,
		cards:    options.Cards,
		phrase:   options.Phrase,
		history:  history,
		machines: f.machines,
		names:    f.names,
		patches:  patches,
		toRoute:  toRoute,
	}
	f.Requests = request.New(request.Options{Config: options.Config, Store: st, LarkAhead: history.ClockAhead, ToRoute: toRoute, Log: log})
	f.Scheduler = scheduler.Scheduler{Store: st, Zone: options.Config.Timezone.Location, Front: schedulersView{f}, Log: log}
	return f
}

// Run works until ctx ends, or until Lark refuses the app.
func (f *Front) Run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	running.Go(func() { f.router.run(ctx) })
	running.Go(func() { f.fetcher.run(ctx) })
	running.Go(func() { f.catchUp.run(ctx) })
	running.Go(func() { f.Presence().run(ctx) })
	running.Go(func() { f.Requests.Run(ctx) })
	running.Go(func() { f.Scheduler.Run(ctx) })
	handler := lark.Handler{
		Message:      f.intake.admit,
		Recall:       f.intake.recall,
		Click:        f.clicks.respond,
		Connected:    f.onConnect,
		Heard:        f.catchUp.heard,
		Disconnected: f.catchUp.disconnected,
	}
	return f.options.Lark.Listen(ctx, f.withSelfTest(handler))
}

func (f *Front) onConnect() {
	f.options.OnConnect()
	f.catchUp.connected()
}

// Apply commits an update from a machine, unless it has done so before.
func (f *Front) Apply(from chat.MachineID, update chat.Update) error {
	return f.updates.apply(from, update)
}

// Posted notes that a reply has arrived in a place, where someone may well answer it.
func (f *Front) Posted(place chat.Place) { f.catchUp.active(place) }

// CheckAlive fails if the router does not take a ping before ctx ends.
func (f *Front) CheckAlive(ctx context.Context) error {
	select {
	case f.router.ping <- struct{}{}:
		return nil
	case <-ctx.Done():
		return errors.New("the router is stuck")
	}
}

// SetAccess changes who gets in, from the next message or click on.
func (f *Front) SetAccess(access config.Access) {
	f.access.Store(new(chat.NewAccess(access.Owners, access.Users, access.Chats, access.UsersApprove)))
}

// Owners returns the owners as they are now.
func (f *Front) Owners() []chat.UserID { return slices.Clone(f.access.Load().Owners) }
