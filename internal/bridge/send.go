package bridge

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/workspace"
)

// ErrNoConversation means that a caller of Send does not run below an agent that has a conversation.
var ErrNoConversation = errors.New("the caller belongs to no conversation")

// Send posts a text, images and files from an agent to where its turn replies: all of them or none.
func (b *Bridge) Send(from agent.ProcessID, text string, images, files []string) error {
	open, err := b.store.ConversationOfProcess(string(from))
	if open == nil {
		return cmp.Or(err, ErrNoConversation)
	}
	row, err := b.store.Conversation(open.ID)
	if row == nil {
		return cmp.Or(err, ErrNoConversation)
	}
	record := recordOf(*row)
	copies, err := b.folder(open.Workdir).CopyAll(b.options.Config.SpoolDir(), images, files)
	if err != nil {
		return fmt.Errorf("nothing was sent: %w", err)
	}

	var change conversation.Change
	post := func(reply chat.Reply) {
		key := chat.PostKey{Conversation: open.ID, Topic: chat.Topic(rand.Text()), Kind: chat.PostReply}
		change.Update.Posts = append(change.Update.Posts, chat.Send(key, record.LatestTarget(), reply.About(record.Agent)))
	}
	if text != "" {
		post(chat.Reply{}.AddMarkdown(b.agents.hideSecrets(record, open.Workdir, text)))
	}
	for _, file := range copies {
		post(chat.Reply{File: file})
	}
	if err := b.commit(open.ID, change); err != nil {
		workspace.RemoveCopies(copies)
		return err
	}
	return nil
}
