package bridge

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// brokenAfter is how many passes in a row have to fail for a conversation to count as broken.
const brokenAfter = 4

// The pause after a failed pass grows from the first of these to the second.
const (
	firstRetryPause   = 200 * time.Millisecond
	longestRetryPause = 5 * time.Second
)

// loop runs one conversation.
type loop struct {
	bridge  *Bridge
	id      chat.ConversationID
	log     *zap.Logger
	changed wakeup.Signal
	errands *errands
	// worktreeInUse makes the errands that change its worktree run one at a time.
	worktreeInUse sync.Mutex

	// mail is guarded by the registry's lock. view and busySince are for others to read.
	mail      mail
	view      atomic.Pointer[view]
	busySince atomic.Pointer[time.Time]

	// These are forgotten after a failure. state is nil until it has been loaded.
	state  *conversation.State
	driver agent.Driver
	plan   conversation.Plan // the latest
}

func newLoop(b *Bridge, id chat.ConversationID) *loop {
	l := &loop{bridge: b, id: id, log: b.options.Log.With(zap.String("conversation", string(id))), changed: wakeup.New()}
	l.errands = newErrands(l.changed)
	l.view.Store(&view{state: chat.Starting})
	return l
}

// run makes passes until ctx ends, or until the conversation has nothing to do.
func (l *loop) run(ctx context.Context) {
	defer l.errands.running.Wait()
	defer l.forget()
	pauses := retry.Backoff(firstRetryPause, longestRetryPause)
	failures := 0
	for ctx.Err() == nil {
		err := panics.AsError(func() error { return l.pass(ctx) })
		if err != nil {
			failures++
			l.handleFailure(err, failures)
			_ = retry.Sleep(ctx, pauses.NextBackOff()) // the loop's condition sees the end of ctx
			continue
		}
		nextPassIsDue := !l.plan.Wake.IsZero() && !l.plan.Wake.After(time.Now())
		if nextPassIsDue {
			continue // the work is not done, so it is too early to count the failures as over
		}
		failures = 0
		pauses.Reset()
		if l.state.IsDormant(l.plan) {
			removed := l.bridge.loops.removeUnlessMailed(l)
			if removed {
				return
			}
		}
		l.wait(ctx)
	}
}

// pass is one turn of the loop: observe, step, commit, act.
func (l *loop) pass(ctx context.Context) error {
	now := time.Now()
	l.busySince.Store(&now)
	defer l.busySince.Store(nil)

	seen, err := l.observe(ctx, now)
	if err != nil {
		return err
	}
	state, plan := conversation.Step(now, *l.state, seen)
	plan.Commit.Update.Posts = l.bridge.withPictures(plan.Commit.Update.Posts, state.Record.Workdir)
	if err := l.bridge.commit(l.id, plan.Commit); err != nil {
		return err
	}
	l.state = &state
	l.plan = plan
	l.publish(now, seen.Agent)

	for _, effect := range plan.Do {
		err := l.driver.Do(ctx, effect)
		if err != nil && ctx.Err() == nil {
			l.log.Warn("an effect failed; the next look will show what is left to do", zap.String("effect", fmt.Sprintf("%T", effect)), zap.Error(err))
		}
	}
	runner := errandRunner{bridge: l.bridge, record: state.Record, worktreeInUse: &l.worktreeInUse}
	l.errands.keep(ctx, plan.Errands, runner.run)
	if plan.NewCheckpoint {
		l.driver.Close()
		l.driver = nil
	}
	return nil
}

// commit is the one place where a conversation's changes are stored. After a crash
// before the commit, the step is made again. After the commit, the link delivers the update to the front.
func (b *Bridge) commit(id chat.ConversationID, change conversation.Change) error {
	if change.IsEmpty() {
		return nil
	}
	posts, err := spoolLongTexts(b.options.Config.SpoolDir(), change.Update.Posts)
	if err != nil {
		return err
	}
	change.Update.Posts = posts
	change.Update.Key = chat.UpdateKey(rand.Text())
	change.Update.Conversation = id
	return b.store.Update(func(tx *store.HostTx) error { return saveChange(tx, id, change) })
}

// publish lets the rest of the daemon know what a pass has committed.
func (l *loop) publish(now time.Time, report agent.Report) {
	l.view.Store(&view{
		state:       l.state.Status(now, report.Activity),
		process:     l.state.LiveProcess(report.Process),
		standstill:  l.state.Standstill(),
		isElsewhere: report.MovedTo != "",
	})
	if phase := l.state.Record.Process.Phase; phase.NeedsSlot() {
		l.bridge.slots.update(l.id, slotHolder{spare: l.plan.Spare, isLeaving: phase.IsLeavingSlot(), changed: l.changed})
	} else {
		l.bridge.slots.release(l.id)
	}
	for _, event := range report.Events {
		if turn := event.Turn; event.Kind == agent.TurnEnded {
			l.log.Info("a turn ended", zap.String("outcome", string(turn.Outcome)), zap.Int("messages", len(turn.Inputs)), zap.String("code", turn.Failure.Code))
			l.bridge.options.OnTurn(turn.Outcome)
		}
	}
	if report.Process.State == agent.Exited {
		l.log.Info("the process has ended or was let go", zap.String("phase", string(l.state.Record.Process.Phase)))
	}
}

// forget drops all that the loop knows beyond the store.
func (l *loop) forget() {
	if l.driver != nil {
		if err := panics.AsError(func() error { l.driver.Close(); return nil }); err != nil {
			l.log.Error("the agent's driver could not be closed", zap.Error(err))
		}
	}
	l.errands.forgetAllBut(nil)
	l.state = nil
	l.driver = nil
	l.plan = conversation.Plan{}
}

// handleFailure makes a conversation that keeps failing known, to the operator and to its thread.
func (l *loop) handleFailure(failure error, failures int) {
	l.forget()
	l.bridge.slots.passOver(l.id)
	if failures == 1 {
		l.log.Error("a step failed, and will be tried again from what is stored", zap.Error(failure))
	}
	if failures < brokenAfter {
		return
	}
	l.view.Store(&view{state: chat.Broken, process: l.view.Load().process, problem: failure})
	if failures > brokenAfter {
		return
	}
	home, err := l.bridge.store.HomeOf(l.id)
	// A full disk is no fault of this conversation's, so its thread is not told that it is broken.
	canTellThread := home != (chat.Target{}) && l.bridge.store.CheckWritable() == nil
	if canTellThread {
		err = l.bridge.commit(l.id, conversation.BrokenNotice(l.id, home, time.Now()))
	}
	l.log.Error("the conversation has stopped, and the others go on", zap.Error(errors.Join(failure, err)))
}
