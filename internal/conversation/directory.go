package conversation

import (
	"strings"
	"unicode"

	"github.com/botmux/botmux/internal/chat"
)

// maxPathShown is how many characters of a refused path a notice repeats.
const maxPathShown = 200

// A step cannot look at the disk. So each function here whose name starts with "check" adds its
// question to the plan's Look, and returns known once an observation has brought the answer.

// followDirectory notes that the agent works in another directory. If the agent has left the
// roots by itself, as for a worktree, ChosenDir stays as it is, and the conversation may go on.
func followDirectory(s *step) {
	record, directory := s.record(), s.seen.Agent.Process.Directory
	if directory == "" || directory == record.Workdir {
		return
	}
	record.Workdir = directory
	leftByItself := s.seen.NewWorkdir.Problem == DirectoryOutside && directory != record.OrderedDir
	if !leftByItself && !record.Worktree.holds(directory) {
		record.ChosenDir = directory
	}
}

// checkOwnDirectory returns the notice to give if the agent must not work in the
// conversation's directory. The configuration and the disk can both have changed
// since that was chosen.
func checkOwnDirectory(s *step) (refusal *chat.Reply, known bool) {
	record := s.record()
	if record.Adopted {
		return nil, true
	}
	s.plan.Look.ChosenDir = record.ChosenDir
	s.plan.Look.Workdir = record.Workdir
	if s.seen.Asked.ChosenDir != record.ChosenDir || s.seen.Asked.Workdir != record.Workdir {
		return nil, false
	}
	var why chat.Reply
	switch {
	case s.seen.ChosenDir.Problem == DirectoryOutside:
		why = directoryNotice(s, chat.SayDirForbidden, record.ChosenDir)
	case s.seen.Workdir.Problem == DirectoryMissing && !s.process().exists(): // a running agent can do without it
		why = directoryNotice(s, chat.SayDirGone, record.Workdir)
	default:
		return nil, true
	}
	return &why, true
}

// checkPath looks up a directory that a person named.
func checkPath(s *step, base, path string) (found Directory, known bool) {
	named := NamedPath{Base: base, Path: path}
	s.plan.Look.Path = named
	found = s.seen.Path
	canBeTyped := !strings.ContainsFunc(found.Path, unicode.IsControl) && found.Path == strings.TrimSpace(found.Path)
	if found.Problem == "" && !canBeTyped {
		found.Problem = DirectoryMissing
	}
	return found, s.seen.Asked.Path == named
}

func badPathNotice(s *step, path string, problem DirectoryProblem) chat.Reply {
	why := chat.SayNoDir
	if problem == DirectoryOutside {
		why = chat.SayOutside
	}
	return directoryNotice(s, why, chat.Clip(path, maxPathShown))
}

// directoryNotice says what is wrong with a directory, and names the roots and the projects that would do.
func directoryNotice(s *step, why chat.Say, dir string) chat.Reply {
	settings := s.seen.Settings
	roots := []chat.Arg{chat.Text(settings.Workdir)}
	for _, root := range settings.Roots {
		roots = append(roots, chat.Text(root))
	}
	reply := chat.Notice(why, chat.Text(dir), chat.Series(roots...))
	if len(settings.Projects) == 0 {
		return reply
	}
	var projects []chat.Arg
	for _, project := range settings.Projects {
		projects = append(projects, chat.Text(project.Name))
	}
	return reply.Add(chat.SayOrAProject, chat.Series(projects...))
}
