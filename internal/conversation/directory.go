package conversation

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/botmux/botmux/internal/chat"
)

// maxPathShown is how many characters of a refused path a notice repeats.
const maxPathShown = 200

// A step cannot look at the disk. So each function here whose name starts with "check" adds its
// question to the plan's Look, and returns known once an observation has brought the answer.

// followDirectory notes that the agent works in another directory. If the agent has left the
// roots by itself, as for a worktree, the conversation keeps the standing of where it came from.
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
	var notice chat.Reply
	switch {
	case s.seen.ChosenDir.Problem == DirectoryOutside:
		notice = chat.Notice(chat.SayDirForbidden, chat.Text(record.ChosenDir), allowedRoots(s))
	case s.seen.Workdir.Problem == DirectoryMissing && !s.process().exists(): // a running agent can do without it
		notice = chat.Notice(chat.SayDirGone, chat.Text(record.Workdir), allowedRoots(s))
	default:
		return nil, true
	}
	return &notice, true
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
	return chat.Notice(why, chat.Text(chat.Clip(path, maxPathShown)), allowedRoots(s))
}

func allowedRoots(s *step) chat.Arg {
	settings := s.seen.Settings
	roots := slices.Concat([]string{settings.Workdir}, settings.Roots)
	for _, project := range settings.Projects {
		roots = append(roots, project.Name)
	}
	return chat.Text(strings.Join(roots, ", "))
}

var quotedPath = regexp.MustCompile(`^(?s)["“'‘](.+?)["”'’](?:\s+(.*))?$`)

// soleArgument is the one argument of a command, which may hold spaces with or without quotes.
func soleArgument(command *Input) string {
	args := command.Content.Command.Args
	if first, rest, _ := cutPath(args); rest == "" {
		return first
	}
	return args
}

// cutPath splits off the first argument, which may be quoted.
// isPath says that it is written in a way that can only mean a path.
func cutPath(args string) (first, rest string, isPath bool) {
	if match := quotedPath.FindStringSubmatch(args); match != nil {
		return match[1], match[2], true
	}
	first, rest = chat.CutWord(args)
	start, _, _ := strings.Cut(first, "/")
	startsAsPath := first != "" && slices.Contains([]string{"", "~", ".", ".."}, start)
	return first, rest, startsAsPath || strings.HasSuffix(first, "/")
}
