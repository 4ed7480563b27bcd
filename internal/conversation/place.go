package conversation

import (
	"path"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// place is where a conversation would work if it went to a directory.
type place struct {
	// chosen and workdir would be its Record.ChosenDir and Record.Workdir.
	chosen, workdir string
	// name is what people call it.
	name string
	// worktree is the one that the conversation would then have.
	worktree Worktree
	// needsSecondWorktree says that it cannot go there, since it has made a worktree of another project.
	needsSecondWorktree bool
	// agent is the one that its project names, if any.
	agent chat.AgentName
	// warning is zero unless there is something to say of the place.
	warning chat.Phrase
}

// placeFor works out where a directory leads. In a project with worktrees, that is the same directory in the conversation's own.
func placeFor(s *step, found Directory) place {
	record, project := s.record(), ProjectAround(s.seen.Settings.Projects, found.Path)
	to := place{
		chosen:   found.Path,
		workdir:  found.Path,
		name:     project.nameOf(found.Path),
		worktree: record.Worktree,
		agent:    project.Agent,
	}
	wantsWorktree := project.Worktree && !record.Adopted && !record.Worktree.holds(found.Path)
	switch {
	case wantsWorktree && found.Checkout == "":
		to.warning = chat.SayNoWorktreeHere.With(chat.Text(to.name))
	case wantsWorktree && record.Worktree.isMade() && record.Worktree.Project != found.Checkout:
		to.needsSecondWorktree = true
	case wantsWorktree:
		if to.worktree.Project != found.Checkout {
			id := string(record.ID)
			to.worktree = Worktree{
				Project: found.Checkout,
				Path:    path.Join(s.seen.Settings.WorktreeDir, id, project.Name),
				Branch:  "botmux/" + id,
			}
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

// shortNameOf is ShortName for a directory of this conversation. One in its worktree is called like the project's own.
func shortNameOf(s *step, dir string) string {
	worktree := s.record().Worktree
	if worktree.holds(dir) {
		dir = path.Join(worktree.Project, strings.TrimPrefix(dir, worktree.Path))
	}
	return ShortName(s.seen.Settings.Projects, dir)
}

// destinations names directories as people know them.
func destinations(s *step, dirs []string) []notice.Destination {
	var named []notice.Destination
	for _, dir := range dirs {
		destination := notice.Destination{Name: dir, Dir: dir}
		project, workdir := ProjectAround(s.seen.Settings.Projects, dir), s.seen.Settings.Workdir
		switch {
		case project.Name != "":
			destination.Name = project.nameOf(dir)
		case dir != workdir:
			destination.Name = strings.TrimPrefix(dir, workdir+"/")
		}
		if !slices.Contains(named, destination) {
			named = append(named, destination)
		}
	}
	return named
}
