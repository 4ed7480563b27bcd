package front

import (
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// intake stores Lark's messages in the inbox, and notes when one is recalled.
type intake struct {
	store    store.Front
	log      *zap.Logger
	history  history
	machines machines
	catchUp  *catchUp
	burst    *burst
	toRoute  wakeup.Signal
}

// admit checks access and stores a message that was pushed. Lark
// gets its ack only if this succeeds, so a full disk delays a message and does not lose it.
func (i *intake) admit(m chat.Message) error {
	i.catchUp.pushed(m)
	var err error
	switch {
	case mayLackThread(m):
		err = i.admitThreadless(m)
	case route.Concerns(m):
		err = i.storePushed(m)
	}
	if err == nil {
		i.catchUp.handled(m)
	}
	return err
}

func (i *intake) storePushed(m chat.Message) error {
	endArrival := i.burst.begin(m)
	defer i.toRoute.Raise()
	defer endArrival()

	err := i.store.Update(func(tx *store.FrontTx) error { return i.checkAndStore(tx, m) })
	if err != nil {
		i.log.Error("a message could not be stored, and was left with Lark: check the disk of state_dir", zap.Error(err))
	}
	return err
}

func (i *intake) checkAndStore(tx *store.FrontTx, m chat.Message) error {
	role, err := i.machines.roleWithBot(tx, m.Sender, m.Chat)
	if err != nil {
		return err
	}
	if role == chat.RoleStranger {
		return turnAway(tx, m)
	}
	answersSelfTest, err := tx.AnswersSelfTest(m)
	if err != nil {
		return err
	}
	if answersSelfTest {
		return i.declineSelfTestReply(tx, m)
	}
	return addToInbox(tx, m)
}

func addToInbox(tx *store.FrontTx, m chat.Message) error {
	_, err := tx.Inbox().Add(store.Message{Key: chat.InputKey(m.ID), Created: m.Created, State: store.Unrouted, Message: m})
	if err == nil && !m.Direct {
		err = tx.NoteMember(m.Chat, m.Sender, m.Created)
	}
	addressesBot := m.Direct || m.MentionsBot
	if err != nil || !addressesBot {
		return err
	}
	if err := tx.Places().Upsert(chat.Place{Chat: m.Chat, Direct: m.Direct}, m.Created); err != nil {
		return err
	}
	if m.Thread == "" {
		return nil
	}
	// A message that is known may have got its thread since, with replies that were never pushed.
	return tx.Places().Upsert(m.Place(), m.Created)
}

// turnAway keeps the id of a stranger's message and none of its words, so that it
// stays out even if they are let in later. In a direct chat they are told their id, once a day.
func turnAway(tx *store.FrontTx, m chat.Message) error {
	now := time.Now()
	wasTold, err := tx.Inbox().WasStrangerTold(m.Sender, now.Add(-day))
	if err != nil {
		return err
	}
	outcome := chat.Ignored
	if m.Direct && !wasTold {
		outcome = chat.Stranger
	}
	added, err := tx.Inbox().Add(store.Message{
		Key:     chat.InputKey(m.ID),
		Created: now,
		State:   store.Settled,
		Outcome: outcome,
		Message: chat.Message{ID: m.ID, Sender: m.Sender},
	})
	if !added || outcome != chat.Stranger {
		return err
	}
	key := chat.PostKey{Topic: chat.Topic(m.ID), Kind: chat.PostReply}
	to := chat.Target{Chat: m.Chat, Direct: true, ReplyTo: m.ID}
	return tx.Outbox().Add(chat.Send(key, to, chat.Notice(chat.SayStranger, chat.Text(m.Sender))))
}

func (i *intake) recall(id chat.MessageID) error {
	return i.store.Update(func(tx *store.FrontTx) error { return i.noteRecall(tx, id) })
}

// noteRecall notes that a message was taken back, and tells its conversation if it has gone to one.
func (i *intake) noteRecall(tx *store.FrontTx, id chat.MessageID) error {
	now := time.Now()
	isNews, err := tx.Inbox().AddRecall(id, now)
	if !isNews {
		return err
	}
	messages, err := tx.Inbox().OpenRowsOf(id)
	if err != nil {
		return err
	}
	for _, m := range messages {
		if m.State == store.Unrouted {
			continue // the router will find the recall
		}
		if err := i.passOnRecall(tx, m); err != nil {
			return err
		}
	}
	return nil
}

// passOnRecall withdraws a message that is still waiting for its machine, and leaves any other to its conversation.
func (i *intake) passOnRecall(tx *store.FrontTx, m store.Message) error {
	machine, err := i.machines.of(tx.Fleet().FleetReader, m.Conversation)
	if err != nil {
		return err
	}
	isWithdrawn, err := i.machines.absenceOf(tx, machine).withdraw(m)
	if isWithdrawn || err != nil {
		return err
	}
	return tx.SendInput(chat.Input{
		Key:          m.Key + "/recall",
		Conversation: m.Conversation,
		Kind:         chat.InputRecall,
		Created:      time.Now(),
		About:        m.Key,
	})
}
