package convstream

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/wakeup"
)

const (
	// stopGrace lets the last records be written when the daemon stops.
	stopGrace = time.Second

	// A conversation with at least bulkBytes to read waits for a bulk slot, so that it does not hold up the others.
	bulkBytes  = 4 << 20
	quickSlots = 2
	bulkSlots  = 1

	maxQueuedCheckpoints = 64
)

// Projections keeps the streams of all conversations in line with their
// transcripts. It is safe for concurrent use, and does nothing while they are idle.
type Projections struct {
	store     Store
	log       *zap.Logger
	messageOf func(chat.ConversationID, string) chat.MessageID

	// quick and bulk are semaphores. They bound how many files are read at once, and so the memory in use.
	quick, bulk chan struct{}
	// checkpoints queues the streams for which a checkpoint is due.
	checkpoints chan Path
	// wake tells Run that a job may need a goroutine.
	wake wakeup.Signal

	mu   sync.Mutex
	jobs map[chat.ConversationID]*job
}

// NewProjections returns projections that do nothing until Run is called.
//
// messageOf returns the chat message that was typed as a prompt, or "" if there is none.
// It is called from other goroutines, and for old prompts too.
func NewProjections(
	store Store,
	log *zap.Logger,
	messageOf func(conv chat.ConversationID, prompt string) chat.MessageID,
) *Projections {
	return &Projections{
		store:       store,
		log:         log,
		messageOf:   messageOf,
		quick:       make(chan struct{}, quickSlots),
		bulk:        make(chan struct{}, bulkSlots),
		checkpoints: make(chan Path, maxQueuedCheckpoints),
		wake:        wakeup.New(),
		jobs:        map[chat.ConversationID]*job{},
	}
}

// Follow says that a conversation has started, or that its file grew, moved or rotated. It never blocks.
func (p *Projections) Follow(conv chat.ConversationID, src Source) {
	p.mu.Lock()
	defer p.mu.Unlock()
	j := p.jobs[conv]
	if j == nil {
		j = p.newJob(conv)
		p.jobs[conv] = j
	}
	j.latest = src
	j.released = false
	if j.stopped {
		return
	}
	j.queue = enqueue(j.queue, src)
	p.wake.Raise()
}

// Rebuild returns once a conversation's stream is whole. It makes that anew if it is missing: from
// the source that is being followed, or else from src. The work goes on if ctx ends.
func (p *Projections) Rebuild(ctx context.Context, conv chat.ConversationID, src Source) error {
	result := make(chan error, 1)
	p.queueRebuild(conv, src, result)
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Projections) queueRebuild(conv chat.ConversationID, src Source, result chan<- error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	j := p.jobs[conv]
	if j == nil {
		j = p.newJob(conv)
		j.released = true
		p.jobs[conv] = j
	}
	if !j.released {
		src = j.latest
	}
	src.mayBeLost = true
	j.stopped = false // whatever stopped it was about a stream that is gone
	j.queue = enqueue(j.queue, src)
	j.rebuilt = append(j.rebuilt, result)
	p.wake.Raise()
}

// Release frees a conversation's memory once what is pending has been written. It never blocks.
func (p *Projections) Release(conv chat.ConversationID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	j := p.jobs[conv]
	if j == nil {
		return
	}
	j.released = true
	if !j.isRunning() && len(j.queue) == 0 {
		delete(p.jobs, conv)
	}
}

// Delete stops a conversation's projection, waits for that, and removes its stream.
func (p *Projections) Delete(conv chat.ConversationID) error {
	p.mu.Lock()
	var done chan struct{}
	if j := p.jobs[conv]; j != nil {
		j.reportRebuild(ErrNotFound)
		if j.isRunning() {
			j.cancel()
			done = j.done
		}
	}
	delete(p.jobs, conv)
	p.mu.Unlock()
	if done != nil {
		<-done
	}
	return p.store.Delete(context.Background(), PathOf(conv))
}

// Run projects until ctx ends, and then returns nil. A failure is logged and, if that can help,
// tried again. A panic stops only the stream of the conversation in which it happens.
func (p *Projections) Run(ctx context.Context) error {
	// The jobs outlive ctx by up to stopGrace.
	jobsCtx, stopJobs := context.WithCancel(context.WithoutCancel(ctx))
	defer stopJobs()
	var wg sync.WaitGroup
	wg.Go(func() { p.writeCheckpoints(ctx) })
	for running := true; running; {
		select {
		case <-p.wake:
		case <-ctx.Done():
			running = false
		}
		p.startJobs(jobsCtx, &wg)
	}
	grace := time.AfterFunc(stopGrace, stopJobs)
	defer grace.Stop()
	wg.Wait()
	return nil
}

// startJobs gives a goroutine to each job that has something to read and lacks one.
func (p *Projections) startJobs(ctx context.Context, wg *sync.WaitGroup) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, j := range p.jobs {
		if j.isRunning() || len(j.queue) == 0 {
			continue
		}
		jobCtx, cancel := context.WithCancel(ctx)
		j.cancel = cancel
		j.done = make(chan struct{})
		wg.Go(func() { p.work(jobCtx, j) })
	}
}
