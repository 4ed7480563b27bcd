package bridge

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/workspace"
)

// maxStoredText is the longest answer that travels in the database. It is more than any set of cards can show.
const maxStoredText = 512 << 10

// spoolLongTexts returns the posts with each answer that is too long for cards written to a file,
// so that it is not copied at every step of its way. A step that is made again writes the same file.
func spoolLongTexts(spool string, posts []chat.Post) ([]chat.Post, error) {
	posts = slices.Clone(posts)
	for i, post := range posts {
		reply := post.Reply
		long := slices.IndexFunc(reply.Blocks, func(b chat.Block) bool { return len(b.Markdown) > maxStoredText })
		isOnlyText := post.Op == chat.OpSend && len(reply.Buttons) == 0 && reply.File.Path == ""
		if long < 0 || !isOnlyText {
			continue
		}
		text := reply.Blocks[long].Markdown
		name := sha256.Sum256(fmt.Append(nil, post.Key))
		reply.File = chat.File{Path: filepath.Join(spool, fmt.Sprintf("%x", name)), Name: chat.ReplyFileName}
		if err := workspace.WriteText(reply.File.Path, text); err != nil {
			return nil, fmt.Errorf("keep a long answer for sending: %w", err)
		}
		opening := chat.Block{Markdown: strings.ToValidUTF8(text[:chat.OpeningSize], "")}
		reply.Blocks = slices.Replace(slices.Clone(reply.Blocks), long, long+1, opening, chat.Block{Phrase: chat.SayAsFile.With()})
		posts[i].Reply = reply
	}
	return posts, nil
}
