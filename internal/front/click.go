package front

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// offerLife is how long a card that offers to send a message anew can be clicked.
const offerLife = day

// Cards is the outbox's part in a click.
type Cards interface {
	// PausePatches keeps patches away from a card until some time after responded is called.
	PausePatches(card chat.MessageID) (responded func())
	// Replacement renders a reply to stand in place of the card that a post has made.
	Replacement(original chat.PostKey, reply chat.Reply) (chat.Body, error)
}

// clicks answers the presses on cards' buttons.
type clicks struct {
	store    store.Front
	log      *zap.Logger
	cards    Cards
	phrase   func(chat.Phrase) string
	history  history
	machines machines
	names    *names
	patches  *patchFeed
	toRoute  wakeup.Signal
}

// clickResult is what a click has led to at the front.
type clickResult struct {
	toast chat.Say
	// taken is the card, if the click counts.
	taken *chat.Card
	// spent is the card in its last form, if the click came after that.
	spent *chat.Card
	// machine is the one that the card is from.
	machine chat.Machine
}

// respond checks a press on a button, and makes sure that only the first one on a card counts.
//
// Lark may undo a patch that comes beside a click, so the response itself carries the card's next form.
// The patch is still made, later, because nothing tells us whether the response has arrived.
// A click that never got here can have undone a card's last patch, so the response to a late one carries that again.
func (c clicks) respond(click chat.Click) chat.ClickResponse {
	responded := c.cards.PausePatches(click.Message)
	defer responded()
	patches := c.patches.watch()
	defer patches.stop()

	var result clickResult
	err := c.store.Update(func(tx *store.FrontTx) (err error) {
		result, err = c.take(tx, click)
		return err
	})
	if err != nil {
		c.log.Error("a click could not be stored: check the disk of state_dir", zap.Error(err))
		result = clickResult{toast: chat.SayClickFailed}
	}
	c.toRoute.Raise()

	response := chat.ClickResponse{Toast: chat.Toast{Text: c.phrase(c.wordToast(result)), Refused: result.taken == nil}}
	switch {
	case result.taken != nil:
		next := nextForm(*result.taken, result.machine, click, patches)
		response.Card = c.replacement(*result.taken, next)
	case result.spent != nil:
		response.Card = c.replacement(*result.spent, result.spent.Reply)
	}
	return response
}

// wordToast names the owners to someone who is none, if Lark gives their names.
func (c clicks) wordToast(result clickResult) chat.Phrase {
	toast := result.toast
	if toast != chat.SayOnlyOwners {
		return toast.With(chat.Text(result.machine.Name))
	}
	owners := c.machines.own().Profile.Access.Owners
	names := c.names.lookUp(owners...)
	var shown []chat.Arg
	for _, owner := range owners {
		if name := names[owner]; name != "" {
			shown = append(shown, chat.Text(name))
		}
	}
	if len(shown) == 0 {
		return toast.With()
	}
	return chat.SayOnlyNamedOwners.With(chat.Series(shown...))
}

// reasonToRefuse says why a person may not click a card. It is empty if they may.
func reasonToRefuse(card chat.Card, click chat.Click, machine chat.Machine, by chat.Principal, copyHolders []chat.UserID) chat.Say {
	switch {
	case click.Chat != card.To.Chat && !slices.Contains(copyHolders, click.By):
		return chat.SayClickDenied
	case !machine.Presence.IsMember():
		return chat.SayClickSpent
	case !by.Meets(card.Need) && machine.ID != chat.FrontMachine:
		return chat.SayOnlyMachineOwners
	case by.Barred:
		return chat.SayNotLetIn
	case !by.Meets(card.Need):
		return chat.SayOnlyOwners
	case card.For != "" && card.For != click.By && !by.Owner:
		return chat.SayOnlySender
	}
	return ""
}

// nextForm returns what a clicked card is to show: what its conversation makes of it, if that comes in time, and else who chose what.
func nextForm(card chat.Card, machine chat.Machine, click chat.Click, patches *patchWatch) chat.Reply {
	if card.Offer == nil && machine.Presence == chat.Online {
		patch, cameInTime := patches.next(card.Post)
		if cameInTime {
			return patch
		}
	}
	return card.Reply.Closed(card.Reply.Chosen(click))
}

func (c clicks) replacement(card chat.Card, next chat.Reply) chat.Body {
	body, err := c.cards.Replacement(card.Post, next)
	if err != nil {
		c.log.Warn("a clicked card changes only with its patch", zap.Error(err))
	}
	return body
}

func (c clicks) take(tx *store.FrontTx, click chat.Click) (clickResult, error) {
	row, err := tx.Cards().WithID(click.Card)
	if row == nil {
		return clickResult{toast: chat.SayClickSpent}, err
	}
	machine, err := c.machines.of(tx.Fleet().FleetReader, row.Card.Post.Conversation)
	if err != nil {
		return clickResult{}, err
	}
	result, err := c.takeOn(tx, *row, machine, click)
	result.machine = machine
	return result, err
}

// lateClickOn is the result of a click on a card that is closed already.
func lateClickOn(tx *store.FrontTx, card chat.Card) (clickResult, error) {
	late := clickResult{toast: chat.SayClickSpent}
	last, err := tx.Outbox().LastForm(card)
	if len(last.Blocks) > 0 {
		card.Reply = last
		late.spent = &card
	}
	return late, err
}

func (c clicks) takeOn(tx *store.FrontTx, row store.Card, machine chat.Machine, click chat.Click) (clickResult, error) {
	card := row.Card
	role, err := c.machines.roleOn(tx, machine, click.By, card.To.Chat)
	if err != nil {
		return clickResult{}, err
	}
	holders, err := copyHolders(tx, card.Post)
	if err != nil {
		return clickResult{}, err
	}
	by := machine.Profile.Access.Principal(click.By, role)
	refusal := reasonToRefuse(card, click, machine, by, holders)
	button, isOffered := card.Reply.Button(click.Choice)
	hasExpired := card.Offer != nil && time.Since(row.Created) > offerLife
	switch {
	case refusal != "":
		return clickResult{toast: refusal}, nil
	case row.State == store.CardClosed:
		return lateClickOn(tx, card)
	case !isOffered, hasExpired:
		return clickResult{toast: chat.SayClickSpent}, nil
	case !click.Completes(button):
		return clickResult{toast: chat.SayClickIncomplete}, nil
	case card.Offer != nil:
		return c.takeOffer(tx, row, click)
	}
	if err := tx.Cards().Close(card.Post.Conversation, card.ID); err != nil {
		return clickResult{}, err
	}
	taken := clickResult{toast: chat.SayClickTaken, taken: &card}
	if machine.Presence != chat.Online {
		taken.toast = chat.SayClickWaits
	}
	return taken, tx.SendInput(chat.Input{
		Key:          chat.InputKey(card.ID),
		Conversation: card.Post.Conversation,
		Kind:         chat.InputClick,
		Created:      c.history.Now(),
		ClockAhead:   c.history.ClockAhead(),
		From:         by,
		To:           card.To,
		Click:        click,
	})
}
