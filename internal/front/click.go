package front

import (
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// offerLife is how long a card that offers to send a message anew can be clicked.
const offerLife = day

// addCard stores a card that is being posted. An offer gets its own copy of the
// message, whose words the inbox does not keep once it is settled.
func addCard(tx *store.FrontTx, card chat.Card) error {
	row := store.Card{Card: card, State: store.CardOpen, Created: time.Now()}
	if card.Offer == nil {
		return tx.AddCard(row)
	}
	original, err := tx.Message(card.Offer.Input)
	if err != nil {
		return err
	}
	if original == nil { // it was a click that became a prompt, as on Continue
		row.Message = chat.Message{ID: card.To.ReplyTo, Chat: card.To.Chat, Direct: card.To.Direct, Sender: card.For}
	} else {
		row.Message = original.Message
		row.Quote = original.Quote
	}
	return tx.AddCard(row)
}

// click checks a press on a button, and makes sure that only the first one on a card counts.
func (f *Front) click(click chat.Click) chat.Toast {
	var toast chat.Say
	err := f.store.UpdateFront(func(tx *store.FrontTx) (err error) {
		toast, err = f.takeClick(tx, click)
		return err
	})
	if err != nil {
		f.log.Error("a click could not be stored: check the disk of state_dir", zap.Error(err))
		toast = chat.SayClickFailed
	}
	f.toRoute.Raise()
	return chat.Toast{Text: f.options.Phrase(toast.With()), Refused: toast != chat.SayClickTaken}
}

func (f *Front) takeClick(tx *store.FrontTx, click chat.Click) (toast chat.Say, err error) {
	row, err := tx.Card(click.Card)
	if row == nil {
		return chat.SayClickSpent, err
	}
	card := row.Card
	role, err := f.roleOf(tx, click.By, card.To.Chat)
	if err != nil {
		return "", err
	}
	isForSomeoneElse := card.For != "" && card.For != click.By && role != route.Owner
	mayClick := click.Chat == card.To.Chat && f.access.Load().Meets(role, card.Need) && !isForSomeoneElse
	button, isOffered := card.Reply.Button(click.Choice)
	hasExpired := card.Offer != nil && time.Since(row.Created) > offerLife
	switch {
	case !mayClick:
		return chat.SayClickDenied, nil
	case row.State == store.CardClosed, !isOffered, hasExpired:
		return chat.SayClickSpent, nil
	case !click.Completes(button):
		return chat.SayClickIncomplete, nil
	case card.Offer != nil:
		return f.takeOffer(tx, *row, click)
	}

	if err := tx.CloseCard(card.ID); err != nil {
		return "", err
	}
	return chat.SayClickTaken, tx.SendInput(chat.Input{
		Key:          chat.InputKey(card.ID),
		Conversation: card.Post.Conversation,
		Kind:         chat.InputClick,
		Created:      time.Now(),
		From:         chat.Principal{User: click.By, Owner: role == route.Owner},
		To:           card.To,
		Click:        click,
	})
}

// takeOffer puts the card's message into the inbox anew. From there it passes
// the same checks as a new message, with the rights that its sender has now.
func (f *Front) takeOffer(tx *store.FrontTx, row store.Card, click chat.Click) (toast chat.Say, err error) {
	card, message := row.Card, row.Message
	pick, sends := card.Offer.Picks[click.Choice]
	senderRole, err := f.roleOf(tx, message.Sender, card.To.Chat)
	if err != nil {
		return "", err
	}
	if sends && senderRole == route.Stranger {
		return chat.SayClickDenied, nil
	}

	if err := tx.CloseCard(card.ID); err != nil {
		return "", err
	}
	if err := tx.Post(card.Close(card.Reply.Closed(card.Reply.Chosen(click)))); err != nil {
		return "", err
	}
	if !sends {
		return chat.SayClickTaken, nil
	}
	prompt := card.Offer.Prompt
	if prompt != nil {
		message.Text = *prompt
	}
	_, err = tx.AddMessage(store.Message{
		Key:          chat.InputKey(card.ID),
		Created:      time.Now(),
		State:        store.Unrouted,
		Conversation: card.Post.Conversation,
		Plain:        prompt != nil,
		Quote:        row.Quote,
		Pick:         pick,
		To:           card.To,
		Message:      message,
	})
	return chat.SayClickTaken, err
}
