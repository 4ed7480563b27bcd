package bridge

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

	"github.com/botmux/botmux/internal/agent/claude/prompt"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/turnqueue"
)

const (
	// fetchPatience is how long a message waits for Lark to serve its parts, before it goes without them.
	fetchPatience  = 10 * time.Minute
	maxAttachments = 20
)

// fetching gathers the parts of one message, beside the worker, so that a slow download holds up no answer or click.
type fetching struct {
	*Bridge
	item store.Item
	tag  turnqueue.Tag
	// done is closed once the fields below may be read.
	done chan struct{}
	prompt.Input
}

// prepare gives an item the text to type, and reports whether it has one yet.
func (w *worker) prepare(ctx context.Context, item *store.Item) bool {
	if item.Text != "" || item.Command.Verb != "" {
		return item.Text != ""
	}
	m, f := item.Message, w.fetches[item.ID]
	if f == nil {
		f = &fetching{
			Bridge: w.Bridge, item: *item, tag: turnqueue.NewTag(rand.Text()), done: make(chan struct{}),
			Input: prompt.Input{Text: m.Text, Owner: item.Owner, Missing: slices.Clone(m.Unreadable)},
		}
		w.fetches[item.ID] = f
		if len(m.Attachments) > 0 || m.Forwarded || item.Quote != "" {
			w.fetchers.Go(func() {
				f.gather(ctx)
				nudge(w.alarm)
			})
		} else {
			f.gather(ctx)
		}
	}
	select {
	case <-f.done:
		delete(w.fetches, item.ID)
	default:
		return false
	}
	if len(f.Missing) > 0 {
		w.send(keyOf(item, kindUnread), item.To, chat.Notice(chat.SayUnread, chat.Text(strings.Join(f.Missing, ", ")), chat.Number(w.Config.Limits.AttachmentMB)))
	}
	if prompt.Clean(m.Text) == "" && len(f.Files)+len(f.Forwarded)+len(f.Quoted) == 0 {
		w.settle(item, chat.Refused)
		w.again()
		return false
	}
	item.Tag, item.Text = f.tag, prompt.Compose(f.tag, f.Input)
	w.save(item)
	return true
}

func (f *fetching) gather(ctx context.Context) {
	f.download(ctx, f.item.Message.Attachments)
	if f.item.Message.Forwarded {
		f.Forwarded = f.fetch(ctx, f.item.Message.ID)
	}
	if f.item.Quote != "" {
		f.Quoted = f.fetch(ctx, f.item.Quote)
	}
	if ctx.Err() == nil { // what a shutdown cut short is not unreadable
		close(f.done)
	}
}

// patiently repeats a call while Lark fails in a way that passes.
func (f *fetching) patiently(ctx context.Context, call func() error) error {
	for wait := time.Second / 4; ; wait = min(2*wait, 30*time.Second) {
		err := call()
		if e, ok := errors.AsType[*lark.Error](err); !ok || !mayPass(e) || time.Since(f.item.Created) > fetchPatience || !pause(ctx, wait) {
			return err
		}
	}
}

// fetch returns the texts of a quoted message or a forwarded bundle. Its files are
// taken only if it comes from someone who is let in.
func (f *fetching) fetch(ctx context.Context, id chat.MessageID) (texts []string) {
	var messages []chat.Message
	err := f.patiently(ctx, func() (err error) {
		messages, err = f.Lark.Fetch(ctx, id)
		return err
	})
	if err != nil || len(messages) == 0 || messages[0].Recalled {
		f.Missing = append(f.Missing, "message "+string(id))
		return nil
	}
	role, _ := f.role(messages[0].Sender, f.item.To.Chat) // in doubt, a stranger
	for _, m := range messages {
		if m.Text != "" {
			texts = append(texts, m.Text)
		}
		f.Missing = append(f.Missing, m.Unreadable...)
		if role != route.Stranger || messages[0].FromBot {
			f.download(ctx, m.Attachments)
			continue
		}
		for _, a := range m.Attachments {
			f.Missing = append(f.Missing, attachmentName(a))
		}
	}
	return texts
}

func attachmentName(a chat.Attachment) string {
	if a.Name == "" && a.Image {
		return "image"
	}
	return prompt.FileName(a.Name)
}

func (f *fetching) download(ctx context.Context, attachments []chat.Attachment) {
	for _, a := range attachments {
		if len(f.Files) == maxAttachments {
			f.Missing = append(f.Missing, attachmentName(a))
			continue
		}
		name := fmt.Sprintf("%s-%d-%s", prompt.FileName(strings.Trim(string(f.tag), "[]")), len(f.Files)+1, attachmentName(a))
		var path string
		err := f.patiently(ctx, func() (err error) {
			path, err = f.saveAs(ctx, a, filepath.Join(f.attachments(f.item.Conversation), name))
			return err
		})
		if err != nil {
			f.Log.Warn("an attachment could not be saved", zap.String("message", string(f.item.ID)), zap.Error(err))
			f.Missing = append(f.Missing, attachmentName(a))
			continue
		}
		f.Files = append(f.Files, path)
	}
}

func (f *fetching) saveAs(ctx context.Context, a chat.Attachment, path string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return "", err
	}
	err = f.Lark.Download(ctx, a, file, f.Config.Limits.AttachmentMB<<20)
	head := make([]byte, 512)
	n, _ := file.ReadAt(head, 0) // a short file is all head
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	if named := path + prompt.ImageExtension(head[:n]); a.Image && a.Name == "" {
		return named, os.Rename(path, named)
	}
	return path, nil
}
