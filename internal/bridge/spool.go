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

// spoolPath is where the file of a post waits. A step that is made again writes the same file.
func spoolPath(spool string, key chat.PostKey) string {
	return filepath.Join(spool, fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, key))))
}

// spoolLongTexts returns the posts with each answer that is too long for cards
// written to a file, so that it is not copied at every step of its way.
func spoolLongTexts(spool string, posts []chat.Post) ([]chat.Post, error) {
	posts = slices.Clone(posts)
	for i, post := range posts {
		reply := post.Reply
		isLong := slices.ContainsFunc(reply.Blocks, func(b chat.Block) bool { return len(b.Markdown) > maxStoredText })
		isOnlyText := post.Op == chat.OpSend && len(reply.Buttons) == 0 && reply.File.Path == ""
		if !isLong || !isOnlyText {
			continue
		}
		openings, whole := cutToOpenings(reply.Blocks)
		reply.Blocks = append(openings, chat.Block{Phrase: chat.SayAsFile.With()})
		reply.File = chat.File{Path: spoolPath(spool, post.Key), Name: chat.ReplyFileName}
		if err := workspace.WriteText(reply.File.Path, whole); err != nil {
			return nil, fmt.Errorf("keep a long answer for sending: %w", err)
		}
		posts[i].Reply = reply
	}
	return posts, nil
}

// cutToOpenings returns the blocks with only the opening of each of the model's texts, and those texts whole.
func cutToOpenings(blocks []chat.Block) (openings []chat.Block, whole string) {
	var texts []string
	for _, block := range blocks {
		if text := block.Markdown; text != "" {
			texts = append(texts, text)
			block.Markdown = strings.ToValidUTF8(text[:min(len(text), chat.OpeningSize)], "")
		}
		openings = append(openings, block)
	}
	return openings, strings.Join(texts, "\n\n")
}
