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

// confine makes sure that another machine posts only in its own conversation. It refuses an update about a
// conversation that is not on that machine. It redirects a post that is addressed elsewhere. And it drops the
// new messages if the thread or direct chat has a conversation on a different machine by now.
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
	update.Posts = slices.Clone(update.Posts)
	update.Cards = slices.Clone(update.Cards)
	isAnothersNow := current.IsOpen() && current.Machine != from.ID
	if isAnothersNow {
		update.Posts = slices.DeleteFunc(update.Posts, func(p chat.Post) bool { return p.Op == chat.OpSend })
		update.Cards = nil
	}
	for i := range update.Posts {
		errs = append(errs, c.confineTarget(&update.Posts[i].To))
	}
	for i := range update.Cards {
		errs = append(errs, c.confineTarget(&update.Cards[i].To))
	}
	return update, errors.Join(errs...)
}

// confineTarget leaves a target as it is if one of the conversation's messages came from there.
// Any other becomes the conversation's own place, so that nothing is lost and nobody else sees it.
func (c confinement) confineTarget(to *chat.Target) error {
	b := c.binding
	home := chat.Target{Chat: b.Chat, Direct: b.Root == "", ReplyTo: b.Root, Root: b.Root}
	if *to == home {
		return nil
	}
	isItsOwn, err := c.tx.Fleet().HasSentFrom(b.Conversation, *to)
	if err != nil || isItsOwn {
		return err
	}
	c.log.Warn("a machine has addressed a post outside its conversation; it goes to the conversation's own place",
		zap.String("conversation", string(b.Conversation)))
	*to = home
	return nil
}
