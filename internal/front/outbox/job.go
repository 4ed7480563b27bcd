package outbox

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/store"
)

// job is a post on its way. Only its lane's goroutine touches it.
type job struct {
	store.Outgoing
	box  *Outbox
	lane *lane
	// doubt, if set, is the earliest time at which the present call may have taken effect unseen.
	doubt time.Time
}

// run finishes the post, unless ctx ends first.
func (j *job) run(ctx context.Context) {
	var finished bool
	switch j.Op {
	case chat.OpSend:
		finished = j.send(ctx)
	case chat.OpPatch:
		finished = j.patch(ctx)
	case chat.OpReact:
		finished = j.react(ctx)
	case chat.OpUnreact:
		finished = j.unreact(ctx)
	default:
		finished, j.Progress.Loss = true, "unknown operation"
	}
	if !finished {
		return
	}
	if j.Problem = j.Progress.Loss; j.Problem != "" {
		j.log().Error("a reply was not delivered whole: read it at the terminal", zap.String("reason", j.Problem))
	}
	delay := time.Since(j.Stored)
	if j.commit(ctx, (*store.Tx).FinishPost) && j.Op == chat.OpSend && j.Problem == "" {
		j.box.onDelivered(delay)
	}
}

func (j *job) commit(ctx context.Context, save func(*store.Tx, store.Outgoing) error) bool {
	return j.box.withStore(ctx, func() error {
		return j.box.store.Update(func(tx *store.Tx) error { return save(tx, j.Outgoing) })
	})
}

// persist repeats try until Lark accepts it or refuses it for good, and returns
// that refusal, if any. It reports false if ctx ends first.
func (j *job) persist(ctx context.Context, try func() error) (refusal *lark.Error, decided bool) {
	for failures, parkings := 0, 0; ; {
		err := try()
		if err == nil {
			j.Problem = ""
			return nil, true
		}
		if ctx.Err() != nil {
			return nil, false //nolint:nilerr // undecided: the next run tries again
		}
		e := classify(err)
		var pause time.Duration
		switch e.Class {
		case lark.Passing, lark.Unknown:
			if failures == 0 {
				j.log().Warn("Lark did not take a post; trying again", zap.Error(err))
			}
			pause, failures = j.box.retrying.after(failures), failures+1
		case lark.Parked:
			j.park(ctx, err.Error())
			pause, parkings = whileParked.after(parkings), parkings+1
		default:
			// Lark's own words are left out: they can quote what it refused.
			j.log().Warn("Lark refused a post", zap.String("class", string(e.Class)), zap.Int("code", e.Code))
			j.Problem = ""
			return e, true
		}
		if !sleep(ctx, e.Wait, nil) || !sleep(ctx, pause-e.Wait, j.lane.wake) {
			return nil, false
		}
	}
}

func (j *job) park(ctx context.Context, reason string) {
	if j.Problem != reason {
		j.Problem = reason
		j.log().Error("replies are parked", zap.String("reason", reason))
		j.commit(ctx, (*store.Tx).SavePost)
	}
}

// risk makes a call that must not take effect twice, and notes if it may have.
func (j *job) risk(call func() error) error {
	start := j.box.now()
	err := call()
	if err != nil && classify(err).Class == lark.Unknown && j.doubt.IsZero() {
		j.doubt = start
	}
	return err
}

// classify takes what is not Lark's verdict for an unknown outcome.
func classify(err error) *lark.Error {
	if e, ok := errors.AsType[*lark.Error](err); ok {
		return e
	}
	return &lark.Error{Class: lark.Unknown}
}

func (j *job) log() *zap.Logger {
	return j.box.log.With(zap.String("conversation", string(j.Key.Conversation)),
		zap.String("chat", string(j.To.Chat)), zap.String("op", string(j.Op)), zap.Int64("post", j.Seq))
}
