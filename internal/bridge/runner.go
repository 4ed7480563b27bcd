package bridge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/conversation/notice"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/panics"
	"github.com/botmux/botmux/internal/workspace"
)

const (
	patchFileName = "changes.patch"
	// maxSessionsRead is how many sessions of each agent are described for one list.
	maxSessionsRead = 30
)

// runner carries out the errands of one conversation, as that was when they were planned.
type runner struct {
	bridge *Bridge
	record conversation.Record
	// worktreeInUse keeps its errands on its worktree one after the other.
	worktreeInUse *sync.Mutex
}

func (r runner) run(ctx context.Context, errand conversation.Errand) (found conversation.Finding) {
	err := panics.AsError(func() error { return r.find(ctx, errand, &found) })
	found.Trouble = workspace.TroubleOf(err)
	if err != nil {
		found.Cause = err.Error()
	}
	if found.Trouble == chat.TroubleOther && ctx.Err() == nil {
		r.bridge.options.Log.Warn("an errand failed", zap.String("errand", fmt.Sprintf("%T", errand)), zap.Error(err))
	}
	return found
}

func (r runner) find(ctx context.Context, errand conversation.Errand, found *conversation.Finding) (err error) {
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

func (r runner) spoolPathFor(input chat.InputKey) string {
	return spoolPath(r.bridge.options.Config.SpoolDir(), chat.PostKey{Conversation: r.record.ID, Topic: chat.Topic(input)})
}

func (r runner) readChanges(ctx context.Context, errand conversation.ReadChanges) (chat.Changes, chat.File, error) {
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

func (r runner) listSessions(ctx context.Context, errand conversation.ListSessions) ([]conversation.PastSession, agent.Adoption, error) {
	b := r.bridge
	var failures error
	uses := map[agent.SessionID]*store.PastUse{}
	isWanted := func(id agent.SessionID) bool {
		if !strings.HasPrefix(string(id), errand.Prefix) {
			return false
		}
		holder, holderErr := b.store.ConversationInSession(string(id))
		use, useErr := b.store.PastUseOf(string(id))
		failures = errors.Join(failures, holderErr, useErr)
		uses[id] = use
		isChats := use != nil && !use.Adopted && use.Chat == errand.Chat
		return holder == nil && (isChats || errand.WithDesk && isDesks(use))
	}
	var sessions []conversation.PastSession
	for _, name := range b.agents.names() {
		for _, session := range b.agents[name].Sessions(ctx, isWanted, maxSessionsRead) {
			use := uses[session.ID]
			if use != nil && use.Title != "" {
				session.Title = use.Title
			}
			directory := b.directories.of(r.record).check("", session.Directory)
			sessions = append(sessions, conversation.PastSession{Session: session, Agent: name, Directory: directory, IsDesks: isDesks(use)})
		}
	}
	if failures != nil {
		return nil, agent.Adoption{}, failures
	}
	slices.SortStableFunc(sessions, func(x, y conversation.PastSession) int { return y.Session.Changed.Compare(x.Session.Changed) })
	if errand.Prefix == "" || len(sessions) != 1 || sessions[0].Session.InUse {
		return sessions, agent.Adoption{}, nil
	}
	adoption, err := b.agents[sessions[0].Agent].Resume(ctx, sessions[0].Session.ID)
	return sessions, adoption, err
}

func isDesks(use *store.PastUse) bool { return use == nil || use.Adopted }
