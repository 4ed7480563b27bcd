package convstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
	"github.com/botmux/botmux/internal/support/wakeup"
)

const (
	// The pauses between attempts at a projection that fails.
	firstPause   = 100 * time.Millisecond
	longestPause = 20 * time.Second
	// maxFileFailures is how often in a row a file may be unreadable before it can be given up.
	// The pauses between these attempts add up to about 45 seconds.
	maxFileFailures = 9
	// stopGrace lets the last records be written when the daemon stops.
	stopGrace = time.Second

	// A conversation with at least bulkBytes to read waits for a bulk slot, so that it does not hold up the others.
	bulkBytes  = 4 << 20
	quickSlots = 2
	bulkSlots  = 1

	maxQueuedCheckpoints = 64
)

// errPanicked marks a projection that has panicked, after which its state cannot be trusted.
var errPanicked = errors.New("the projection crashed")

// Projections keeps the streams of all conversations in line with their
// transcripts. It is safe for concurrent use, and does nothing while they are idle.
type Projections struct {
	store      Store
	log        *zap.Logger
	submission func(chat.ConversationID, string) chat.MessageID

	// quick and bulk are semaphores. They bound how many files are read at once, and so the memory in use.
	quick, bulk chan struct{}
	// checkpoints queues the streams for which a checkpoint is due.
	checkpoints chan Path
	// wake tells Run that a job may need a goroutine.
	wake wakeup.Signal

	mu   sync.Mutex
	jobs map[chat.ConversationID]*job
}

// job is the projection of one conversation. It has a goroutine only while there is something to read.
// Only that goroutine uses the projector. Projections.mu guards the other fields.
type job struct {
	projector projector
	queue     []Source           // one for each history that is still to be read
	latest    Source             // the last that was followed
	rebuilt   []chan<- error     // each gets the result of the next rebuild
	released  bool               // the job is to be forgotten once its queue is empty
	stopped   bool               // it has failed in a way that rules out another attempt
	cancel    context.CancelFunc // set while its goroutine runs
	done      chan struct{}      // closed when that goroutine ends
}

func (j *job) isRunning() bool { return j.cancel != nil }

