package front

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// threadPatience is how long Lark has to name a message's thread. It waits three seconds for the event's ack.
const threadPatience = 2500 * time.Millisecond

// mayLackThread reports whether m is a reply whose event names no thread. In an ordinary group that is
// a quotation. In a topic group it is a reply in the topic, whose thread Lark has left out.
func mayLackThread(m chat.Message) bool { return !m.FromBot && m.Root != "" && m.Thread == "" }

// withThread asks Lark for the thread of a message that may lack it, if that decides where the message goes.
// It fails only if a later try may work.
func (f *Front) withThread(m chat.Message) (chat.Message, error) {
	if !mayLackThread(m) {
		return m, nil
	}
	var matters bool
	err := f.store.UpdateFront(func(tx *store.FrontTx) (err error) {
		matters, err = f.threadMatters(tx, m)
		return err
	})
	if err != nil || !matters {
		return m, err
	}

	ctx, cancel := context.WithTimeout(context.Background(), threadPatience)
	defer cancel()
	m.Thread, err = f.options.Lark.ThreadOf(ctx, m.ID)
	if err != nil && !isTemporary(err) {
		f.log.Warn("a reply's thread cannot be found out, so it counts as a quotation", zap.Error(err))
		return m, nil
	}
	return m, err
}

// threadMatters reports whether m would open a conversation, or answers a message that has one, is about to, or may have been missed.
func (f *Front) threadMatters(tx *store.FrontTx, m chat.Message) (bool, error) {
	role, err := f.roleOf(tx, m.Sender, m.Chat)
	if err != nil || role == route.Stranger {
		return false, err
	}
	if m.MentionsBot && !m.Direct {
		return true, nil
	}
	binding, err := tx.BindingAt(m.Chat, m.Root)
	if err != nil || binding != nil {
		return binding != nil, err
	}
	root, err := tx.Message(chat.InputKey(m.Root))
	if root == nil {
		return !m.Direct && !f.catchUp.hasSeen(m.Root), err
	}
	return root.State == store.Unrouted, err
}
