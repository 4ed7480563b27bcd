package front

import (
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// updates takes in what the machines report of their conversations.
type updates struct {
	store            *store.Store
	log              *zap.Logger
	machines         machines
	patches          *patchFeed
	toRoute, toFetch wakeup.Signal
}

func (u updates) apply(from chat.MachineID, update chat.Update) error {
	err := u.store.UpdateFront(func(tx *store.FrontTx) error {
		machine, err := u.machines.withID(tx.Fleet().FleetReader, from)
		if err != nil {
			return err
		}
		update, err = u.confine(tx, machine, update)
		if err != nil {
			return err
		}
		update = u.machines.label(update, machine)
		isNew, err := tx.MarkApplied(update.Key, time.Now())
		if !isNew {
			return err
		}
		// In this order, a new offer still finds its message's words, and is not taken for an old one.
		applyPosts := func(tx *store.FrontTx, update chat.Update) error { return u.applyPosts(tx, machine, update) }
		for _, apply := range []func(*store.FrontTx, chat.Update) error{applyAgent, applyLateRuns, applyCards, applyPosts, applyOutcomes, applyHandBacks} {
			if err := apply(tx, update); err != nil {
				return err
			}
		}
		if update.Ending == "" {
			return nil
		}
		return tx.Bindings().End(update.Conversation, update.Ending, time.Now())
	})
	if err == nil {
		u.patches.publish(update.Posts)
	}
	if len(update.Fetch) > 0 {
		u.toFetch.Raise()
	}
	if len(update.Returned) > 0 {
		u.toRoute.Raise()
	}
	return err
}

// changeMessage calls change with a message, if that was sent to the conversation.
func changeMessage(tx *store.FrontTx, id chat.ConversationID, key chat.InputKey, change func(store.Message) error) error {
	message, err := tx.Inbox().WithKey(key)
	if message == nil || message.Conversation != id {
		return err
	}
	return change(*message)
}

func applyAgent(tx *store.FrontTx, update chat.Update) error {
	if update.Agent == "" {
		return nil
	}
	return tx.Bindings().NoteAgent(update.Conversation, update.Agent)
}

// applyLateRuns withdraws the offer to resend a message that has turned up and runs after all.
func applyLateRuns(tx *store.FrontTx, update chat.Update) error {
	for _, result := range update.Results {
		if result.Outcome != "" {
			continue
		}
		if err := tx.Cards().CloseOffersOf(update.Conversation, result.Input); err != nil {
			return err
		}
	}
	return nil
}

func applyCards(tx *store.FrontTx, update chat.Update) error {
	for _, card := range update.Cards {
		if err := addCard(tx, card); err != nil {
			return err
		}
	}
	for _, id := range update.ClosedCards {
		if err := tx.Cards().Close(update.Conversation, id); err != nil {
			return err
		}
	}
	return nil
}

func (u updates) applyPosts(tx *store.FrontTx, from chat.Machine, update chat.Update) error {
	for _, planned := range update.Posts {
		posts, err := u.postsFor(tx, from, update, planned)
		if err != nil {
			return err
		}
		for _, post := range posts {
			if err := tx.Outbox().Add(post); err != nil {
				return err
			}
		}
	}
	return nil
}

func applyOutcomes(tx *store.FrontTx, update chat.Update) error {
	for _, result := range update.Results {
		if result.Outcome == "" {
			continue
		}
		err := changeMessage(tx, update.Conversation, result.Input, func(message store.Message) error {
			return settleWithAnswer(tx, message, result.Outcome, result.Answer)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// applyHandBacks hands messages to the fetcher, and back to the router.
func applyHandBacks(tx *store.FrontTx, update chat.Update) error {
	toFetcher := func(message store.Message) error {
		message.State = store.Fetching
		return tx.Inbox().Save(message)
	}
	toRouter := func(message store.Message) error {
		if err := unreact(tx, &message); err != nil {
			return err
		}
		message.State = store.Unrouted
		message.Conversation = ""
		return tx.Inbox().Save(message)
	}
	for _, key := range update.Fetch {
		if err := changeMessage(tx, update.Conversation, key, toFetcher); err != nil {
			return err
		}
	}
	for _, key := range update.Returned {
		if err := changeMessage(tx, update.Conversation, key, toRouter); err != nil {
			return err
		}
	}
	return nil
}
