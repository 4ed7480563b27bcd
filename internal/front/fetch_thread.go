package front

import (
	"cmp"
	"context"
	"slices"

	"github.com/botmux/botmux/internal/chat"
)

// maxThreadSize is how many bytes of a thread the agent gets. Beyond that it gets the first message and the latest replies.
const maxThreadSize = 40 << 10

// threadSoFar returns what was said in a message's thread before it, and takes the files.
func (f *fetch) threadSoFar(ctx context.Context) []string {
	m := f.message.Message
	opening := f.messageWithFiles(ctx, m.Root)
	var replies []chat.Message
	err := f.withRetries(ctx, func() (err error) {
		replies, err = f.front.options.Lark.ThreadSoFar(ctx, m.Place())
		return err
	})
	if err != nil {
		f.miss(chat.EarlierMessage)
	}
	replies = slices.DeleteFunc(replies, func(reply chat.Message) bool { return reply.ID == m.ID || reply.Created.After(m.Created) })
	replies = latestThatFit(replies)
	for _, reply := range slices.Backward(replies) { // the latest files first, in case there are too many
		f.takeFiles(ctx, reply.Attachments, reply)
	}
	return chatLog(f.withNames(slices.Concat(opening, replies)))
}

func latestThatFit(replies []chat.Message) []chat.Message {
	size := 0
	for i, reply := range slices.Backward(replies) {
		size += len(reply.Text)
		isLatest := i == len(replies)-1
		if size > maxThreadSize && !isLatest {
			return replies[i+1:]
		}
	}
	return replies
}

// withNames adds the senders' names that Lark has left out.
func (f *fetch) withNames(messages []chat.Message) []chat.Message {
	var unnamed []chat.UserID
	for _, m := range messages {
		if m.SenderName == "" && !m.FromBot {
			unnamed = append(unnamed, m.Sender)
		}
	}
	names := f.front.names.lookUp(unnamed...)
	for i, m := range messages {
		messages[i].SenderName = cmp.Or(m.SenderName, names[m.Sender])
	}
	return messages
}
