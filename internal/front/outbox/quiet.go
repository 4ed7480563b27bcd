package outbox

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/store"
)

// patch replaces a card, unless a later patch will. Like the other quiet
// operations, it reports false if ctx ends first.
func (j *job) patch(ctx context.Context) bool {
	made, ok := j.earlier(ctx)
	if !ok || made.Card == "" || j.overtaken() {
		return ok
	}
	part := j.box.renderer.Patch(j.Reply)
	for p, again := (store.Progress{}), true; again; {
		body := part.In(formOf(p, part), p.Masked).Body
		refusal, decided := j.persist(ctx, func() error {
			if j.overtaken() {
				return nil
			}
			return j.box.client.Patch(ctx, made.Card, body)
		})
		if !decided {
			return false
		}
		if again = refusal != nil && refusal.Class != lark.AnchorGone; again {
			p, again = simpler(p, part, refusal.Class)
		}
		sleep(ctx, time.Second/perSecond, nil)
	}
	return true
}

// react is skipped if its removal is already waiting, unless it may have been
// made: then only making it again tells the id that the removal needs.
func (j *job) react(ctx context.Context) bool {
	_, decided := j.persist(ctx, func() error {
		if j.doubt.IsZero() && j.overtaken() {
			return nil
		}
		err := j.risk(func() (err error) {
			j.Progress.Marked = j.To.ReplyTo
			j.Progress.Reaction, err = j.box.client.React(ctx, j.To.ReplyTo)
			return err
		})
		if err != nil && classify(err).Class == lark.Parked { // by the time that is mended, it would mean nothing
			j.log().Warn("a message is left without its reaction", zap.Error(err))
			return nil
		}
		return err
	})
	return decided
}

func (j *job) unreact(ctx context.Context) bool {
	made, ok := j.earlier(ctx)
	if ok && made.Reaction != "" {
		_, ok = j.persist(ctx, func() error { return j.box.client.Unreact(ctx, made.Marked, made.Reaction) })
	}
	return ok
}

// earlier returns what the post that j changes has made, once that is finished.
func (j *job) earlier(ctx context.Context) (made store.Progress, ok bool) {
	key := changedBy(j.Post)
	if unsent := j.box.whileUnsent(key); unsent != nil {
		select {
		case <-unsent:
		case <-ctx.Done():
			return made, false
		}
	}
	ok = j.box.withStore(ctx, func() (err error) {
		made, err = j.box.store.PostProgress(key)
		return err
	})
	return made, ok
}

func (o *Outbox) whileUnsent(key chat.PostKey) <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.unsent[key]
}

// overtaken reports whether a later post about the same card or reaction is waiting.
func (j *job) overtaken() bool {
	j.box.mu.Lock()
	defer j.box.mu.Unlock()
	return len(j.lane.queue) > 1
}