// NewProjections returns projections that do nothing until Run is called.
//
// submission returns the chat message that was typed as a prompt, or "" if there is none.
// It is called from other goroutines, and for old prompts too.
func NewProjections(
	store Store,
	log *zap.Logger,
	submission func(conv chat.ConversationID, prompt string) chat.MessageID,
) *Projections {
	return &Projections{
		store:       store,
		log:         log,
		submission:  submission,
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

// reportRebuild answers those who wait for one. The caller holds the lock.
func (j *job) reportRebuild(err error) {
	for _, result := range j.rebuilt {
		result <- err
	}
	j.rebuilt = nil
}

func (p *Projections) newJob(conv chat.ConversationID) *job {
	return &job{projector: projector{
		store:     p.store,
		log:       p.log.With(zap.String("conversation", string(conv))),
		conv:      conv,
		messageOf: func(prompt string) chat.MessageID { return p.submission(conv, prompt) },
	}}
}

// enqueue appends sources to a queue, and merges neighbours that are of the same history.
func enqueue(queue []Source, sources ...Source) []Source {
	for _, src := range sources {
		last := len(queue) - 1
		if last < 0 || !src.continues(queue[last]) {
			queue = append(queue, src)
			continue
		}
		src.Reason = cmp.Or(queue[last].Reason, src.Reason)
		// The other process may have gone, but what it wrote has not been read yet and must still be left out.
		src.Foreign = src.Foreign || queue[last].Foreign
		src.mayBeLost = src.mayBeLost || queue[last].mayBeLost
		queue[last] = src
	}
	return queue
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

// work projects a job's sources until its queue is empty.
func (p *Projections) work(ctx context.Context, j *job) {
	log := j.projector.log
	pauses := retry.Backoff(firstPause, longestPause)
	failures := 0
	for {
		src, ok := p.nextOrFinish(ctx, j)
		if !ok {
			return
		}
		err := p.projectCatchingPanics(ctx, &j.projector, src)
		if errors.Is(err, ErrNotFound) && !src.mayBeLost { // the store has gone on in a new file
			src.mayBeLost = true
			p.putBack(j, src, false)
			continue
		}
		if src.mayBeLost || err != nil {
			p.reportRebuild(j, err)
		}
		interrupted := ctx.Err() != nil && !errors.Is(err, errPanicked)
		switch {
		case err == nil, interrupted:
			failures = 0
			pauses.Reset()
		case isFinal(err):
			log.Error("the conversation's stream has stopped; answers are not affected", zap.Error(err))
			p.stop(j, err)
		default:
			failures++
			if failures == 1 {
				log.Warn("the conversation's stream is behind and will catch up", zap.Error(err))
			}
			_ = retry.Sleep(ctx, pauses.NextBackOff()) // nextOrFinish notices if ctx has ended
			staysUnreadable := isFileError(err) && failures >= maxFileFailures
			p.putBack(j, src, staysUnreadable)
		}
	}
}

func (p *Projections) reportRebuild(j *job, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	j.reportRebuild(err)
}

// finalErrors are those after which another attempt is useless or, for a writer that was fenced, harmful.
var finalErrors = []error{ErrFenced, ErrFormatVersion, ErrIdentityConflict, ErrCorrupt, errPanicked}

func isFinal(err error) bool {
	return slices.ContainsFunc(finalErrors, func(final error) bool { return errors.Is(err, final) })
}

// stop makes a job drop its queue and ignore further sources.
func (p *Projections) stop(j *job, cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	j.reportRebuild(cause)
	j.stopped = true
	j.queue = nil
}

// nextOrFinish takes the job's next source. If there is none or ctx has ended, it marks the job as no
// longer running, and the goroutine must return. Both happen under one lock, so that no source is missed.
func (p *Projections) nextOrFinish(ctx context.Context, j *job) (src Source, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(j.queue) > 0 && ctx.Err() == nil {
		src = j.queue[0]
		j.queue = j.queue[1:]
		return src, true
	}
	j.cancel()
	j.cancel = nil
	close(j.done)
	if j.released && p.jobs[j.projector.conv] == j {
		delete(p.jobs, j.projector.conv)
	}
	return Source{}, false
}

// putBack returns a source that failed to the front of the queue.
// A file that stays unreadable is given up once the conversation no longer uses it, and no reader waits for a result.
func (p *Projections) putBack(j *job, src Source, staysUnreadable bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	j.queue = enqueue([]Source{src}, j.queue...)
	noLongerUsed := j.released || len(j.queue) > 1
	if staysUnreadable && noLongerUsed && len(j.rebuilt) == 0 {
		j.queue = j.queue[1:]
	}
}

// projectCatchingPanics is project, with a panic returned as errPanicked.
func (p *Projections) projectCatchingPanics(ctx context.Context, pr *projector, src Source) error {
	var projectErr error
	panicErr := panics.AsError(func() error {
		projectErr = p.project(ctx, pr, src)
		return nil
	})
	if panicErr != nil {
		return fmt.Errorf("%w: %w", errPanicked, panicErr)
	}
	return projectErr
}

// project waits for a slot, brings the stream in line with src, and asks for a checkpoint if one is due.
func (p *Projections) project(ctx context.Context, pr *projector, src Source) error {
	slots := p.quick
	if pr.backlog(src) >= bulkBytes {
		slots = p.bulk
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if src.mayBeLost {
		return pr.rebuild(ctx, src)
	}
	if err := pr.project(ctx, src); err != nil {
		return err
	}
	w := pr.writer
	if checkpointDue(w.checkpointed, w.claim.Tail.Count) {
		select {
		case p.checkpoints <- w.path:
			w.checkpointed = w.claim.Tail.Count
		default: // the queue is full, and the checkpoint will still be due next time
		}
	}
	return nil
}

// writeCheckpoints writes the queued checkpoints, one at a time, until ctx ends.
func (p *Projections) writeCheckpoints(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case path := <-p.checkpoints:
			err := panics.AsError(func() error { return writeCheckpoint(ctx, p.store, path) })
			noLongerNeeded := ctx.Err() != nil || errors.Is(err, ErrNotFound)
			if err != nil && !noLongerNeeded {
				p.log.Warn("no checkpoint: the stream will be slower to open",
					zap.String("stream", string(path)), zap.Error(err))
			}
		}
	}
}
