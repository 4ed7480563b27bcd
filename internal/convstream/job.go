package convstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
)

const (
	// The pauses between attempts at a projection that fails.
	firstPause   = 100 * time.Millisecond
	longestPause = 20 * time.Second
	// maxFileFailures is how often in a row a file may be unreadable before it can be given up.
	// The pauses between these attempts add up to about 45 seconds.
	maxFileFailures = 9
)

// errPanicked marks a projection that has panicked, after which its state cannot be trusted.
var errPanicked = errors.New("the projection crashed")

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
		messageOf: func(prompt string) chat.MessageID { return p.messageOf(conv, prompt) },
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
		isNewlyLost := errors.Is(err, ErrNotFound) && !src.mayBeLost // the store has gone on in a new file
		if isNewlyLost {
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
	if pr.reading.backlog(src) >= bulkBytes {
		slots = p.bulk
	}
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	catchUp := pr.project
	isFirstProjection := pr.writer == nil // it may find the stream missing
	if src.mayBeLost || isFirstProjection {
		catchUp = pr.rebuild
	}
	if err := catchUp(ctx, src); err != nil {
		return err
	}
	p.queueCheckpointIfDue(pr.writer)
	return nil
}
