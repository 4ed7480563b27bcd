package bridge

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/claude/prompt"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

const (
	// The SDK hands over a burst in any order, so routing waits until intake has
	// been quiet for a moment, but never long.
	burstGap  = 8 * time.Millisecond
	burstWait = 2 * time.Second
	// maxText bounds a message, in KB. A file may be larger.
	maxText = 100
)

// routeAll is the router: the one place where conversations are made and messages bound to them.
func (b *Bridge) routeAll(ctx context.Context) {
	nudge(b.arrived)
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.routerPing:
			continue
		case <-b.arrived:
		case <-retry:
		}
		for start := time.Now(); time.Since(start) < burstWait; {
			wait := burstGap - time.Since(time.Unix(0, b.lastAdmit.Load()))
			if b.admitting.Load() > 0 {
				wait = burstGap
			}
			if wait <= 0 || !pause(ctx, wait) {
				break
			}
		}
		items, err := b.Store.Unsettled("")
		stuck := map[chat.ChatID]bool{} // an item that fails holds up its own chat, to keep the order, and no other
		for _, item := range items {
			if stuck[item.Message.Chat] {
				continue
			}
			if failed := b.routeOne(ctx, item); failed != nil {
				stuck[item.Message.Chat], err = true, failed
			}
		}
		if err != nil {
			b.Log.Error("routing failed, and will be tried again", zap.Error(err))
			retry = time.After(time.Second)
		}
	}
}

// routing is the way of one item through the router.
type routing struct {
	*Bridge
	changes
	item *store.Item
	way  route.Way
	// conv is the conversation of the item's place, which may be closed, or nil.
	conv *store.Conversation
}

func (b *Bridge) routeOne(ctx context.Context, item *store.Item) error {
	r := routing{Bridge: b, item: item}
	if err := r.decide(ctx); err != nil {
		return err
	}
	r.save(item)
	m := item.Message
	err := b.Store.Update(func(tx *store.Tx) error {
		if r.Conversation != nil && r.Conversation.Home.Root != "" {
			if err := tx.Revive(r.Conversation.Home.Root, item.Created); err != nil {
				return err
			}
			nudge(b.arrived)
		}
		if item.Conversation != "" && m.Thread != "" {
			if err := tx.Know(chat.Place{Chat: m.Chat, Direct: m.Direct, Thread: m.Thread}, m.Created); err != nil {
				return err
			}
		}
		return tx.Apply(r.Change)
	})
	if err == nil && item.Conversation != "" {
		b.wake(item.Conversation, nil)
	}
	return err
}

func (r *routing) decide(ctx context.Context) error {
	item, m := r.item, r.item.Message
	role, err := r.role(m.Sender, m.Chat)
	if err != nil {
		return err
	}
	item.Owner, item.Command = role == route.Owner, route.ParseCommand(m.Text)
	if err := r.locate(); err != nil {
		return err
	}
	verb := item.Command.Verb
	switch {
	case role == route.Stranger, r.way == route.ToNowhere:
		r.settle(item, chat.Ignored)
	case r.way == route.ToStray:
		r.settle(item, chat.Stray)
	case m.Recalled:
		r.dropRecalled(item)
	case r.way == route.ToEnded && verb.Scope() != route.Anywhere:
		r.sayEnded()
	case time.Since(item.Created) > r.Config.Limits.MaxAge.Duration:
		r.offerAgain(item, chat.TooOld, chat.Notice(chat.SayTooOld, chat.Arg{Span: r.Config.Limits.MaxAge.Duration}))
	case len(m.Text) > maxText<<10:
		r.refuse(item, chat.SayTooLong, chat.Number(maxText))
	case role < verb.Role(), r.conv.IsOpen() && r.conv.Adopted && !item.Owner && verb != route.Help:
		r.refuse(item, chat.SayOwnersOnly)
	case item.Command.Args != "" && !verb.TakesArgs():
		r.refuse(item, chat.SayNoArgs, chat.Text(verb))
	case verb.Scope() == route.Anywhere:
		return r.obey(ctx)
	case verb != "" && !r.conv.IsOpen() && (r.way != route.ToDirect || verb != route.Cd && verb != route.Model):
		r.refuse(item, chat.SayNoConversation)
	case verb == "" && isEmpty(item) && len(m.Unreadable) > 0:
		r.refuse(item, chat.SayUnsupported, chat.Text(strings.Join(m.Unreadable, ", ")))
	case verb == "" && isEmpty(item):
		r.refuse(item, chat.SayEmpty)
	default:
		return r.bind()
	}
	return nil
}

