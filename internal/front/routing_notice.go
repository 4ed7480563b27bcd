package front

import (
	"crypto/rand"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

// tellSender posts the notice of a verdict that settles the message.
func (r *routing) tellSender(verdict route.Verdict) error {
	key := chat.PostKey{Topic: chat.Topic(r.message.Key), Kind: chat.PostKind(verdict.Outcome)}
	to := r.route.To
	verdict.Notice = verdict.Notice.About(r.agent)
	switch verdict.Action {
	case route.Drop:
		return nil
	case route.OfferResend:
		return postCard(r.tx, chat.NewResendCard(chat.CardID(rand.Text()), r.input(), verdict.Notice))
	case route.DropRecall:
		var hasThread bool
		to, hasThread = to.WithoutAnchor()
		if !hasThread {
			return nil
		}
	case route.SayEnded:
		if !to.Direct { // a group is told once, since its people may well go on talking in the thread
			id := r.binding.Conversation
			key = chat.PostKey{Conversation: id, Topic: chat.Topic(id), Kind: chat.PostKind(chat.SayEnded)}
		}
	case route.SayNotLetIn:
		if m := r.message.Message; !m.Direct && !m.MentionsBot { // they may only be talking to their colleagues, so each is told once
			key = chat.PostKey{Topic: chat.Topic(string(m.Root) + "/" + string(m.Sender)), Kind: chat.PostKind(chat.SayNotLetOnMachine)}
		}
	case route.SayExpired:
		if !to.Direct { // likewise, but nobody has seen this one end, so each person is told
			topic := string(r.binding.Conversation) + "/" + string(r.message.Message.Sender)
			key = chat.PostKey{Topic: chat.Topic(topic), Kind: chat.PostKind(chat.SayExpired)}
		}
	default:
	}
	if len(verdict.Shortcuts) > 0 {
		card := chat.NewShortcutCard(chat.CardID(rand.Text()), r.input(), verdict.Notice, verdict.Shortcuts)
		card.For = verdict.ShortcutsFor
		if card.For == "" {
			card.Need = chat.NeedOwner
		}
		return postCard(r.tx, card)
	}
	return r.tx.Outbox().Add(chat.Send(key, to, verdict.Notice))
}
