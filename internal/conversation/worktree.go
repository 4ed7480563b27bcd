package conversation

import (
	"cmp"
	"path"
	"slices"
	"strings"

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

func projectNamed(s *step, name string) (Project, bool) {
	projects := s.seen.Settings.Projects
	if i := slices.IndexFunc(projects, func(p Project) bool { return strings.EqualFold(p.Name, name) }); i >= 0 {
		return projects[i], true
	}
	return Project{}, false
}

// worksInOneOf reports whether the conversation is in one of the named projects, or no project is named.
func worksInOneOf(s *step, names []string) bool {
	current := ProjectAround(s.seen.Settings.Projects, s.record().ChosenDir)
	hasItsDirectory := func(name string) bool { // two projects can have the same one
		named, exists := projectNamed(s, name)
		return exists && named.Dir == current.Dir
	}
	return len(names) == 0 || slices.ContainsFunc(names, hasItsDirectory)
}

// ProjectAround returns the innermost project that holds a directory. It is zero if none does.
func ProjectAround(projects []Project, dir string) Project {
	var innermost Project
	for _, project := range projects {
		if paths.IsWithin(project.Dir, dir) && len(project.Dir) > len(innermost.Dir) {
			innermost = project
		}
	}
	return innermost
}

// nameOf puts the project's name for its part of a directory. The zero project leaves that as it is.
func (p Project) nameOf(dir string) string { return p.Name + strings.TrimPrefix(dir, p.Dir) }

// place is where a conversation would work if it went to a directory.
type place struct {
	chosen, workdir string
	// name is what people call it.
	name string
	// worktree is the one that it would then have. isTaken says that it has made one of another project.
	worktree Worktree
	isTaken  bool
	// agent is the one that its project names, if any.
	agent chat.AgentName
	// warning is zero unless there is something to say of the place.
	warning chat.Phrase
}

// placeFor leads from a directory in a project with worktrees to the same one in the conversation's own copy.
func placeFor(s *step, found Directory) place {
	record, project := s.record(), ProjectAround(s.seen.Settings.Projects, found.Path)
	to := place{chosen: found.Path, workdir: found.Path, name: project.nameOf(found.Path), worktree: record.Worktree, agent: project.Agent}
	wantsWorktree := project.Worktree && !record.Adopted && !record.Worktree.holds(found.Path)
	switch {
	case wantsWorktree && found.Checkout == "":
		to.warning = chat.SayNoWorktreeHere.With(chat.Text(to.name))
	case wantsWorktree && record.Worktree.isMade() && record.Worktree.Project != found.Checkout:
		to.isTaken = true
	case wantsWorktree:
		if to.worktree.Project != found.Checkout {
			id := string(record.ID)
			to.worktree = Worktree{Project: found.Checkout, Path: path.Join(s.seen.Settings.WorktreeDir, id, project.Name), Branch: "botmux/" + id}
		}
		to.workdir = path.Join(to.worktree.Path, strings.TrimPrefix(found.Path, found.Checkout))
	case found.IsShared:
		shared := ProjectAround(s.seen.Settings.Projects, found.Checkout).nameOf(found.Checkout)
		to.warning = chat.SaySharedCheckout.With(chat.Text(shared))
	}
	return to
}

// needsNewWorktree reports whether the place does not exist yet.
func (p place) needsNewWorktree() bool { return p.worktree.holds(p.workdir) && !p.worktree.isMade() }

// describe returns a reply with what there is to say of the place, beside its name.
func (p place) describe(reply chat.Reply) chat.Reply {
	if p.worktree.holds(p.workdir) {
		reply = reply.Add(chat.SayOwnWorktree, chat.Text(p.worktree.Branch))
	}
	if p.warning.Say != "" {
		reply = reply.AddPhrase(p.warning)
	}
	return reply
}

func moveTo(s *step, to place) {
	record := s.record()
	record.ChosenDir = to.chosen
	record.Workdir = to.workdir
	record.Worktree = to.worktree
}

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
