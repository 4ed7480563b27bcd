package bridge

import (
	"errors"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/workspace"
)

// maxNeighbours is how many of the conversations that were used last are searched for one in the same checkout.
const maxNeighbours = 200

// observeDirectories checks the directory that the agent has gone to, and those that the last plan asked about.
func (b *Bridge) observeDirectories(record conversation.Record, seen *conversation.Observation) error {
	look, dirs := seen.Asked, b.directories.of(record)
	if directory := seen.Agent.Process.Directory; directory != "" && directory != record.Workdir {
		seen.NewWorkdir = dirs.check("", directory)
	}
	if look.Workdir != "" {
		seen.ChosenDir = dirs.check("", look.ChosenDir)
		seen.Workdir = dirs.check("", look.Workdir)
	}
	if look.Namesake.Path != "" {
		seen.Namesake = dirs.lookUp(look.Namesake)
	}
	var startErr, pathErr, recentErr error
	if look.Start != "" {
		seen.Start, startErr = b.withCheckout(dirs.check("", look.Start), record.ID)
	}
	if look.Path.Path != "" {
		seen.Path, pathErr = b.withCheckout(dirs.lookUp(look.Path), record.ID)
	}
	if look.RecentIn != "" {
		var recent []string
		recent, recentErr = b.store.RecentDirectories(look.RecentIn)
		seen.Recent = dirs.allowedAmong(recent)
	}
	return errors.Join(startErr, pathErr, recentErr)
}

// withCheckout adds a directory's checkout, and whether a conversation other than the asker works in that.
func (b *Bridge) withCheckout(found conversation.Directory, asker chat.ConversationID) (conversation.Directory, error) {
	if found.Problem != "" {
		return found, nil
	}
	found.Checkout = workspace.CheckoutOf(found.Path)
	if found.Checkout == "" {
		return found, nil
	}
	others, err := b.store.LastUsed("", []chat.ConversationID{asker}, 0, maxNeighbours)
	found.IsShared = slices.ContainsFunc(others, func(other store.Overview) bool {
		return strings.HasPrefix(other.Workdir, found.Checkout) && workspace.CheckoutOf(other.Workdir) == found.Checkout
	})
	return found, err
}
