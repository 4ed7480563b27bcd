package bridge

import (
	"context"
	"fmt"
	"sync"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/workspace"
)

// errandRunner carries out the errands of one conversation.
type errandRunner struct {
	bridge *Bridge
	// record is the conversation as it was when the errands were planned.
	record conversation.Record
	// worktreeInUse makes the errands that change its worktree run one at a time.
	worktreeInUse *sync.Mutex
}

func (r errandRunner) run(ctx context.Context, errand conversation.Errand) (found conversation.Finding) {
	err := panics.AsError(func() error { return r.dispatch(ctx, errand, &found) })
	found.Trouble = workspace.TroubleOf(err)
	if err != nil {
		found.Cause = err.Error()
	}
	if found.Trouble == chat.TroubleOther && ctx.Err() == nil {
		r.bridge.options.Log.Warn("an errand failed", zap.String("errand", fmt.Sprintf("%T", errand)), zap.Error(err))
	}
	return found
}

func (r errandRunner) dispatch(ctx context.Context, errand conversation.Errand, found *conversation.Finding) (err error) {
	b := r.bridge
	switch errand := errand.(type) {
	case conversation.ReadCatalogue:
		found.Catalogue, err = b.agents.catalogue(ctx, r.record, errand.Directory)
	case conversation.ReadBranch:
		found.Branch, _ = workspace.Branch(ctx, errand.Directory) // outside a repository there is none
	case conversation.ReadChanges:
		found.Changes, found.File, err = r.readChanges(ctx, errand)
	case conversation.CopyFile:
		found.File, err = b.folder(errand.Directory).Copy(errand.Path, r.spoolPathFor(errand.For))
	case conversation.FindNearMisses:
		found.Directories = b.directories.nearMisses(errand.Name, errand.Depth)
	case conversation.ListSessions:
		found.Sessions, found.Adoption, err = r.listSessions(ctx, errand)
	case conversation.MakeWorktree:
		r.worktreeInUse.Lock()
		defer r.worktreeInUse.Unlock()
		found.Base, err = b.worktrees.Make(ctx, workspace.Worktree(errand.Worktree))
	case conversation.RemoveWorktree:
		r.worktreeInUse.Lock()
		defer r.worktreeInUse.Unlock()
		err = b.worktrees.Remove(ctx, workspace.Worktree(errand.Worktree))
	}
	return err
}

func (r errandRunner) spoolPathFor(input chat.InputKey) string {
	return spoolPath(r.bridge.options.Config.SpoolDir(), chat.PostKey{Conversation: r.record.ID, Topic: chat.Topic(input)})
}
