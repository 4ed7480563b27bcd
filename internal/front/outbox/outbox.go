// Package outbox delivers the posts in the store to Lark: new messages once and
// in order per thread, patches and reactions beside them and never in their way.
//
// What a post has achieved is committed before its next call is made. A crash
// therefore leaves at most one call per thread in doubt, and the next run repeats
// that call under the same uuid, or looks for its message if Lark has forgotten
// the uuid. With nothing to deliver, the outbox makes no calls.
package outbox

import (
	"context"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/store"
)

// Outbox is the one reader of a store's posts.
type Outbox struct {
	store       *store.Store
	client      *lark.Client
	renderer    *render.Renderer
	log         *zap.Logger
	onDelivered func(delay time.Duration)

	now      func() time.Time
	retrying backoff

	mu     sync.Mutex
	lanes  map[laneID]*lane
	unsent map[chat.PostKey]chan struct{} // closed once that new message is finished
	paces  map[chat.ChatID]pace
}

// laneID names posts that must keep their order: the new messages of a thread, the
// patches of a card, or a reaction and its removal.
type laneID struct {
	chat  chat.ChatID
	root  chat.MessageID
	about chat.PostKey
}

func laneOf(p chat.Post) laneID {
	switch p.Op {
	case chat.OpSend:
		return laneID{chat: p.To.Chat, root: p.To.Root}
	case chat.OpReact:
		return laneID{about: p.Key}
	default:
		return laneID{about: changedBy(p)}
	}
}

// changedBy is the key of the earlier post that p changes.
func changedBy(p chat.Post) chat.PostKey {
	p.Key.Kind = p.Of
	return p.Key
}

// lane has a goroutine for as long as it has posts.
type lane struct {
	queue []*job // under Outbox.mu; the first is being delivered
	wake  chan struct{}
}

func (l *lane) nudge() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// New starts nothing. For each reply that arrives whole, onDelivered is told how
// long after it was stored; calls to it can overlap.
func New(st *store.Store, client *lark.Client, renderer *render.Renderer, log *zap.Logger, onDelivered func(delay time.Duration)) *Outbox {
	return &Outbox{
		store: st, client: client, renderer: renderer, log: log, onDelivered: onDelivered,
		now:      func() time.Time { return time.Now().Round(0) }, // the monotonic clock stops in a suspend, and Lark's does not
		retrying: backoff{200 * time.Millisecond, 30 * time.Second},
		lanes:    map[laneID]*lane{},
		unsent:   map[chat.PostKey]chan struct{}{},
		paces:    map[chat.ChatID]pace{},
	}
}

// Run delivers until ctx ends. It fails only if the outbox cannot be read at the
// start. It is called once.
func (o *Outbox) Run(ctx context.Context) error {
	posts, err := o.store.WaitingPosts(0)
	if err != nil {
		return fmt.Errorf("read the outbox: %w", err)
	}
	var lanes sync.WaitGroup
	defer lanes.Wait()
	var last int64
	for inherited := true; ; inherited = false {
		for _, id := range o.enqueue(posts, inherited) {
			lanes.Go(func() { o.drain(ctx, id) })
		}
		if len(posts) > 0 {
			last = posts[len(posts)-1].Seq
		}
		select {
		case <-ctx.Done():
			return nil
		case <-o.store.Posted():
		}
		o.withStore(ctx, func() (err error) {
			posts, err = o.store.WaitingPosts(last)
			return err
		})
	}
}

// Wake retries now whatever is backing off or parked, though never before a time
// that Lark has set. A new message does the same for the threads of its own chat.
func (o *Outbox) Wake() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, l := range o.lanes {
		l.nudge()
	}
}

// enqueue returns the lanes that it had to open. Inherited posts are from an earlier run.
func (o *Outbox) enqueue(posts []store.Outgoing, inherited bool) (opened []laneID) {
	o.mu.Lock()
	defer o.mu.Unlock()
	written := map[chat.ChatID]bool{}
	for _, p := range posts {
		if p.Op == chat.OpSend {
			written[p.To.Chat], o.unsent[p.Key] = true, make(chan struct{})
		}
	}
	for id, l := range o.lanes {
		if written[id.chat] {
			l.nudge()
		}
	}
	for _, p := range posts {
		id := laneOf(p.Post)
		j := &job{Outgoing: p, box: o, lane: o.lanes[id]}
		if j.lane == nil {
			j.lane = &lane{wake: make(chan struct{}, 1)}
			o.lanes[id], opened = j.lane, append(opened, id)
			if inherited {
				j.doubt = p.Stored
			}
		}
		j.lane.queue = append(j.lane.queue, j)
	}
	return opened
}

func (o *Outbox) drain(ctx context.Context, id laneID) {
	o.mu.Lock()
	l := o.lanes[id]
	for len(l.queue) > 0 {
		j := l.queue[0]
		o.mu.Unlock()
		if j.run(ctx); ctx.Err() != nil {
			return
		}
		o.mu.Lock()
		l.queue[0], l.queue = nil, l.queue[1:]
		if j.Op == chat.OpSend {
			close(o.unsent[j.Key])
			delete(o.unsent, j.Key)
		}
	}
	delete(o.lanes, id)
	o.mu.Unlock()
}

// withStore repeats use until it works, and reports false if ctx ends first.
func (o *Outbox) withStore(ctx context.Context, use func() error) bool {
	for failures := 0; ; failures++ {
		err := use()
		if err == nil {
			return true
		}
		if failures == 0 {
			o.log.Error("replies wait for the database: check that state_dir has free space", zap.Error(err))
		}
		if !sleep(ctx, o.retrying.after(failures), nil) {
			return false
		}
	}
}
