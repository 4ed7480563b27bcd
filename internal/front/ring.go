package front

import (
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// membershipLife is how long after their last message there a person is taken to be in a group.
const membershipLife = 30 * day

// copyPrefix starts the kind of a post that shows a card in an owner's direct chat. The owner's id follows.
const copyPrefix chat.PostKind = "copy for "

// ring returns the post of a card that an agent waits for, with what notifies someone who can answer it:
// a mention on the card, or else copies of it for the owners.
func (u updates) ring(tx *store.FrontTx, machine chat.Machine, card chat.Card, post chat.Post) ([]chat.Post, error) {
	role, err := u.machines.roleOn(tx, machine, card.Asker, card.To.Chat)
	if err != nil {
		return nil, err
	}
	members, err := tx.MembersSeen(card.To.Chat, time.Now().Add(-membershipLife))
	if err != nil {
		return nil, err
	}
	notified := route.WhomToNotify(machine.Profile.Access, card, role, members)
	isOutOfReach := func(owner chat.UserID) bool { return !u.machines.mayMessage(machine, owner) }
	notified.Messaged = slices.DeleteFunc(slices.Clone(notified.Messaged), isOutOfReach)
	if len(notified.Mentioned) > 0 {
		post.Reply = post.Reply.Add(chat.SayPleaseAnswer, seriesOf(notified.Mentioned, true))
	}
	if len(notified.Messaged) == 0 {
		return []chat.Post{post}, nil
	}
	var copies []chat.Post
	for _, owner := range notified.Messaged {
		copies = append(copies, copyFor(owner, card, post))
	}
	post.Reply = post.Reply.Add(chat.SayAskedAdministrator, seriesOf(notified.Messaged, false))
	return append(copies, post), nil
}

func seriesOf(people []chat.UserID, rings bool) chat.Arg {
	var args []chat.Arg
	for _, person := range people {
		args = append(args, chat.Arg{Person: person, Rings: rings})
	}
	return chat.Series(args...)
}

func copyFor(owner chat.UserID, card chat.Card, post chat.Post) chat.Post {
	origin := chat.SayCopyOfGroup
	if card.To.Direct {
		origin = chat.SayCopyOfPrivate
	}
	post.Key.Kind = copyPrefix + chat.PostKind(owner)
	post.To = chat.DirectTo(owner)
	post.Reply = post.Reply.Add(origin, chat.Arg{Person: card.Asker})
	post.Reply.Fields = slices.Clone(post.Reply.Fields)
	for i, field := range post.Reply.Fields {
		// These labels say that a written reply works too, which holds only in the card's own thread.
		invitesReply := field.Label.Say == chat.SayNoteOrDeny || field.Label.Say == chat.SayNoteOrReplan
		if invitesReply {
			post.Reply.Fields[i].Label = chat.SayNote.With()
		}
	}
	return post
}

// copyHolders returns the people who have a copy of the card that a post has made.
func copyHolders(tx *store.FrontTx, original chat.PostKey) ([]chat.UserID, error) {
	kinds, err := tx.Outbox().KindsWithPrefix(original, copyPrefix)
	var holders []chat.UserID
	for _, kind := range kinds {
		holders = append(holders, chat.UserID(strings.TrimPrefix(string(kind), string(copyPrefix))))
	}
	return holders, err
}

// patchWithCopies returns a patch, and the same one for each copy of its card.
func patchWithCopies(tx *store.FrontTx, patch chat.Post) ([]chat.Post, error) {
	holders, err := copyHolders(tx, patch.Original())
	patches := []chat.Post{patch}
	for _, holder := range holders {
		copied := patch
		copied.Of = copyPrefix + chat.PostKind(holder)
		copied.Key.Kind = copied.Of + "/" + patch.Key.Kind
		copied.To = chat.DirectTo(holder)
		patches = append(patches, copied)
	}
	return patches, err
}

// postsFor returns what the outbox gets for one of an update's posts.
func (u updates) postsFor(tx *store.FrontTx, from chat.Machine, update chat.Update, post chat.Post) ([]chat.Post, error) {
	if post.Op == chat.OpPatch {
		return patchWithCopies(tx, post)
	}
	ringing := slices.IndexFunc(update.Cards, func(card chat.Card) bool { return card.Rings && card.Post == post.Key })
	if ringing < 0 {
		return []chat.Post{post}, nil
	}
	return u.ring(tx, from, update.Cards[ringing], post)
}
