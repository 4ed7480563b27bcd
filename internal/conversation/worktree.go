package conversation

import (
	"cmp"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
	"github.com/botmux/botmux/internal/support/paths"
)

// Worktree is a conversation's own checkout of a project. It is chosen with the
// directory, made when it is first needed, and removed on closing unless it holds work.
type Worktree struct {
	// Project is the top of the checkout that it is made from, and Path its own top.
	Project, Path string
	Branch        string
	// Base is the commit where Branch began. It is empty until the worktree has been made.
	Base string
}

func (w Worktree) isMade() bool { return w.Base != "" }

func (w Worktree) holds(dir string) bool { return w.Path != "" && paths.IsWithin(w.Path, dir) }

// prepareDirectory is checkOwnDirectory, after making the conversation's worktree if that is not there.
func prepareDirectory(s *step) (refusal *chat.Reply, known bool) {
	worktree := &s.record().Worktree
	if !worktree.holds(s.record().Workdir) {
		return checkOwnDirectory(s)
	}
	errand := MakeWorktree{Worktree: *worktree}
	if first := s.inputs().first(isOpenMessage); first != nil {
		errand.For = first.Key()
	}
	found, isDone := s.runErrand(errand)
	switch {
	case !isDone:
		return nil, false
	case found.Trouble != "":
		failure := notice.WorktreeFailed(worktree.Project, found.Cause)
		return &failure, true
	case worktree.Base != found.Base:
		worktree.Base = found.Base // it is committed before anything is done in there
		return nil, false
	}
	return checkOwnDirectory(s)
}

var reasonsToKeep = map[chat.Trouble]chat.Say{
	chat.TroubleUnsavedWork:  chat.SayKeptUnsaved,
	chat.TroubleUnmergedWork: chat.SayKeptUnmerged,
}

// releaseWorktree is for a closing conversation whose process has ended. The thread is told of a worktree that is kept.
func releaseWorktree(s *step) (isDone bool) {
	worktree := s.record().Worktree
	if worktree.Path == "" {
		return true
	}
	found, isDone := s.runErrand(RemoveWorktree{Worktree: worktree})
	if isDone && found.Trouble != "" {
		why := cmp.Or(reasonsToKeep[found.Trouble], chat.SayKeptUnchecked)
		s.tellHome(chat.Notice(why, chat.Text(worktree.Path), chat.Text(worktree.Branch)))
	}
	return isDone
}
