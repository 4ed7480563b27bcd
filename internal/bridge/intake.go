package bridge

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

const (
	day = 24 * time.Hour
	// horizon is how far back catch-up reaches, and for how long an unused thread is listed.
	horizon = 7 * day
	// overlap allows for Lark's clock, and for messages that are listed a little late.
	overlap = time.Minute
)

// admit checks access and stores a message, pushed or listed. Lark gets its ack
// only if this succeeds, so a full disk delays a message and does not lose it.
func (b *Bridge) admit(m chat.Message) error {
	if !route.Concerns(m) {
		return nil
	}
	b.admitting.Add(1)
	defer b.admitted()
	role, err := b.role(m.Sender, m.Chat)
	if err == nil {
		err = b.Store.Update(func(tx *store.Tx) error {
			if role == route.Stranger {
				return turnAway(tx, m)
			}
			return enter(tx, m)
		})
	}
	if err != nil {
		b.Log.Error("a message could not be stored, and was left with Lark: check the disk of state_dir", zap.Error(err))
	}
	return err
}

func (b *Bridge) admitted() {
	b.lastAdmit.Store(time.Now().UnixNano())
	b.admitting.Add(-1)
	nudge(b.arrived)
}

func enter(tx *store.Tx, m chat.Message) error {
	item := &store.Item{ID: m.ID, Created: m.Created, Message: m, Stage: store.Stored}
	added, err := tx.Admit(item)
	if !added || !m.Direct && !m.MentionsBot {
		return err
	}
	return tx.Know(chat.Place{Chat: m.Chat, Direct: m.Direct}, m.Created)
}

// turnAway keeps a stranger's message id and none of its words, so that it stays out even if they are let in later.
func turnAway(tx *store.Tx, m chat.Message) error {
	item := &store.Item{ID: m.ID, Created: time.Now(), Message: chat.Message{Sender: m.Sender}, Stage: store.Settled, Outcome: chat.Ignored}
	told, err := tx.ToldSince(m.Sender, time.Now().Add(-day))
	if err != nil {
		return err
	}
	if m.Direct && !told {
		item.Outcome = chat.Stranger
	}
	if added, err := tx.Admit(item); !added || item.Outcome != chat.Stranger {
		return err
	}
	var c changes
	c.send(keyOf(item, kindReply), chat.Target{Chat: m.Chat, Direct: true, ReplyTo: m.ID}, chat.Notice(chat.SayStranger, chat.Text(m.Sender)))
	return tx.Apply(c.Change)
}

func (b *Bridge) recall(id chat.MessageID) error {
	if err := b.Store.Update(func(tx *store.Tx) error { return tx.Recall(id, time.Now()) }); err != nil {
		return err
	}
	item, err := b.Store.Item(id)
	if item != nil && item.Conversation != "" && item.Stage != store.Settled {
		b.wake(item.Conversation, nil)
	}
	return err
}

func (b *Bridge) onConnect() {
	b.Reconnected()
	nudge(b.connected)
}

// catchUpOnConnect finds what was said while no event could reach us.
func (b *Bridge) catchUpOnConnect(ctx context.Context) {
	var retry <-chan time.Time
	for wait := time.Second; ; {
		select {
		case <-ctx.Done():
			return
		case <-b.connected:
		case <-retry:
		}
		if err := b.catchUp(ctx); err != nil && ctx.Err() == nil {
			b.Log.Warn("catching up failed, and will be tried again", zap.Error(err), zap.Duration("in", wait))
			retry, wait = time.After(wait), min(2*wait, 10*time.Minute)
		} else {
			retry, wait = nil, time.Second
		}
	}
}

func (b *Bridge) catchUp(ctx context.Context) error {
	b.admitting.Add(1) // so that what was missed is routed before what is pushed now
	defer b.admitted()
	err := b.Store.Update(func(tx *store.Tx) (err error) {
		for _, group := range b.access.Load().Chats {
			err = errors.Join(err, tx.Know(chat.Place{Chat: group}, time.Now()))
		}
		return err
	})
	if err != nil {
		return err
	}
	places, err := b.Store.Places(time.Now().Add(-horizon))
	for _, place := range places {
		failed := b.list(ctx, place)
		if refusal, ok := errors.AsType[*lark.Error](failed); ok && !mayPass(refusal) {
			b.Log.Warn("a chat's history cannot be read, so messages that Lark did not push stay unseen", zap.String("chat", string(place.Chat)), zap.Error(failed))
		} else if failed != nil {
			err = failed
		}
	}
	return err
}

func mayPass(e *lark.Error) bool { return e.Class == lark.Passing || e.Class == lark.Unknown }

func (b *Bridge) list(ctx context.Context, place *store.Place) error {
	now := time.Now()
	since := time.UnixMilli(max(place.Watermark-overlap.Milliseconds(), now.Add(-horizon).UnixMilli()))
	messages, err := b.Lark.History(ctx, place.Place, since)
	for _, m := range messages {
		if err == nil && m.Recalled && !m.FromBot {
			err = b.recall(m.ID)
		}
		if err == nil {
			err = b.admit(m)
		}
	}
	if err != nil {
		return err
	}
	return b.Store.Update(func(tx *store.Tx) error { return tx.Listed(place.Place, now) })
}
