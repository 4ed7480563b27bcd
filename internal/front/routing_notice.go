package front

import (
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

// tellSender posts the notice of a verdict that settles the message.
func (r *routing) tellSender(verdict route.Verdict) error {
	notice := verdict.Notice.About(r.agent)
	to := r.route.To
	switch verdict.Action {
	case route.Drop:
		return nil
	case route.OfferResend:
		return postCard(r.tx, chat.NewResendCard(newCardID(), r.input(), notice))
	case route.DropRecall:
		var hasThread bool
		to, hasThread = to.WithoutAnchor()
		if !hasThread {
			return nil
		}
	default:
	}
	if len(verdict.Shortcuts) == 0 {
		return r.tx.Outbox().Add(chat.Send(r.noticeKey(verdict), to, notice))
	}
	card := chat.NewShortcutCard(newCardID(), r.input(), notice, verdict.Shortcuts)
	card.For = verdict.ShortcutsFor
	if card.For == "" {
		card.Need = chat.NeedOwner
	}
	return postCard(r.tx, card)
}

// noticeKey decides how often a notice is posted, since the outbox takes each key once. Most are posted
// for each message. In a group some are not, because its people may only be talking to each other.
func (r *routing) noticeKey(verdict route.Verdict) chat.PostKey {
	m := r.message.Message
	isInGroup := !r.route.To.Direct
	addressesBot := m.Direct || m.MentionsBot
	switch {
	case verdict.Action == route.SayEnded && isInGroup: // once for the thread
		id := r.binding.Conversation
		return chat.PostKey{Conversation: id, Topic: chat.Topic(id), Kind: chat.PostKind(chat.SayEnded)}
	case verdict.Action == route.SayExpired && isInGroup: // once for each person, since nobody has seen it end
		topic := string(r.binding.Conversation) + "/" + string(m.Sender)
		return chat.PostKey{Topic: chat.Topic(topic), Kind: chat.PostKind(chat.SayExpired)}
	case verdict.Action == route.SayNotLetIn && !addressesBot: // once for each person
		topic := string(m.Root) + "/" + string(m.Sender)
		return chat.PostKey{Topic: chat.Topic(topic), Kind: chat.PostKind(chat.SayNotLetOnMachine)}
	}
	return chat.PostKey{Topic: chat.Topic(r.message.Key), Kind: chat.PostKind(verdict.Outcome)}
}
