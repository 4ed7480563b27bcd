package conversation

import (
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// Errand is work on the machine that is too slow for an observation. The types of this file are all there are.
//
// The caller runs an errand in the background, once the plan that first names it is committed. It passes
// the Finding to each step for as long as the plans go on naming it. After a crash it is run again, which does no harm.
// For is the input that needs it, so that one input does not get the finding of another.
type Errand interface{ isErrand() }

type (
	// ReadCatalogue finds the Catalogue of the agent in a directory.
	ReadCatalogue struct {
		For       chat.InputKey
		Directory string
	}
	// ReadBranch finds the Branch that is checked out in a directory.
	ReadBranch struct {
		For       chat.InputKey
		Directory string
	}
	// ReadChanges finds the Changes at a path below a directory. A long patch comes as a File too.
	ReadChanges struct {
		For             chat.InputKey
		Directory, Path string
		// Worktree is set if the directory is in the conversation's own. Its commits then count as changes.
		Worktree Worktree
	}
	// CopyFile makes a File to send, of a path below a directory.
	CopyFile struct {
		For             chat.InputKey
		Directory, Path string
	}
	// FindNearMisses finds the Directories that someone may have meant by a name, down to a depth below the roots.
	FindNearMisses struct {
		For   chat.InputKey
		Name  string
		Depth int
	}
	// ListSessions finds the Sessions, of any agent, that a chat has had and that no conversation has now.
	ListSessions struct {
		For  chat.InputKey
		Chat chat.ChatID
		// WithDesk adds the sessions that a person has started at a terminal.
		WithDesk bool
		// Prefix is the start of a session's id. If it names exactly one, and that is not in use, its Adoption is found too.
		Prefix string
	}
	// MakeWorktree makes sure that a worktree is there, and finds its Base.
	MakeWorktree struct {
		For      chat.InputKey
		Worktree Worktree
	}
	// RemoveWorktree removes one, or finds the Trouble for which it is kept.
	RemoveWorktree struct{ Worktree Worktree }
)

func (ReadCatalogue) isErrand()  {}
func (ReadBranch) isErrand()     {}
func (ReadChanges) isErrand()    {}
func (CopyFile) isErrand()       {}
func (FindNearMisses) isErrand() {}
func (ListSessions) isErrand()   {}
func (MakeWorktree) isErrand()   {}
func (RemoveWorktree) isErrand() {}

// Finding is what came of an errand. Each kind of errand says which fields it sets.
type Finding struct {
	// Trouble is why it failed, and Cause the machine's own words for that.
	Trouble chat.Trouble
	Cause   string

	Catalogue   agent.Catalogue
	Branch      string
	Changes     chat.Changes
	File        chat.File
	Directories []string
	Sessions    []PastSession
	Adoption    agent.Adoption
	Base        string
}

// PastSession is a session that could be resumed.
type PastSession struct {
	Session agent.Session
	Agent   chat.AgentName
	// Directory is the result of checking the session's own.
	Directory Directory
	// IsDesks says that a person started it at the terminal.
	IsDesks bool
}

// runErrand names an errand in the plan, and returns its finding once there is one.
func (s *step) runErrand(errand Errand) (found Finding, isDone bool) {
	if !slices.Contains(s.plan.Errands, errand) {
		s.plan.Errands = append(s.plan.Errands, errand)
	}
	found, isDone = s.seen.Findings[errand]
	return found, isDone
}

// awaitsErrand reports whether this step has named an errand that is not done.
func (s *step) awaitsErrand() bool {
	return slices.ContainsFunc(s.plan.Errands, func(errand Errand) bool {
		_, isDone := s.seen.Findings[errand]
		return !isDone
	})
}
