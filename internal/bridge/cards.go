package bridge

import (
	"context"
	"slices"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/turnqueue"
)

// continueText is what the Continue button says to Claude. A prompt is never run again by itself.
const continueText = "Continue the task from where it stopped. Do not repeat what is already done."

// watch posts a card that this worker looks after. On an adopted pane only owners may click.
func (w *worker) watch(kind store.CardKind, key chat.PostKey, to chat.Target, need route.Need, r chat.Reply) *store.Card {
	if w.conv.Adopted {
		need = route.NeedOwner
	}
	card := w.ask(kind, key, to, need, r)
	w.cards = append(w.cards, card)
	return card
}

func (w *worker) cardsOf(kind store.CardKind) []*store.Card {
	return slices.DeleteFunc(slices.Clone(w.cards), func(c *store.Card) bool { return c.Kind != kind || c.Done })
}

// needsTending reports whether a card can change while its conversation sleeps. A click wakes the worker.
func needsTending(c *store.Card) bool { return c.Kind != store.ContinueCard }

// spend retires a card with who clicked it, or else with why it is over.
func (w *worker) spend(card *store.Card, otherwise chat.Say) {
	verdict := otherwise.With()
	if card.Click != nil {
		verdict = notice.Chosen(card.Reply, *card.Click)
	}
	w.retire(card, notice.Spent(card.Reply, verdict))
}

// void retires a card whose question is gone, whatever was clicked.
func (w *worker) void(card *store.Card, why chat.Say) {
	card.Click = nil
	w.spend(card, why)
}

// tendCards acts on clicks, and keeps every card true to what it shows.
func (w *worker) tendCards(ctx context.Context) error {
	w.tendHooks()
	w.tendContinue()
	for _, step := range []func(context.Context) error{w.tendDialog, w.tendHold, w.tendProgress} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) tendContinue() {
	for _, card := range w.cardsOf(store.ContinueCard) {
		if !w.conv.IsOpen() || w.queue.Open() != nil {
			w.void(card, chat.SayOutdated)
		} else if card.Click != nil {
			item := &store.Item{
				ID: chat.MessageID(card.ID), Created: w.now, Conversation: w.id, To: card.To, Stage: store.Stored,
				Message: chat.Message{ID: card.To.ReplyTo, Chat: card.To.Chat, Direct: card.To.Direct, Sender: card.Click.By, Text: continueText},
			}
			w.items = append(w.items, item)
			w.save(item)
			w.spend(card, "")
			w.again()
		}
	}
}

func (w *worker) tendHold(ctx context.Context) error {
	for _, card := range w.cardsOf(store.HoldCard) {
		if card.Held != w.holding {
			w.void(card, chat.SayNoLongerHeld)
		}
		if card.Click == nil {
			continue
		}
		w.spend(card, "")
		w.heldSince = w.now
		w.again()
		if w.tryNow = card.Held == chat.SayHeldLimit; w.tryNow {
			continue
		}
		if err := w.commit(ctx); err != nil {
			return err
		}
		// On an empty box the same key would bring a stashed draft back.
		screen, err := w.conv.Terminal.Look(ctx)
		if err == nil && screen.Box != "" {
			err = w.conv.Terminal.Press(ctx, terminal.KeyStash)
		}
		if err != nil {
			w.log.Warn("the draft could not be set aside", zap.Error(err))
		}
	}
	return nil
}

// turnOver retires the cards that a turn's end outdates, but for its own.
func (w *worker) turnOver(t *turnqueue.Turn) {
	for _, card := range w.cardsOf(store.ContinueCard) {
		if card.Post.Topic != chat.Topic(t.ID) {
			w.void(card, chat.SayOutdated)
		}
	}
	for _, card := range w.cardsOf(store.ProgressCard) {
		if card.Turn == t.ID {
			w.retire(card, notice.ProgressOver(later(t.Ended, card.Patched).Sub(card.Started)))
		}
	}
}
