package outbox

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
)

// This file has the operations that change an existing message. Each of them fails only if ctx ends first.

// patch replaces a card. It is skipped if a later patch of the same card is waiting.
func (j *job) patch(ctx context.Context) error {
	original, err := j.waitForOriginal(ctx)
	if err != nil {
		return err
	}
	if original.Card == "" || j.superseded() {
		return nil
	}

	part := j.outbox.renderer.Patch(j.post.Reply)
	var progress store.Progress // This is not stored, since a patch can safely start again after a crash.
	for {
		body := part.In(currentForm(progress, part), progress.Masked).Body
		refusal, err := j.retryUntilAnswered(ctx, func() error {
			err := j.patchOnce(ctx, original.Card, body)
			if !j.isLastingUnfamiliar(err) {
				return err
			}
			// If the fault is in the Markdown, no operator can mend it. If it is not, this is refused too.
			return j.patchOnce(ctx, original.Card, part.In(render.FormPlainCard, progress.Masked).Body)
		})
		if err != nil {
			return err
		}
		// The pause keeps the next patch of this card within Lark's rate limit.
		// Lark has answered this one, so its result counts even if ctx ends now.
		_ = retry.Sleep(ctx, time.Second/callsPerSecond)

		if refusal == nil || refusal.Class == lark.AnchorGone {
			return nil
		}
		next, found := simplerForm(progress, part, refusal.Class)
		if !found {
			return nil
		}
		progress = next
	}
}

// patchOnce makes the call away from any click on the card, and again if a click came during it.
func (j *job) patchOnce(ctx context.Context, card chat.MessageID, body chat.Body) error {
	for {
		if err := j.outbox.clicks.waitUntilOver(ctx, card); err != nil {
			return err
		}
		if j.superseded() {
			j.post.Problem = "" // It is no longer parked, though nothing has been mended.
			return nil
		}
		err := j.outbox.client.Patch(ctx, card, body)
		if j.outbox.clicks.timeLeft(card) <= 0 {
			return err
		}
	}
}

// react adds a reaction. It is skipped if its removal is already waiting. But if the reaction
// may exist, it is made again all the same, because only that tells the id that the removal needs.
func (j *job) react(ctx context.Context) error {
	_, err := j.retryUntilAnswered(ctx, func() error {
		if !j.outcomeUnknown() && j.superseded() {
			return nil
		}
		start := j.outbox.now()
		reaction, err := j.outbox.client.React(ctx, j.post.To.ReplyTo)
		j.recordOutcome(start, err)
		j.post.Progress.Marked = j.post.To.ReplyTo
		j.post.Progress.Reaction = reaction
		if err != nil && parks(asLarkError(err)) {
			// A reaction is not parked: by the time that someone has fixed the cause, it would mean nothing.
			j.log().Warn("a message is left without its reaction", zap.Error(err))
			return nil
		}
		return err
	})
	return err
}

// unreact removes a reaction, if that was made.
func (j *job) unreact(ctx context.Context) error {
	original, err := j.waitForOriginal(ctx)
	if err != nil {
		return err
	}
	if original.Reaction == "" {
		return nil
	}
	_, err = j.retryUntilAnswered(ctx, func() error {
		err := j.outbox.client.Unreact(ctx, original.Marked, original.Reaction)
		if err != nil && asLarkError(err).Class == lark.Unfamiliar {
			j.log().Warn("a reaction is left on its message", zap.Error(err))
			return nil
		}
		return err
	})
	return err
}

// waitForOriginal waits until the post that j changes is finished, and returns what that post has made at Lark.
func (j *job) waitForOriginal(ctx context.Context) (store.Progress, error) {
	key := j.post.Original()
	if finished, isUnsent := j.outbox.whenFinished(key); isUnsent {
		select {
		case <-finished:
		case <-ctx.Done():
			return store.Progress{}, ctx.Err()
		}
	}
	var progress store.Progress
	err := j.outbox.retryStore(ctx, func() (err error) {
		progress, err = j.outbox.store.PostProgress(key)
		return err
	})
	return progress, err
}

// whenFinished returns a channel that is closed once a new message is finished, if that message is still unsent.
func (o *Outbox) whenFinished(key chat.PostKey) (finished <-chan struct{}, isUnsent bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	finished, isUnsent = o.unsent[key]
	return finished, isUnsent
}

// superseded reports whether a later post about the same card or reaction is waiting.
func (j *job) superseded() bool {
	j.outbox.mu.Lock()
	defer j.outbox.mu.Unlock()
	return len(j.queue.jobs) > 1
}
