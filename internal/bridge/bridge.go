// Package bridge joins the two wings. Intake stores what Lark pushes; one router
// binds each message to a conversation; one worker per conversation types it,
// follows the transcript and stores the reply for the outbox.
//
// Router and workers act on what is stored and on what they see, never on an
// event that they could miss. Recovery is the same loop, started again.
package bridge

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/operator/metrics"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// Parts are what a bridge is made of.
type Parts struct {
	Config   config.Config
	Store    *store.Store
	Lark     *lark.Client
	Launcher terminal.Launcher
	Watcher  *follow.Watcher
	Streams  *convstream.Projections
	Metrics  *metrics.Metrics
	// Phrase words a toast. Reconnected runs whenever Lark can be reached again.
	Phrase      func(chat.Phrase) string
	Reconnected func()
	Log         *zap.Logger
}

// Bridge is safe for concurrent use.
type Bridge struct {
	Parts
	access     atomic.Pointer[route.Access]
	unreadable atomic.Int64

	// Intake tells the router of new rows, and how busy it still is.
	arrived    chan struct{}
	admitting  atomic.Int32
	lastAdmit  atomic.Int64
	connected  chan struct{}
	routerPing chan struct{}

	launching sync.Mutex // held from counting the running conversations until one more is stored

	mu      sync.Mutex
	workers map[chat.ConversationID]*worker
	hiring  chan struct{} // Run starts the workers that are not started
}

// New starts nothing.
func New(p Parts) *Bridge {
	b := &Bridge{
		Parts: p, arrived: signal(), connected: signal(), hiring: signal(), routerPing: make(chan struct{}),
		workers: map[chat.ConversationID]*worker{},
	}
	b.SetAccess(p.Config.Access)
	return b
}

// SetAccess changes who gets in, from the next message or click on.
func (b *Bridge) SetAccess(a config.Access) {
	b.access.Store(&route.Access{
		Owners: ids[chat.UserID](a.Owners), Users: ids[chat.UserID](a.Users), Chats: ids[chat.ChatID](a.Chats), UsersApprove: a.UsersApprove,
	})
}

func ids[ID ~string](names []string) (list []ID) {
	for _, name := range names {
		list = append(list, ID(name))
	}
	return list
}

func (b *Bridge) role(who chat.UserID, in chat.ChatID) (route.Role, error) {
	guest, err := b.Store.IsGuest(who)
	return b.access.Load().Role(who, in, guest), err
}

// Run works until ctx ends, or until Lark refuses the app. Every Claude lives on.
func (b *Bridge) Run(ctx context.Context) error {
	unfinished, err := b.Store.Unfinished(time.Now().Add(-time.Hour))
	if err != nil {
		return err
	}
	for _, conv := range unfinished {
		b.wake(conv.ID, nil)
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { b.routeAll(ctx) })
	running.Go(func() { b.catchUpOnConnect(ctx) })
	running.Go(func() { b.retain(ctx) })
	running.Go(func() {
		stop(b.Lark.Listen(ctx, lark.Handler{Message: b.admit, Recall: b.recall, Click: b.click, Connected: b.onConnect}))
	})
	for {
		select {
		case <-ctx.Done():
			if refusal, ok := errors.AsType[*lark.Error](context.Cause(ctx)); ok {
				return refusal
			}
			return nil
		case <-b.hiring:
			b.mu.Lock()
			for _, w := range b.workers {
				if !w.started {
					w.started = true
					running.Go(func() { w.run(ctx) })
				}
			}
			b.mu.Unlock()
		}
	}
}

// wake tells a conversation's worker that the store has news, after post has added to its mail.
func (b *Bridge) wake(id chat.ConversationID, post func(*mail)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	w := b.workers[id]
	if w == nil {
		w = &worker{Bridge: b, id: id, log: b.Log.With(zap.String("conversation", string(id))), alarm: signal()}
		b.workers[id] = w
		nudge(b.hiring)
	}
	if w.mail.news = true; post != nil {
		post(&w.mail)
	}
	nudge(w.alarm)
}

// stuckAfter is longer than any one step of a worker may take.
const stuckAfter = 2 * time.Minute

// Healthy reports whether the router takes a ping before ctx ends, and no worker is stuck.
func (b *Bridge) Healthy(ctx context.Context) error {
	select {
	case b.routerPing <- struct{}{}:
	case <-ctx.Done():
		return errors.New("the router is stuck")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, w := range b.workers {
		if since := w.busySince.Load(); since != 0 && time.Since(time.Unix(0, since)) > stuckAfter {
			return fmt.Errorf("the worker of %s is stuck", id)
		}
	}
	return nil
}

func signal() chan struct{} { return make(chan struct{}, 1) }

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// pause waits, and reports whether ctx is still live.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
