package outbox

import (
	"context"
	"errors"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
)

// job is a post that is being delivered. Only the goroutine of its queue uses it.
type job struct {
	post   store.Outgoing
	outbox *Outbox
	queue  *queue
	// unknownSince is set while the current call may have taken effect without our hearing
	// of it. It is the earliest time at which that can have happened.
	unknownSince time.Time
	// unfamiliarSince is when Lark first refused the post with a code that we do not know, in this run.
	unfamiliarSince time.Time
}

// run delivers the post and marks it as finished, unless ctx ends first. A panic gives up only this post.
func (j *job) run(ctx context.Context) {
	var interrupted error
	panicked := panics.AsError(func() error {
		interrupted = j.deliver(ctx)
		return nil
	})
	if interrupted != nil {
		return // The post stays in the store for the next run.
	}
	if panicked != nil {
		j.giveUp(panicked)
	}
	j.finish(ctx)
}

// deliver makes the post's calls. It fails only if ctx ends first. What Lark refuses is noted in the post's progress.
func (j *job) deliver(ctx context.Context) error {
	switch j.post.Op {
	case chat.OpSend:
		return j.send(ctx)
	case chat.OpPatch:
		return j.patch(ctx)
	case chat.OpReact:
		return j.react(ctx)
	case chat.OpUnreact:
		return j.unreact(ctx)
	default:
		j.post.Progress.Loss = "unknown operation"
		return nil
	}
}

// giveUp notes that the post is lost to a panic. Trying it again would most likely panic again.
func (j *job) giveUp(panicked error) {
	j.log().Error("delivering a post panicked", zap.Error(panicked))
	reason, _, _ := strings.Cut(panicked.Error(), "\n") // The other lines are the stack.
	j.post.Progress.Loss = reason
	j.post.Progress.Card = "" // A patch is meant for the last card, and must not replace an earlier part instead.
	j.removeFileCopy()
}

// finish records that the post needs no more calls, and why it did not arrive whole if it did not.
func (j *job) finish(ctx context.Context) {
	j.post.Problem = j.post.Progress.Loss
	arrivedWhole := j.post.Problem == ""
	if !arrivedWhole {
		j.log().Error("a reply was not delivered whole: read it at the terminal", zap.String("reason", j.post.Problem))
	}
	delay := time.Since(j.post.Stored)
	if err := j.commit(ctx, store.OutboxTx.Finish); err != nil {
		return
	}
	if j.post.Op == chat.OpSend && arrivedWhole {
		j.outbox.onDelivered(chat.Place{Chat: j.post.To.Chat, Direct: j.post.To.Direct, Thread: j.post.Progress.Thread}, delay)
	}
}

// commit stores the post with save, in a transaction of its own. It fails only if ctx ends first.
func (j *job) commit(ctx context.Context, save func(store.OutboxTx, store.Outgoing) error) error {
	return j.outbox.retryStore(ctx, func() error {
		return j.outbox.store.Update(func(tx *store.FrontTx) error { return save(tx.Outbox(), j.post) })
	})
}

// retryUntilAnswered repeats try until Lark accepts it or refuses it for good, and returns
// that refusal, if any. It fails only if ctx ends first.
func (j *job) retryUntilAnswered(ctx context.Context, try func() error) (refusal *lark.Error, err error) {
	pauses := j.outbox.newBackoff()
	parkedPauses := retry.Backoff(firstParkedPause, longestParkedPause)
	warned := false
	for {
		err := try()
		if err == nil {
			wasParked := j.post.Problem != ""
			if wasParked {
				j.outbox.Wake() // What has been mended may have parked others too.
			}
			j.post.Problem = ""
			return nil, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}

		failure := asLarkError(err)
		if endsAtOnce(j.post.Post, failure) {
			j.post.Problem = ""
			return failure, nil
		}
		var pause time.Duration
		switch failure.Class {
		case lark.Temporary, lark.Unknown:
			if !warned {
				j.log().Warn("Lark did not take a post; trying again", zap.Error(err))
				warned = true
			}
			pause = pauses.NextBackOff()
		case lark.Parked, lark.Unfamiliar:
			if failure.Class == lark.Unfamiliar && j.unfamiliarSince.IsZero() {
				j.unfamiliarSince = j.outbox.now()
			}
			j.park(ctx, parkedReason(failure))
			pause = parkedPauses.NextBackOff()
		default:
			// Lark's message is not logged, because it can quote the text that was refused.
			j.log().Warn("Lark refused a post", zap.String("class", string(failure.Class)), zap.Int("code", failure.Code))
			j.post.Problem = ""
			return failure, nil
		}

		// The wait that Lark asked for is kept in full. A wake-up can end only the rest of the pause.
		if err := retry.Sleep(ctx, failure.Wait); err != nil {
			return nil, err
		}
		if err := sleepUnlessWoken(ctx, pause-failure.Wait, j.queue.wake); err != nil {
			return nil, err
		}
	}
}

// park logs and stores why the post cannot be delivered until a person acts. It does so once for each reason.
func (j *job) park(ctx context.Context, reason string) {
	if j.post.Problem == reason {
		return
	}
	j.post.Problem = reason
	j.log().Error("replies are parked", zap.String("reason", reason))
	_ = j.commit(ctx, store.OutboxTx.Save) // If ctx has ended, the caller notices when it pauses.
}

// isLastingUnfamiliar reports whether err has a code that we do not know, and has gone on for so long that the post's content is suspected.
func (j *job) isLastingUnfamiliar(err error) bool {
	hasLasted := !j.unfamiliarSince.IsZero() && j.outbox.now().Sub(j.unfamiliarSince) > probeAfter
	return err != nil && asLarkError(err).Class == lark.Unfamiliar && hasLasted
}

// outcomeUnknown reports whether an earlier try of the current call may have taken effect.
func (j *job) outcomeUnknown() bool { return !j.unknownSince.IsZero() }

// recordOutcome is told the result of each call that must not take effect twice.
// It remembers the start of the first one whose outcome is unknown.
func (j *job) recordOutcome(start time.Time, err error) {
	if err == nil || j.outcomeUnknown() {
		return
	}
	if asLarkError(err).Class == lark.Unknown {
		j.unknownSince = start
	}
}

// asLarkError returns the *lark.Error in err. Any other error counts as an unknown outcome.
func asLarkError(err error) *lark.Error {
	if e, ok := errors.AsType[*lark.Error](err); ok {
		return e
	}
	return &lark.Error{Class: lark.Unknown}
}

func (j *job) log() *zap.Logger {
	return j.outbox.log.With(
		zap.String("conversation", string(j.post.Key.Conversation)),
		zap.String("chat", string(j.post.To.Chat)),
		zap.String("op", string(j.post.Op)),
		zap.Int64("post", j.post.Seq),
	)
}
