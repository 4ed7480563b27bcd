package bridge

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/store"
)

// The kinds of post beside those named after an outcome or a reason to wait.
const (
	kindReply   chat.PostKind = "reply"
	kindReact   chat.PostKind = "react"
	kindUnreact chat.PostKind = "unreact"
	kindCard    chat.PostKind = "card"
	kindSpent   chat.PostKind = "spent"
	kindUnread  chat.PostKind = "unread"
)

// changes gathers what the next commit will store. Rows are written as they are by then.
type changes struct{ store.Change }

func (c *changes) save(item *store.Item) {
	if !slices.Contains(c.Items, item) {
		c.Items = append(c.Items, item)
	}
}

func (c *changes) send(key chat.PostKey, to chat.Target, r chat.Reply) {
	c.Posts = append(c.Posts, chat.Post{Key: key, Op: chat.OpSend, To: to, Reply: r})
}

func keyOf(item *store.Item, kind chat.PostKind) chat.PostKey {
	return chat.PostKey{Conversation: item.Conversation, Topic: chat.Topic(item.ID), Kind: kind}
}

// react marks a message as being worked on, until it is settled.
func (c *changes) react(item *store.Item) {
	item.Reacted = true
	c.Posts = append(c.Posts, chat.Post{Key: keyOf(item, kindReact), Op: chat.OpReact, To: item.To})
	c.save(item)
}

func (c *changes) unreact(item *store.Item) {
	if item.Reacted {
		c.Posts = append(c.Posts, chat.Post{Key: keyOf(item, kindUnreact), Op: chat.OpUnreact, Of: kindReact, To: item.To})
	}
	item.Reacted = false
	c.save(item)
}

// settle stores a message's outcome. Its words are kept only if they may yet be needed.
func (c *changes) settle(item *store.Item, outcome chat.Outcome) {
	item.Stage, item.Outcome = store.Settled, outcome
	c.unreact(item)
	switch outcome {
	case chat.Stray, chat.Unconfirmed, chat.Withdrawn, chat.Blocked, chat.Lost:
	default:
		item.Text, item.Message.Text, item.Command.Args = "", "", ""
	}
}

// conclude settles a message with a reply of its own.
func (c *changes) conclude(item *store.Item, outcome chat.Outcome, r chat.Reply) {
	c.send(keyOf(item, chat.PostKind(outcome)), item.To, r)
	c.settle(item, outcome)
}

func (c *changes) refuse(item *store.Item, why chat.Say, args ...chat.Arg) {
	c.conclude(item, chat.Refused, chat.Notice(why, args...))
}

// offerAgain settles a message that did not run, with a button to send it again.
func (c *changes) offerAgain(item *store.Item, outcome chat.Outcome, r chat.Reply) {
	again := store.Item{
		Message: item.Message, Pick: item.Pick, Conversation: item.Conversation,
		To: item.To, Quote: item.Quote, Command: item.Command, Owner: item.Owner,
	}
	card := c.ask(store.Offer, keyOf(item, chat.PostKind(outcome)), item.To, route.NeedUser, notice.WithButton(r, chat.SaySendAgain))
	card.For, card.Items = item.Message.Sender, map[chat.Choice]store.Item{notice.Go: again}
	c.settle(item, outcome)
}

// ask posts a card. A key with no topic gets the card's own.
func (c *changes) ask(kind store.CardKind, key chat.PostKey, to chat.Target, need route.Need, r chat.Reply) *store.Card {
	id := chat.CardID(rand.Text())
	if key.Topic == "" {
		key.Topic, key.Kind = chat.Topic(id), kindCard
	}
	card := &store.Card{ID: id, Kind: kind, Created: time.Now(), Post: key, To: to, Need: need, Reply: notice.Stamp(r, id)}
	c.Cards = append(c.Cards, card)
	c.send(key, to, card.Reply)
	return card
}

// patch quietly changes what a card shows.
func (c *changes) patch(card *store.Card, kind chat.PostKind, r chat.Reply) {
	key := card.Post
	key.Kind += "/" + kind
	c.Cards = append(c.Cards, card)
	c.Posts = append(c.Posts, chat.Post{Key: key, Op: chat.OpPatch, Of: card.Post.Kind, To: card.To, Reply: notice.Stamp(r, card.ID)})
}

// retire gives a card its last form. No click counts after that.
func (c *changes) retire(card *store.Card, last chat.Reply) {
	c.patch(card, kindSpent, last)
	card.Done, card.Reply, card.Items, card.Hook.Input = true, chat.Reply{}, nil, nil
}
