package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
)

// A path means nothing on another machine. So each file that an input or an update names crosses the link
// as a parcel, and the receiver alone chooses where it is saved.

const (
	// maxPostedMB is the largest file that Lark takes.
	maxPostedMB = 30
	// maxFiles is how many one update can bring.
	maxFiles = 100
)

var errFilesMissing = errors.New("an envelope has not as many files as it names")

// removeFiles is for copies that are no longer needed. One that stays does no harm.
func removeFiles(paths []string) {
	for _, path := range paths {
		_ = os.Remove(path)
	}
}

// saveAttachments returns the extras with their files in dir.
func saveAttachments(ctx context.Context, ps *parcels, extras chat.Extras, files []parcel, dir string) (chat.Extras, error) {
	if len(files) != len(extras.Files) {
		return extras, errFilesMissing
	}
	var saved []string
	for i, file := range files {
		name := filepath.Base(extras.Files[i])
		if file.isMissing() {
			extras.Missing = append(extras.Missing, name)
			continue
		}
		path := filepath.Join(dir, name)
		if err := ps.getFile(ctx, file, config.MaxAttachmentMB, path); err != nil {
			return extras, err
		}
		saved = append(saved, path)
	}
	extras.Files = saved
	return extras, nil
}

// filesOf returns the paths of the files in an update's posts.
func filesOf(update chat.Update) []string {
	var paths []string
	for _, post := range update.Posts {
		if path := post.Reply.File.Path; path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// movePostedFiles gives each file of an update a path of the front's choosing. It is the same at each repeat.
func movePostedFiles(update *chat.Update, spool string) {
	for i := range update.Posts {
		if file := &update.Posts[i].Reply.File; file.Path != "" {
			digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", update.Conversation, update.Key, i))
			file.Path = filepath.Join(spool, hex.EncodeToString(digest[:]))
		}
	}
}

// savePostedFiles leaves out a file that is missing. The outbox then tells the thread of it.
func savePostedFiles(ctx context.Context, ps *parcels, paths []string, files []parcel) error {
	switch {
	case len(files) != len(paths):
		return errFilesMissing
	case len(files) > maxFiles:
		return refuse(TooLarge, "it has more than the %d files that one envelope can bring", maxFiles)
	}
	for i, file := range files {
		if file.isMissing() {
			continue
		}
		if err := ps.getFile(ctx, file, maxPostedMB, paths[i]); err != nil {
			return err
		}
	}
	return nil
}

// withoutLargeParts is what stands for an update that is too large. Each reply with a file or a long text says why it is not there.
func withoutLargeParts(update chat.Update) chat.Update {
	const longText = 1 << 20
	isLarge := func(reply chat.Reply) bool {
		encoded, _ := json.Marshal(reply) // it has been stored as JSON
		return reply.File.Path != "" || len(encoded) > longText
	}
	update.Cards = slices.DeleteFunc(slices.Clone(update.Cards), func(card chat.Card) bool { return isLarge(card.Reply) })
	update.Posts = slices.Clone(update.Posts)
	for i, post := range update.Posts {
		if isLarge(post.Reply) {
			update.Posts[i].Reply = chat.Notice(chat.SayTooLargeForLink)
		}
	}
	return update
}
