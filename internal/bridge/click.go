package bridge

import (
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/approval"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/store"
)

// offerLife is how long a card that no worker watches can be clicked.
const offerLife = day

// click checks and stores a press on a button. What it brings about is left to the router or a worker.
func (b *Bridge) click(c chat.Click) chat.Toast {
	say, err := b.takeClick(c)
	if err != nil {
		b.Log.Error("a click could not be stored: check the disk of state_dir", zap.Error(err))
		say = chat.SayClickFailed
	}
	return chat.Toast{Text: b.Phrase(say.With()), Refused: say != chat.SayClickTaken}
}

func (b *Bridge) takeClick(c chat.Click) (chat.Say, error) {
	card, err := b.Store.Card(c.Card)
	if card == nil {
		return chat.SayClickSpent, err
	}
	role, err := b.role(c.By, card.To.Chat)
	if err != nil {
		return "", err
	}
	_, offered := notice.Label(card.Reply, c.Choice)
	if card.Kind == store.Offer && c.Choice == notice.Go { // the message may have turned up and run since
		original, err := b.Store.Item(chat.MessageID(card.Post.Topic))
		if err != nil {
			return "", err
		}
		offered = offered && original != nil && chat.PostKind(original.Outcome) == card.Post.Kind
	}
	switch decision, _ := approval.Decide(card.Hook, c); {
	case c.Chat != card.To.Chat, !b.access.Load().Meets(role, card.Need), role != route.Owner && card.For != "" && card.For != c.By:
		return chat.SayClickDenied, nil
	case !offered, card.Click != nil, card.Kind == store.Offer && time.Since(card.Created) > offerLife:
		return chat.SayClickSpent, nil
	case card.Kind == store.HookCard && decision.Behavior == "":
		return chat.SayClickIncomplete, nil
	}

	item, adds := card.Items[c.Choice]
	counts := false
	err = b.Store.Update(func(tx *store.Tx) (err error) {
		if counts, err = tx.Click(c); !counts || card.Kind != store.Offer {
			return err
		}
		var change changes
		if adds {
			item.ID, item.Created, item.Stage = chat.MessageID(card.ID), time.Now(), store.Stored
			change.save(&item)
		}
		if adds && item.Conversation != "" && item.Command.Verb == "" {
			change.react(&item)
		}
		change.retire(card, notice.Spent(card.Reply, notice.Chosen(card.Reply, c)))
		return tx.Apply(change.Change)
	})
	if !counts {
		return chat.SayClickSpent, err
	}
	if id := card.Post.Conversation; id != "" {
		b.wake(id, nil)
	}
	nudge(b.arrived)
	return chat.SayClickTaken, err
}
