// Package request lets in the messages that nobody writes in the chat: those of programs and of schedules.
//
// A request is committed together with a post that shows it in its chat. Once Lark has taken that post,
// it enters the inbox as if someone had written it, and from there on it is a message like any other.
// So it runs once, and its answer has a thread to go to. Its outcome is kept for whoever asked.
package request

import (
	"crypto/rand"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// maxShown is how many characters of a request its post shows, so that the post is one message.
const maxShown = 2000

// Add commits a request, and the post that shows its text below a heading. The id and the time are filled in.
func Add(tx *store.FrontTx, request store.Request, heading chat.Reply) (chat.RequestID, error) {
	const idLength = 12
	request.ID = chat.RequestID("m" + strings.ToLower(rand.Text()[:idLength]))
	request.Created = time.Now()
	request.Message.Sender = request.Sender
	request.Message.MentionsBot = true
	if err := tx.Requests().Add(request); err != nil {
		return "", err
	}
	return request.ID, tx.Outbox().Add(chat.Send(request.PostKey(), placeOf(request.Message), withText(heading, request.Message.Text)))
}

func placeOf(m chat.Message) chat.Target {
	return chat.Target{Chat: m.Chat, Direct: m.Direct, ReplyTo: m.Root, Root: m.Root}
}

func withText(heading chat.Reply, text string) chat.Reply {
	reply := heading.Add(chat.SayPrompt, chat.Text(chat.Clip(text, maxShown)))
	if hidden := utf8.RuneCountInString(text) - maxShown; hidden > 0 {
		return reply.Add(chat.SayMoreNotShown, chat.Number(hidden))
	}
	return reply
}

// RecordProgress copies a message's conversation and outcome to the request that it came from, if there is one.
// The thread must have been told of the outcome already.
func RecordProgress(tx *store.FrontTx, message store.Message, answer string) error {
	if message.Message.Origin == nil {
		return nil
	}
	request, err := tx.Requests().WithInput(message.Key)
	if request == nil { // it is long forgotten
		return err
	}
	request.Conversation = message.Conversation
	request.Outcome = message.Outcome
	request.Answer = answer
	request.Notice = chat.Reply{}
	if message.Outcome != "" && message.Outcome != chat.Answered {
		request.Notice, err = noticeOf(tx, message)
		if err != nil {
			return err
		}
	}
	return tx.Requests().Save(*request)
}

// noticeOf is what the thread has just been told of a message. Some outcomes, such as that of a /stop, are told in reply to another.
func noticeOf(tx *store.FrontTx, message store.Message) (chat.Reply, error) {
	notice, err := tx.Requests().LatestReplyTo(message.Message.ID)
	if len(notice.Blocks) == 0 {
		return chat.Notice(chat.SaySeeThread), err
	}
	return notice, err
}

// Reopen opens a request anew, if a person has sent its message again. The new message decides its outcome.
func Reopen(tx *store.FrontTx, first chat.InputKey, again store.Message) error {
	if again.Message.Origin == nil {
		return nil
	}
	request, err := tx.Requests().WithInput(first)
	if request == nil {
		return err
	}
	request.Input = again.Key
	request.Outcome = ""
	request.Notice = chat.Reply{}
	return tx.Requests().Save(*request)
}
