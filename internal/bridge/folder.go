package bridge

import (
	"slices"

	"github.com/botmux/botmux/internal/support/paths"
	"github.com/botmux/botmux/internal/workspace"
)

// folder is a conversation's directory, with botmux's and the agent's own files kept private.
// A root or a worktree that lies among those is not private to a conversation that works in it.
func (b *Bridge) folder(dir string) workspace.Folder {
	cfg := b.options.Config
	private := append([]string{cfg.StateDir, cfg.Path}, b.options.Private...)
	for _, workplace := range append(cfg.Roots(), cfg.WorktreeDir()) {
		workplace = workspace.WithoutLinks(workplace)
		surroundsIt := func(place string) bool {
			place = workspace.WithoutLinks(place)
			return place != workplace && paths.IsWithin(place, workplace)
		}
		if paths.IsWithin(workplace, workspace.WithoutLinks(dir)) {
			private = slices.DeleteFunc(private, surroundsIt)
		}
	}
	return workspace.Folder{Dir: dir, Private: private}
}
