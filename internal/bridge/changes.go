package bridge

import (
	"context"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/conversation/notice"
	"github.com/botmux/botmux/internal/workspace"
)

// patchFileName names the file in which a patch is sent that is too long for a card.
const patchFileName = "changes.patch"

// readChanges is the errand of /diff. The file is zero unless the patch is too long for a card.
func (r errandRunner) readChanges(ctx context.Context, errand conversation.ReadChanges) (chat.Changes, chat.File, error) {
	since := ""
	if errand.Worktree.Path != "" {
		since = workspace.Worktree(errand.Worktree).Start(ctx)
	}
	changes, err := r.bridge.folder(errand.Directory).Changes(ctx, since, errand.Path)
	changes.Patch = r.bridge.agents.hideSecrets(r.record, errand.Directory, changes.Patch)
	if err != nil || len(changes.Patch) <= notice.MaxPatchShown {
		return changes, chat.File{}, err
	}
	file := chat.File{Path: r.spoolPathFor(errand.For), Name: patchFileName}
	return changes, file, workspace.WriteText(file.Path, changes.Patch)
}
