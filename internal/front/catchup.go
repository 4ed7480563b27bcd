package front

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
)

const (
	// catchUpReach is how far back catch-up looks, and for how long an unused thread is listed.
	catchUpReach = 7 * day
	// busyFor is for how long after its last message a place is listed ahead of the others.
	busyFor = time.Hour
	// catchUpOverlap allows for Lark's clock, and for messages that are listed a little late.
	catchUpOverlap = time.Minute
)

// runCatchUp finds, after each connect, what was said while no event could reach us.
func (f *Front) runCatchUp(ctx context.Context) {
	pauses := retry.Backoff(time.Second, 10*time.Minute)
	var tryAgain <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.connected:
		case <-tryAgain:
		}
		err := f.catchUp(ctx)
		if err == nil || ctx.Err() != nil {
			pauses.Reset()
			tryAgain = nil
			continue
		}
		pause := pauses.NextBackOff()
		f.log.Warn("catching up failed, and will be tried again", zap.Error(err), zap.Duration("in", pause))
		tryAgain = time.After(pause)
	}
}

func (f *Front) catchUp(ctx context.Context) error {
	endListing := f.burst.beginListing() // so that what was missed is routed before what is pushed now
	defer f.toRoute.Raise()
	defer endListing()

	if err := f.store.UpdateFront(f.addConfiguredGroups); err != nil {
		return err
	}
	historyStart, err := f.store.HistoryStart()
	if err != nil {
		return err
	}
	tried := map[chat.Place]bool{}
	firstErr := f.listUntried(ctx, tried, historyStart)
	secondErr := f.listUntried(ctx, tried, historyStart) // the threads that were first met in a chat's history
	return errors.Join(firstErr, secondErr)
}

// listUntried lists each place that is not in tried, and adds it. It returns the last failure that is worth another try.
func (f *Front) listUntried(ctx context.Context, tried map[chat.Place]bool, historyStart time.Time) error {
	now := time.Now()
	places, failure := f.store.Places(now.Add(-catchUpReach), now.Add(-busyFor))
	for _, place := range places {
		if tried[place.Place] {
			continue
		}
		tried[place.Place] = true
		err := f.list(ctx, place, historyStart)
		if _, fromLark := errors.AsType[*lark.Error](err); fromLark && !isTemporary(err) {
			f.log.Warn("a chat's history cannot be read, so messages that Lark did not push stay unseen",
				zap.String("chat", string(place.Place.Chat)), zap.Error(err))
		} else if err != nil {
			failure = err
		}
	}
	return failure
}

func (f *Front) addConfiguredGroups(tx *store.FrontTx) error {
	for _, group := range f.access.Load().Chats {
		if err := tx.UpsertPlace(chat.Place{Chat: group}, time.Now()); err != nil {
			return err
		}
	}
	return nil
}

// isTemporary reports whether err is a failure of Lark's that another try may get past.
func isTemporary(err error) bool {
	failure, fromLark := errors.AsType[*lark.Error](err)
	return fromLark && (failure.Class == lark.Temporary || failure.Class == lark.Unknown)
}

// list admits what was said in one place since it was last listed. A message from
// before historyStart is left out: it may have run under a database that is gone.
func (f *Front) list(ctx context.Context, place store.Place, historyStart time.Time) error {
	now := time.Now()
	since := place.ListedUntil.Add(-catchUpOverlap)
	if earliest := now.Add(-catchUpReach); since.Before(earliest) {
		since = earliest
	}
	messages, err := f.options.Lark.History(ctx, place.Place, since)
	if err != nil {
		return err
	}
	messages = slices.DeleteFunc(messages, func(m chat.Message) bool { return m.FromBot || m.Created.Before(historyStart) })
	return f.admitListed(place.Place, messages, now)
}

// admitListed stores all that was listed in one commit. Most of it is known, and a
// commit for each message would wait its turn behind every busy conversation.
func (f *Front) admitListed(place chat.Place, oldestFirst []chat.Message, listedUntil time.Time) error {
	defer f.toRoute.Raise()
	if len(oldestFirst) > 0 {
		endArrival := f.burst.begin(oldestFirst[0].Created)
		defer endArrival()
	}
	return f.store.UpdateFront(func(tx *store.FrontTx) error {
		for _, m := range oldestFirst {
			if m.Recalled {
				if err := noteRecall(tx, m.ID); err != nil {
					return err
				}
			}
			if route.Concerns(m) {
				if err := f.checkAndStore(tx, m); err != nil {
					return err
				}
			}
		}
		return tx.MarkListed(place, listedUntil)
	})
}