// locate finds the item's way, and the conversation at the end of it.
func (r *routing) locate() (err error) {
	m, binding := r.item.Message, route.Unbound
	if m.InThread() {
		if r.conv, err = r.Store.ConversationAt(m.Chat, m.Root); r.conv.IsOpen() {
			binding = route.Bound
		} else if r.conv != nil {
			binding = route.Ended
		}
	}
	found := route.Find(m, r.item.Command, binding)
	r.way, r.item.To, r.item.Quote = found.Way, found.To, found.Quote
	switch {
	case err != nil:
	case r.way == route.ToDirect:
		r.conv, err = r.Store.ConversationAt(m.Chat, "")
	case r.way == route.ToNew:
		r.conv, err = r.Store.ConversationAt(m.Chat, found.To.Root)
	}
	return err
}

func isEmpty(item *store.Item) bool {
	m := item.Message
	return prompt.Clean(m.Text) == "" && len(m.Attachments) == 0 && !m.Forwarded && (item.Quote == "" || len(m.Unreadable) > 0)
}

func (c *changes) dropRecalled(item *store.Item) {
	item.To.ReplyTo = item.To.Root // the message is no anchor any more
	if item.To.Root == item.Message.ID {
		c.settle(item, chat.Recalled) // nor is there a thread to tell
		return
	}
	c.conclude(item, chat.Recalled, chat.Notice(chat.SayRecalled))
}

// sayEnded tells a group once, since its people may well go on talking in the thread.
func (r *routing) sayEnded() {
	key := chat.PostKey{Conversation: r.conv.ID, Topic: chat.Topic(r.conv.ID), Kind: chat.PostKind(chat.SayEnded)}
	if r.item.Message.Direct {
		key = keyOf(r.item, kindReply)
	}
	r.send(key, r.item.To, chat.Notice(chat.SayEnded))
	r.settle(r.item, chat.Refused)
}

// open makes a conversation at the item's place. Its session id is stored before any launch.
func (r *routing) open(workdir string) {
	home := r.item.To
	if home.ReplyTo = home.Root; r.way == route.ToDirect {
		home.ReplyTo, home.Root = "", ""
	}
	r.conv = &store.Conversation{
		ID: chat.ConversationID("c" + strings.ToLower(rand.Text()[:8])), Home: home, Active: time.Now(),
		Workdir: workdir, Phase: store.Asleep, Cursor: store.Cursor{Session: terminal.NewSessionID()},
	}
	r.Conversation, r.item.Conversation = r.conv, r.conv.ID
}

// bind hands the item to its conversation's worker.
func (r *routing) bind() error {
	if !r.conv.IsOpen() {
		r.open(r.Config.Claude.Workdir)
	}
	waiting, err := r.Store.WaitingCount(r.conv.ID)
	r.item.Conversation = r.conv.ID
	switch {
	case waiting >= r.Config.Limits.MaxWaiting && r.item.Command.Verb.Scope() != route.AtOnce:
		r.offerAgain(r.item, chat.Refused, chat.Notice(chat.SayTooManyWaiting, chat.Number(waiting)))
	case r.item.Command.Verb == "":
		r.react(r.item)
	}
	return err
}
