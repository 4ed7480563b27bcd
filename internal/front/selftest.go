package front

import (
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/store"
)

// SelfTest is shown what Lark pushes before the front handles it. Its methods must not block.
type SelfTest interface {
	SeeShape(lark.Shape)
	SeeRecall(chat.MessageID)
	// TakeMessage and TakeClick report whether a running test has asked for it.
	TakeMessage(chat.Message) bool
	TakeClick(chat.Click) (chat.ClickResponse, bool)
}

// withSelfTest returns a handler that passes on to next all but what a running self-test has asked for.
func (f *Front) withSelfTest(next lark.Handler) lark.Handler {
	test := f.options.SelfTest
	if test == nil {
		return next
	}
	handler := next
	handler.Shape = test.SeeShape
	handler.Message = func(m chat.Message) error {
		isTaken := test.TakeMessage(m)
		if !isTaken {
			return next.Message(m)
		}
		return f.store.Update(func(tx *store.FrontTx) error {
			_, err := settleUnread(tx, m) // so that neither a redelivery nor catch-up finds it new
			return err
		})
	}
	handler.Recall = func(id chat.MessageID) error {
		test.SeeRecall(id)
		return next.Recall(id)
	}
	handler.Click = func(click chat.Click) chat.ClickResponse {
		response, isTaken := test.TakeClick(click)
		if isTaken {
			return response
		}
		return next.Click(click)
	}
	return handler
}

// ReserveForSelfTest keeps a thread, and a message that is only the code, from every conversation, for good.
// The test's cards need no such care: they are not stored, so a click on one never counts.
func (f *Front) ReserveForSelfTest(in chat.ChatID, root chat.MessageID, code string) error {
	return f.store.Update(func(tx *store.FrontTx) error { return tx.AddSelfTestThread(in, root, code) })
}

// declineSelfTestReply settles an answer to a self-test that no test waits for, and tells its sender where it went.
func (i *intake) declineSelfTestReply(tx *store.FrontTx, m chat.Message) error {
	isNew, err := settleUnread(tx, m)
	if !isNew || m.Recalled {
		return err
	}
	key := chat.PostKey{Topic: chat.Topic(m.ID), Kind: chat.PostReply}
	to := chat.Target{Chat: m.Chat, Direct: m.Direct, ReplyTo: m.ID}
	if m.InThread() {
		to.Root = m.Root
	}
	agent, err := i.machines.anyAgent(tx)
	if err != nil {
		return err
	}
	return tx.Outbox().Add(chat.Send(key, to, chat.Notice(chat.SayTestNotForAgent).About(agent)))
}

// settleUnread keeps a message's id and none of its words, and reports whether it is new.
func settleUnread(tx *store.FrontTx, m chat.Message) (isNew bool, err error) {
	return tx.Inbox().Add(store.Message{Key: chat.InputKey(m.ID), Created: m.Created, State: store.Settled, Outcome: chat.Ignored})
}
