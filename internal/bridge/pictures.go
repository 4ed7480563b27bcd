package bridge

import (
	"fmt"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/workspace"
)

// withPictures returns the posts, each answer followed by the pictures that it shows from a directory.
func (b *Bridge) withPictures(posts []chat.Post, dir string) []chat.Post {
	var all []chat.Post
	for _, post := range posts {
		isAnswer := post.Op == chat.OpSend && post.Key.Kind == chat.PostReply
		if !isAnswer {
			all = append(all, post)
			continue
		}
		folder := b.folder(dir)
		blocks, paths := withCaptions(post.Reply.Blocks, folder)
		post.Reply.Blocks = blocks
		all = append(all, post)
		for i, path := range paths {
			key := post.Key
			key.Kind = chat.PostKind(fmt.Sprint("picture ", i+1))
			file, err := folder.Copy(path, spoolPath(b.options.Config.SpoolDir(), key))
			if err != nil {
				b.options.Log.Warn("an answer goes without one of its pictures", zap.Error(err))
				continue
			}
			all = append(all, chat.Send(key, post.To, chat.Reply{File: file}))
		}
	}
	return all
}

func withCaptions(blocks []chat.Block, folder workspace.Folder) (captioned []chat.Block, paths []string) {
	for _, block := range blocks {
		block.Markdown, paths = folder.Pictures(block.Markdown, paths)
		captioned = append(captioned, block)
	}
	return captioned, paths
}
