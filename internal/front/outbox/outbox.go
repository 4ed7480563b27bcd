// Package outbox delivers the posts in the store to Lark. New messages are sent once, and in order
// within each thread. Patches and reactions are queued separately, so they never hold up a message.
//
// A post's progress is committed before its next call is made. After a crash there is therefore at
// most one call per thread whose outcome is unknown. The next run repeats that call under the same
// uuid, or looks for its message if Lark has forgotten the uuid. With nothing to deliver, the outbox
// makes no calls.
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
	"github.com/botmux/botmux/internal/support/retry"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// Outbox is the one reader of a store's posts.
type Outbox struct {
	store       store.Front
	client      *lark.Client
	renderer    *render.Renderer
	log         *zap.Logger
	onDelivered func(in chat.Place, delay time.Duration)

	clicks *clickPauses

	// Tests replace these two.
	now        func() time.Time
	newBackoff func() retry.Pauses

	mu       sync.Mutex
	queues   map[queueID]*queue
	unsent   map[chat.PostKey]chan struct{} // each is closed once that new message is finished
	limiters map[chat.ChatID]*rateLimiter
}

// queueID names a set of posts that must keep their order: the new messages of
// a thread, the patches of a card, or a reaction and its removal.
type queueID struct {
	// chat and root are set for new messages.
	chat chat.ChatID
	root chat.MessageID
	// original is set for the others. It is the post that made the card or the reaction.
	original chat.PostKey
}

func queueIDOf(p chat.Post) queueID {
	switch p.Op {
	case chat.OpSend:
		return queueID{chat: p.To.Chat, root: p.To.Root}
	case chat.OpReact:
		return queueID{original: p.Key}
	default:
		return queueID{original: p.Original()}
	}
}

// queue holds the waiting posts of one queueID. It exists, and has a goroutine, for as long as it has posts.
type queue struct {
	jobs []*job        // guarded by Outbox.mu; the first is being delivered
	wake wakeup.Signal // ends the pause before a retry
}

// New returns an Outbox that does nothing until Run is called. For each reply that arrives
// whole, onDelivered is told where, and how long after it was stored. Calls to onDelivered can overlap.
func New(
	st store.Front,
	client *lark.Client,
	renderer *render.Renderer,
	log *zap.Logger,
	onDelivered func(in chat.Place, delay time.Duration),
) *Outbox {
	return &Outbox{
		store:       st,
		client:      client,
		renderer:    renderer,
		log:         log,
		onDelivered: onDelivered,
		clicks:      newClickPauses(PauseAfterClick),
		now:         wallClock,
		newBackoff:  func() retry.Pauses { return retry.Backoff(firstPause, longestPause) },
		queues:      map[queueID]*queue{},
		unsent:      map[chat.PostKey]chan struct{}{},
		limiters:    map[chat.ChatID]*rateLimiter{},
	}
}

// wallClock returns the time without its monotonic reading. The monotonic clock
// stops while the machine is suspended, but a uuid goes on ageing at Lark.
func wallClock() time.Time { return time.Now().Round(0) }

// Run delivers until ctx ends. It fails only if the outbox cannot be read at the
// start. It is called once.
func (o *Outbox) Run(ctx context.Context) error {
	posts, err := o.store.WaitingPosts(0)
	if err != nil {
		return fmt.Errorf("read the outbox: %w", err)
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	var lastSeq int64
	fromEarlierRun := true
	for {
		for _, id := range o.enqueue(posts, fromEarlierRun) {
			workers.Go(func() { o.drain(ctx, id) })
		}
		fromEarlierRun = false
		if len(posts) > 0 {
			lastSeq = posts[len(posts)-1].Seq
		}
		select {
		case <-ctx.Done():
			return nil
		case <-o.store.Posted():
		}
		err := o.retryStore(ctx, func() (err error) {
			posts, err = o.store.WaitingPosts(lastSeq)
			return err
		})
		if err != nil {
			return nil //nolint:nilerr // The error says that ctx has ended, which is how Run is stopped.
		}
	}
}

// Wake retries now whatever is backing off or parked, though never before a time
// that Lark has set. A new message does the same for the threads of its own chat.
func (o *Outbox) Wake() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, q := range o.queues {
		q.wake.Raise()
	}
}

// enqueue adds posts to their queues. It returns the queues that are new, each of which needs a goroutine.
func (o *Outbox) enqueue(posts []store.Outgoing, fromEarlierRun bool) (created []queueID) {
	o.mu.Lock()
	defer o.mu.Unlock()
	hasNewMessage := map[chat.ChatID]bool{}
	for _, post := range posts {
		if post.Op == chat.OpSend {
			hasNewMessage[post.To.Chat] = true
			o.unsent[post.Key] = make(chan struct{})
		}
	}
	for id, q := range o.queues {
		if hasNewMessage[id.chat] {
			q.wake.Raise()
		}
	}

	for _, post := range posts {
		id := queueIDOf(post.Post)
		q, exists := o.queues[id]
		if !exists {
			q = &queue{wake: wakeup.New()}
			o.queues[id] = q
			created = append(created, id)
		}
		j := &job{post: post, outbox: o, queue: q}
		if fromEarlierRun && !exists {
			// The earlier run may have stopped during a call for the first post of each queue.
			j.unknownSince = post.Stored
		}
		q.jobs = append(q.jobs, j)
		if exists && post.Op == chat.OpPatch {
			q.wake.Raise() // An earlier patch that is pausing can give way to this one.
		}
	}
	return created
}

// drain delivers the posts of a queue in order, until none is left or ctx ends.
func (o *Outbox) drain(ctx context.Context, id queueID) {
	for {
		j, ok := o.nextJob(id)
		if !ok {
			return
		}
		j.run(ctx)
		if ctx.Err() != nil {
			return
		}
		o.dequeue(j)
	}
}

// nextJob returns the first job of a queue. If there is none, it removes the queue.
func (o *Outbox) nextJob(id queueID) (*job, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	jobs := o.queues[id].jobs
	if len(jobs) == 0 {
		delete(o.queues, id)
		return nil, false
	}
	return jobs[0], true
}

// dequeue removes a finished job from the front of its queue, and releases the patches that wait for it.
func (o *Outbox) dequeue(j *job) {
	o.mu.Lock()
	defer o.mu.Unlock()
	j.queue.jobs[0] = nil // Otherwise the slice's array would keep the post in memory.
	j.queue.jobs = j.queue.jobs[1:]
	if j.post.Op == chat.OpSend {
		close(o.unsent[j.post.Key])
		delete(o.unsent, j.post.Key)
	}
}

// retryStore repeats a use of the store until it works. It fails only if ctx ends first.
func (o *Outbox) retryStore(ctx context.Context, use func() error) error {
	err := use()
	if err == nil {
		return nil
	}
	o.log.Error("replies wait for the database: check that state_dir has free space", zap.Error(err))
	pauses := o.newBackoff()
	for err != nil {
		if err := retry.Sleep(ctx, pauses.NextBackOff()); err != nil {
			return err
		}
		err = use()
	}
	return nil
}
