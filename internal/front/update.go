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
	store            store.Front
	log              *zap.Logger
	machines         machines
	patches          *patchFeed
	toRoute, toFetch wakeup.Signal
}

func (u updates) apply(from chat.MachineID, update chat.Update) error {
	err := u.store.Update(func(tx *store.FrontTx) error {
		machine, err := u.machines.withID(tx.Fleet().FleetReader, from)
		if err != nil {
			return err
		}
		update, err = u.confine(tx, machine, update)
		if err != nil {
			return err
		}
		update = u.machines.label(update, machine)
		return u.applyOnce(tx, machine, update)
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

// applyOnce does nothing for an update that was applied before. The order of its steps matters:
// a new offer to send a message again must not be closed with the old ones, and has to copy
// the message's words before the outcome erases them.
func (u updates) applyOnce(tx *store.FrontTx, from chat.Machine, update chat.Update) error {
	isNew, err := tx.MarkApplied(update.Key, time.Now())
	if !isNew {
		return err
	}
	steps := []func(*store.FrontTx, chat.Update) error{
		applyAgent,
		applyLateRuns,
		applyCards,
		func(tx *store.FrontTx, update chat.Update) error { return u.applyPosts(tx, from, update) },
		applyOutcomes,
		applyHandBacks,
		applyEnding,
	}
	for _, step := range steps {
		if err := step(tx, update); err != nil {
			return err
		}
	}
	return nil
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

func applyEnding(tx *store.FrontTx, update chat.Update) error {
	if update.Ending == "" {
		return nil
	}
	return tx.Bindings().End(update.Conversation, update.Ending, time.Now())
}
