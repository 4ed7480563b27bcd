package front

import (
	"errors"
	"slices"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/store"
)

// confinement keeps an update from another machine within the one conversation that it is about.
type confinement struct {
	tx      *store.FrontTx
	binding store.Binding
	log     *zap.Logger
}

// confine returns the update with every target in its conversation's place, and with no new message if that place has gone to another machine.
// It refuses one that names a conversation which is not on the machine.
func (u updates) confine(tx *store.FrontTx, from chat.Machine, update chat.Update) (chat.Update, error) {
	if from.ID == chat.FrontMachine {
		return update, nil
	}
	binding, err := tx.Bindings().Of(update.Conversation)
	if err != nil {
		return update, err
	}
	isItsOwn := binding != nil && binding.Machine == from.ID && from.Presence.IsMember()
	postsElsewhere := slices.ContainsFunc(update.Posts, func(p chat.Post) bool { return p.Key.Conversation != update.Conversation })
	offersElsewhere := slices.ContainsFunc(update.Cards, func(c chat.Card) bool { return c.Post.Conversation != update.Conversation })
	if !isItsOwn || postsElsewhere || offersElsewhere {
		return update, link.ErrNotItsConversation
	}

	c := confinement{tx: tx, binding: *binding, log: u.log.With(zap.String("machine", from.Name))}
	current, err := tx.Bindings().At(binding.Chat, binding.Root)
	errs := []error{err}
	update.Posts, update.Cards = slices.Clone(update.Posts), slices.Clone(update.Cards)
	if isAnothersNow := current.IsOpen() && current.Machine != from.ID; isAnothersNow {
		update.Posts = slices.DeleteFunc(update.Posts, func(p chat.Post) bool { return p.Op == chat.OpSend })
		update.Cards = nil
	}
	for i := range update.Posts {
		errs = append(errs, c.keepHome(&update.Posts[i].To))
	}
	for i := range update.Cards {
		errs = append(errs, c.keepHome(&update.Cards[i].To))
	}
	return update, errors.Join(errs...)
}

// keepHome leaves a target as it is if one of the conversation's messages came from there.
// Any other becomes the conversation's own place, so that nothing is lost and nobody else sees it.
func (c confinement) keepHome(to *chat.Target) error {
	b := c.binding
	home := chat.Target{Chat: b.Chat, Direct: b.Root == "", ReplyTo: b.Root, Root: b.Root}
	if *to == home {
		return nil
	}
	isItsOwn, err := c.tx.Fleet().HasSentFrom(b.Conversation, *to)
	if err != nil || isItsOwn {
		return err
	}
	c.log.Warn("a machine has addressed a post outside its conversation; it goes to the conversation's own place", zap.String("conversation", string(b.Conversation)))
	*to = home
	return nil
}
