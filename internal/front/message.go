package front

import (
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/request"
	"github.com/botmux/botmux/internal/store"
)

// The kinds of post by which a message is marked as being worked on, and unmarked.
const (
	postReact   chat.PostKind = "react"
	postUnreact chat.PostKind = "unreact"
)

func keyAbout(message store.Message, kind chat.PostKind) chat.PostKey {
	return chat.PostKey{Conversation: message.Conversation, Topic: chat.Topic(message.Key), Kind: kind}
}

func react(tx *store.FrontTx, message *store.Message) error {
	message.Reacted = true
	return tx.Outbox().Add(chat.Post{Key: keyAbout(*message, postReact), Op: chat.OpReact, To: message.To})
}

func unreact(tx *store.FrontTx, message *store.Message) error {
	if !message.Reacted {
		return nil
	}
	message.Reacted = false
	return tx.Outbox().Add(chat.Post{Key: keyAbout(*message, postUnreact), Op: chat.OpUnreact, Of: postReact, To: message.To})
}

// settle stores a message's outcome. Its words are kept only if it may still run.
func settle(tx *store.FrontTx, message store.Message, outcome chat.Outcome) error {
	return settleWithAnswer(tx, message, outcome, "")
}

// settleWithAnswer also keeps the agent's answer for the caller that has sent the message.
func settleWithAnswer(tx *store.FrontTx, message store.Message, outcome chat.Outcome, answer string) error {
	if err := unreact(tx, &message); err != nil {
		return err
	}
	message.State = store.Settled
	message.Outcome = outcome
	if outcome != chat.Stray && !outcome.MayStillRun() {
		message.Message.Text = ""
	}
	if err := tx.Inbox().Save(message); err != nil {
		return err
	}
	return request.RecordProgress(tx, message, answer)
}

// changeMessage calls change with a message, if that was sent to the conversation.
func changeMessage(tx *store.FrontTx, id chat.ConversationID, key chat.InputKey, change func(store.Message) error) error {
	message, err := tx.Inbox().WithKey(key)
	if message == nil || message.Conversation != id {
		return err
	}
	return change(*message)
}
