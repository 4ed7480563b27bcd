package front

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
)

const (
	// fetchPatience is how long Lark has to serve a message's extras, from the first try on.
	// After that the message goes without them.
	fetchPatience  = 10 * time.Minute
	maxAttachments = 20
)

// fetch gathers the extras of one message from Lark.
type fetch struct {
	front    *Front
	message  store.Message
	deadline time.Time
	// prefix is random, and starts the name of each file.
	prefix string
	extras chat.Extras
}

func newFetch(f *Front, message store.Message) *fetch {
	const prefixLength = 6
	return &fetch{
		front:    f,
		message:  message,
		deadline: time.Now().Add(fetchPatience),
		prefix:   strings.ToLower(rand.Text()[:prefixLength]),
		extras:   chat.Extras{Missing: slices.Clone(message.Message.Unreadable)},
	}
}

func (f *fetch) run(ctx context.Context) {
	m := f.message.Message
	f.download(ctx, m.Attachments)
	if m.Forwarded {
		f.extras.Forwarded = f.textsOf(ctx, m.ID)
	}
	isCalledIntoThread := !m.Direct && m.InThread() && f.message.Quote == m.Root
	switch {
	case isCalledIntoThread:
		f.extras.Thread = f.threadSoFar(ctx)
	case f.message.Quote != "":
		f.extras.Quoted = f.textsOf(ctx, f.message.Quote)
	}
}

func (f *fetch) miss(name string) { f.extras.Missing = append(f.extras.Missing, name) }

// withRetries repeats a call while Lark's failure is temporary.
func (f *fetch) withRetries(ctx context.Context, call func() error) error {
	pauses := retry.Backoff(250*time.Millisecond, 30*time.Second)
	for {
		err := call()
		if !lark.IsTemporary(err) || time.Now().After(f.deadline) {
			return err
		}
		if err := retry.Sleep(ctx, pauses.NextBackOff()); err != nil {
			return err
		}
	}
}

// textsOf returns the texts of a quoted message or of a forwarded bundle.
func (f *fetch) textsOf(ctx context.Context, id chat.MessageID) []string {
	messages := f.messageWithFiles(ctx, id)
	switch {
	case len(messages) == 0:
		return nil
	case messages[0].Forwarded:
		return chatLog(messages[1:])
	case messages[0].Text == "":
		return nil
	}
	return []string{messages[0].Text}
}

// messageWithFiles returns a message and all that it forwards, or nothing if it cannot be read.
func (f *fetch) messageWithFiles(ctx context.Context, id chat.MessageID) []chat.Message {
	var messages []chat.Message
	err := f.withRetries(ctx, func() (err error) {
		messages, err = f.front.options.Lark.Fetch(ctx, id)
		return err
	})
	if err != nil || len(messages) == 0 || messages[0].Recalled {
		f.miss(chat.EarlierMessage)
		return nil
	}
	for _, m := range messages {
		for _, kind := range m.Unreadable {
			f.miss(kind)
		}
		f.takeFiles(ctx, m.Attachments, messages[0])
	}
	return messages
}

// takeFiles downloads files only if the message that brings them is from a bot, or from someone who is let in.
func (f *fetch) takeFiles(ctx context.Context, files []chat.Attachment, bringer chat.Message) {
	if len(files) == 0 || bringer.FromBot || f.isLetIn(bringer.Sender) {
		f.download(ctx, files)
		return
	}
	for _, file := range files {
		f.miss(attachmentName(file))
	}
}

func (f *fetch) isLetIn(who chat.UserID) bool {
	var role chat.Role
	err := f.front.store.Update(func(tx *store.FrontTx) error {
		machine, err := f.front.machines.of(tx.Fleet().FleetReader, f.message.Conversation)
		if err != nil {
			return err
		}
		role, err = f.front.machines.roleOn(tx, machine, who, f.message.To.Chat)
		return err
	})
	return err == nil && role != chat.RoleStranger
}

func (f *fetch) download(ctx context.Context, attachments []chat.Attachment) {
	directory := f.front.options.Config.AttachmentDir(string(f.message.Conversation))
	for _, attachment := range attachments {
		name := attachmentName(attachment)
		if len(f.extras.Files) == maxAttachments {
			f.miss(name)
			continue
		}
		path := filepath.Join(directory, fmt.Sprintf("%s-%d-%s", f.prefix, len(f.extras.Files)+1, name))
		var saved string
		err := f.withRetries(ctx, func() (err error) {
			saved, err = f.save(ctx, attachment, path)
			return err
		})
		if err != nil {
			f.front.log.Warn("an attachment could not be saved", zap.String("message", string(f.message.Key)), zap.Error(err))
			f.miss(name)
			continue
		}
		f.extras.Files = append(f.extras.Files, saved)
	}
}

// save downloads an attachment to path, and returns its final path: a picture with no name gets an extension.
func (f *fetch) save(ctx context.Context, attachment chat.Attachment, path string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return "", err
	}
	err = f.front.options.Lark.Download(ctx, attachment, file, f.front.options.Config.Limits.AttachmentMB<<20)
	head := make([]byte, sniffLength)
	n, _ := file.ReadAt(head, 0) // a short file is read whole
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	if !attachment.Image || attachment.Name != "" {
		return path, nil
	}
	named := path + imageExtension(head[:n])
	return named, os.Rename(path, named)
}
