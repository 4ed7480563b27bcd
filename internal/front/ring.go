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
	var copies []chat.Post
	for _, owner := range notified.Messaged {
		key := post.Key
		key.Kind = kindOfCopy(owner)
		copies = append(copies, chat.Send(key, chat.DirectTo(owner), replyForCopy(card, post.Reply)))
	}
	post.Reply = replyBesideCopies(post.Reply, notified.Messaged)
	return append(copies, post), nil
}

func seriesOf(people []chat.UserID, rings bool) chat.Arg {
	var args []chat.Arg
	for _, person := range people {
		args = append(args, chat.Arg{Person: person, Rings: rings})
	}
	return chat.Series(args...)
}

func kindOfCopy(holder chat.UserID) chat.PostKind { return copyPrefix + chat.PostKind(holder) }

// replyForCopy returns what a card shows in an owner's direct chat, which includes whose conversation it is from.
func replyForCopy(card chat.Card, reply chat.Reply) chat.Reply {
	origin := chat.SayCopyOfGroup
	if card.To.Direct {
		origin = chat.SayCopyOfPrivate
	}
	reply = reply.Add(origin, chat.Arg{Person: card.Asker})
	reply.Fields = slices.Clone(reply.Fields)
	for i, field := range reply.Fields {
		// These labels say that a written reply works too, which holds only in the card's own thread.
		invitesReply := field.Label.Say == chat.SayNoteOrDeny || field.Label.Say == chat.SayNoteOrReplan
		if invitesReply {
			reply.Fields[i].Label = chat.SayNote.With()
		}
	}
	return reply
}

// replyBesideCopies returns what a card shows in its own thread, which includes who has a copy.
func replyBesideCopies(reply chat.Reply, holders []chat.UserID) chat.Reply {
	if len(holders) == 0 {
		return reply
	}
	return reply.Add(chat.SayAskedAdministrator, seriesOf(holders, false))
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

// patchWithCopies returns a patch, and one for each copy of its card.
// If it shows one of the new cards, each place is told of the other again, as it was at first.
func patchWithCopies(tx *store.FrontTx, patch chat.Post, newCards []chat.Card) ([]chat.Post, error) {
	holders, err := copyHolders(tx, patch.Original())
	if err != nil {
		return nil, err
	}
	copied := patch
	shown := slices.IndexFunc(newCards, func(card chat.Card) bool { return card.Renewal().Key == patch.Key })
	if shown >= 0 {
		copied.Reply = replyForCopy(newCards[shown], patch.Reply)
		patch.Reply = replyBesideCopies(patch.Reply, holders)
	}
	patches := []chat.Post{patch}
	for _, holder := range holders {
		copied.Of = kindOfCopy(holder)
		copied.Key.Kind = copied.Of + "/" + patch.Key.Kind
		copied.To = chat.DirectTo(holder)
		patches = append(patches, copied)
	}
	return patches, nil
}

// postsFor returns what the outbox gets for one of an update's posts.
func (u updates) postsFor(tx *store.FrontTx, from chat.Machine, update chat.Update, post chat.Post) ([]chat.Post, error) {
	if post.Op == chat.OpPatch {
		return patchWithCopies(tx, post, update.Cards)
	}
	ringing := slices.IndexFunc(update.Cards, func(card chat.Card) bool { return card.Rings && card.Post == post.Key })
	if ringing < 0 {
		return []chat.Post{post}, nil
	}
	return u.ring(tx, from, update.Cards[ringing], post)
}
