package front

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/missed"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/support/retry"
)

// run works until ctx ends.
func (c *catchUp) run(ctx context.Context) {
	var calls sync.WaitGroup
	defer calls.Wait()
	pauses := retry.Backoff(200*time.Millisecond, 5*time.Second)
	for {
		err := c.updateStore()
		due, wake := c.takeDue()
		for _, call := range due {
			calls.Go(func() { c.makeCall(ctx, call) })
		}
		if err == nil {
			pauses.Reset()
		} else {
			c.log.Warn("catching up failed, and will be tried again", zap.Error(err))
			wake = missed.Sooner(wake, time.Now().Add(pauses.NextBackOff()))
		}

		var timer <-chan time.Time
		if !wake.IsZero() {
			timer = time.After(time.Until(wake))
		}
		select {
		case <-ctx.Done():
			_ = c.saveHearing() // without it the next start only lists more
			return
		case <-c.changed:
		case <-timer:
		}
	}
}

// updateStore saves how far the groups were heard if that is due, and begins the sweep after a connect.
func (c *catchUp) updateStore() error {
	c.mu.Lock()
	hasConnected := c.isUp && c.isStarting
	savesHearing := hasConnected || c.hearing.IsWorthSaving()
	c.mu.Unlock()

	if savesHearing {
		if err := c.saveHearing(); err != nil {
			return err
		}
	}
	if !hasConnected {
		return nil
	}
	uses, err := c.finder.placesToSweep()
	if err != nil {
		return err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isUp {
		c.schedule.Connected(time.Now(), c.finder.lark.Now(), uses)
		c.isStarting = false
		clear(c.failing)
		c.toRoute.Raise()
	}
	return nil
}

func (c *catchUp) saveHearing() error {
	c.mu.Lock()
	until := c.hearing.Until()
	c.hearing.MarkSaved()
	c.mu.Unlock()
	return c.finder.markHeard(until)
}

// takeDue returns the calls to make now, and when more can be due. It wakes the router if a wait is over.
func (c *catchUp) takeDue() (due []call, wake time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if !c.releaseAt.IsZero() && !now.Before(c.releaseAt) {
		c.releaseAt = time.Time{}
		c.toRoute.Raise()
	}
	places, nextListing := c.schedule.Start(now)
	for _, place := range places {
		due = append(due, call{place: place})
	}
	roots, nextFetch := c.roots.Start(now)
	for _, root := range roots {
		due = append(due, call{root: root})
	}
	return due, missed.Sooner(c.releaseAt, missed.Sooner(nextListing, nextFetch))
}

// makeCall has the finder make a call, and notes what came of it.
func (c *catchUp) makeCall(ctx context.Context, call call) {
	var found findings
	err := panics.AsError(func() (err error) {
		if call.root != "" {
			return c.finder.fetchRoot(ctx, call.root)
		}
		found, err = c.finder.list(ctx, call.place)
		return err
	})
	if ctx.Err() != nil {
		return
	}

	defer c.toRoute.Raise()
	c.sorting.Lock()
	defer c.sorting.Unlock()
	_, isFromLark := errors.AsType[*lark.Error](err)
	c.update(func() {
		switch {
		case err == nil:
			c.noteSuccess(call, found)
		case isFromLark && !lark.IsTemporary(err):
			c.noteRefusal(call, err)
		default:
			c.noteFailure(call, err)
		}
	})
}

func (c *catchUp) noteSuccess(call call, found findings) {
	delete(c.failing, call)
	if call.root != "" {
		c.roots.Seen(call.root)
		return
	}
	for _, thread := range found.threads {
		c.schedule.FoundThread(time.Now(), thread)
	}
	for _, root := range found.roots {
		c.roots.Seen(root)
	}
	c.schedule.Listed(call.place)
	if c.schedule.IsCaughtUp(call.place) {
		c.hearing.Follow(call.place)
	}
}

func (c *catchUp) noteRefusal(call call, err error) {
	delete(c.failing, call)
	if call.root != "" {
		c.log.Warn("the first message of a thread cannot be read, so replies without @ there are ignored",
			zap.String("message", string(call.root)), zap.Error(err))
		c.roots.Seen(call.root)
		return
	}
	c.log.Warn("a chat's history cannot be read, so messages that Lark did not push stay unseen",
		zap.String("chat", string(call.place.Chat)), zap.Error(err))
	c.schedule.Refused(time.Now(), call.place)
}

// noteFailure logs only the first of the calls that are failing, since an outage fails them all.
func (c *catchUp) noteFailure(call call, err error) {
	if len(c.failing) == 0 {
		c.log.Warn("catching up failed, and will be tried again", zap.Error(err))
	}
	if c.failing[call] == nil {
		c.failing[call] = retry.Backoff(time.Second, 10*time.Minute)
	}
	retryAt := time.Now().Add(c.failing[call].NextBackOff())
	if call.root != "" {
		c.roots.Failed(call.root, retryAt)
	} else {
		c.schedule.Failed(call.place, retryAt)
	}
}
