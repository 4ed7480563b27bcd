package bridge

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
)

// What Lark takes, in MB.
const maxFileMB, maxImageMB = 30, 10

// Send posts a note from a Claude to its own conversation.
func (b *Bridge) Send(pid int, n control.Note) (err error) {
	conv, err := b.callerConversation(pid)
	if conv == nil {
		return cmp.Or(err, errors.New("botmux send works only from within a Claude that has a conversation"))
	}
	var c changes
	post := func(r chat.Reply) {
		c.send(chat.PostKey{Conversation: conv.ID, Topic: chat.Topic(rand.Text()), Kind: kindReply}, conv.Home, r)
	}
	if n.Text != "" {
		post(chat.Reply{Blocks: []chat.Block{{Markdown: n.Text}}})
	}
	for i, path := range slices.Concat(n.Images, n.Files) {
		file := chat.File{Path: filepath.Join(b.Config.StateDir, "spool", rand.Text()), Name: filepath.Base(path), Image: i < len(n.Images)}
		defer func() {
			if err != nil {
				_ = os.Remove(file.Path) // it may not have been made
			}
		}()
		if err := spool(conv.Workdir, path, file); err != nil {
			return fmt.Errorf("nothing was sent: %w", err)
		}
		post(chat.Reply{File: file})
	}
	return b.Store.Commit(c.Change)
}

// spool copies a file from below dir, so that what is sent is what it held just now.
func spool(dir, path string, to chat.File) error {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	name, err := filepath.Rel(dir, resolved)
	if err != nil || !filepath.IsLocal(name) {
		return fmt.Errorf("%s is not below the conversation's directory %s: copy it there first", path, dir)
	}
	root, err := os.OpenRoot(dir) // which no symlink leads out of, even one made this instant
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it was only read
	source, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	limit := int64(maxFileMB)
	if to.Image {
		limit = maxImageMB
	}
	if info, err := source.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > limit<<20 {
		return fmt.Errorf("%s is not a file of 1 byte to %d MB, which is what Lark takes", path, limit)
	}
	if err := os.MkdirAll(filepath.Dir(to.Path), 0o700); err != nil {
		return err
	}
	copied, err := os.OpenFile(to.Path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, io.LimitReader(source, limit<<20))
	return errors.Join(err, copied.Sync(), copied.Close())
}
