package front

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// threadPatience is how long Lark has to name a message's thread. It waits three seconds for the event's ack.
const threadPatience = 2500 * time.Millisecond

// mayLackThread reports whether m is a reply whose event names no thread. In an ordinary group that is
// a quotation. In a topic group it is a reply in the topic, whose thread Lark has left out.
func mayLackThread(m chat.Message) bool { return !m.FromBot && m.Root != "" && m.Thread == "" }

// admitThreadless admits a reply that may lack its thread. Lark is asked for that if it decides where the reply goes.
func (i *intake) admitThreadless(m chat.Message) error {
	endArrival := i.burst.beginSlow(m)
	defer i.toRoute.Raise()
	defer endArrival()

	var role chat.Role
	var threadMatters bool
	err := i.store.Update(func(tx *store.FrontTx) (err error) {
		role, err = i.machines.roleWithBot(tx, m.Sender, m.Chat)
		if err != nil {
			return err
		}
		threadMatters, err = i.threadMatters(tx, m)
		return err
	})
	isForOthers := !threadMatters && !route.Concerns(m)
	if err != nil || isForOthers {
		return err
	}
	if role == chat.RoleStranger {
		return i.storePushed(m) // It is turned away now, or a listing would find it new once they are let in.
	}
	if threadMatters {
		m.Thread, err = i.askForThread(m.ID)
	}
	if err != nil || !route.Concerns(m) {
		return err
	}
	return i.storePushed(m)
}

// askForThread fails only if a later try may work.
func (i *intake) askForThread(id chat.MessageID) (chat.ThreadID, error) {
	ctx, cancel := context.WithTimeout(context.Background(), threadPatience)
	defer cancel()
	thread, err := i.history.ThreadOf(ctx, id)
	if err != nil && !lark.IsTemporary(err) {
		i.log.Warn("a reply's thread cannot be found out, so it counts as a quotation", zap.Error(err))
		return "", nil
	}
	return thread, err
}

// threadMatters reports whether m would open a conversation, or is under a
// message that has one, may be about to get one, or may have been missed.
func (i *intake) threadMatters(tx *store.FrontTx, m chat.Message) (bool, error) {
	mayOpenConversation := !m.Direct && i.burst.hasMentionIn(laneOf(m)) // m itself is among those arriving
	if mayOpenConversation {
		return true, nil
	}
	binding, err := tx.Bindings().At(m.Chat, m.Root)
	if err != nil || binding != nil {
		return binding != nil, err
	}
	isBeingRouted, err := tx.Inbox().HasUnroutedAt(m.Root)
	if err != nil || isBeingRouted {
		return isBeingRouted, err
	}
	root, err := tx.Inbox().WithKey(chat.InputKey(m.Root))
	mayHaveBeenMissed := root == nil && !m.Direct && !i.catchUp.hasSeen(m.Root)
	return mayHaveBeenMissed, err
}
