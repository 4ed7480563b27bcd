package front

import (
	"context"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/missed"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// history is Lark's record of who said what, and the clock that stamps it.
type history interface {
	NameOf(ctx context.Context, person chat.UserID) (string, error)
	Now() time.Time
	ClockAhead() time.Duration
	RecentHistory(ctx context.Context, p chat.Place, since time.Time, isEnough func(stamps []time.Time) bool) ([]chat.Message, error)
	Fetch(ctx context.Context, id chat.MessageID) ([]chat.Message, error)
	ThreadOf(ctx context.Context, id chat.MessageID) (chat.ThreadID, error)
}

// finder reads Lark's history, and admits what is new in it through the same checks as a pushed message.
type finder struct {
	lark          history
	store         store.Front
	checkAndStore func(*store.FrontTx, chat.Message) error
	noteRecall    func(*store.FrontTx, chat.MessageID) error
	// configuredGroups are listed even before anyone has addressed the bot there.
	configuredGroups func() []chat.ChatID
}

// findings are what a listing has shown, beside its messages.
type findings struct {
	// threads were started in the chat, and may have replies that were never pushed.
	threads []chat.Place
	// roots are the messages of a group that can have a thread.
	roots []chat.MessageID
}

func (f finder) placesToSweep() ([]missed.Use, error) {
	now := f.lark.Now()
	err := f.store.Update(func(tx *store.FrontTx) error {
		for _, group := range f.configuredGroups() {
			if err := tx.Places().Upsert(chat.Place{Chat: group}, now); err != nil {
				return err
			}
		}
		return tx.Places().UseLarksClock(f.lark.ClockAhead())
	})
	if err != nil {
		return nil, err
	}
	places, err := f.store.Places(now.Add(-missed.Reach))
	var uses []missed.Use
	for _, place := range places {
		uses = append(uses, missed.Use{Place: place.Place, Active: place.Active, ListedUntil: place.ListedUntil})
	}
	return uses, err
}

func (f finder) markHeard(groups map[chat.ChatID]time.Time) error {
	return f.store.Update(func(tx *store.FrontTx) error {
		for group, until := range groups {
			if err := tx.Places().MarkHeard(group, until); err != nil {
				return err
			}
		}
		return nil
	})
}

// list admits what may have been missed in one place. The messages and the place's new
// watermark are one commit, so a listing that fails or is cut short changes nothing.
func (f finder) list(ctx context.Context, id chat.Place) (findings, error) {
	place, err := f.store.Place(id)
	if place == nil {
		return findings{}, err
	}
	now := f.lark.Now()
	window, err := f.window(now, *place)
	if err != nil {
		return findings{}, err
	}
	messages, err := f.lark.RecentHistory(ctx, place.Place, window.Since, window.IsCoveredBy)
	if err != nil {
		return findings{}, err
	}
	return findingsIn(id, messages), f.store.Update(func(tx *store.FrontTx) error {
		for _, m := range messages {
			if err := f.admit(tx, m); err != nil {
				return err
			}
		}
		return tx.Places().MarkListed(id, now)
	})
}

func (f finder) window(now time.Time, place store.Place) (missed.Window, error) {
	start, err := f.store.HistoryStart()
	return missed.WindowAt(now, missed.Known{HistoryStart: start, ListedUntil: place.ListedUntil, HeardUntil: place.HeardUntil}), err
}

func findingsIn(place chat.Place, messages []chat.Message) (found findings) {
	if place.Thread != "" {
		return found
	}
	for _, m := range messages {
		if m.Thread != "" && (m.Direct || m.MentionsBot) {
			found.threads = append(found.threads, m.Place())
		}
		if !m.Direct {
			found.roots = append(found.roots, m.ID)
		}
	}
	return found
}

// fetchRoot admits the first message of a group's thread, if a listing would have.
func (f finder) fetchRoot(ctx context.Context, id chat.MessageID) error {
	window, err := f.window(f.lark.Now(), store.Place{})
	if err != nil {
		return err
	}
	messages, err := f.lark.Fetch(ctx, id)
	if err != nil || messages[0].Created.Before(window.Since) {
		return err
	}
	return f.store.Update(func(tx *store.FrontTx) error { return f.admit(tx, messages[0]) })
}

func (f finder) admit(tx *store.FrontTx, m chat.Message) error {
	if m.FromBot {
		isRootOfThread := m.Thread != "" && !m.InThread()
		if m.Direct && isRootOfThread { // in a direct chat, every thread is for the bot
			return tx.Places().Upsert(m.Place(), m.Created)
		}
		return nil
	}
	if m.Recalled {
		if err := f.noteRecall(tx, m.ID); err != nil {
			return err
		}
	}
	if !route.Concerns(m) {
		return nil
	}
	m.Missed = true
	return f.checkAndStore(tx, m)
}
