package conversation

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// requireDirectory reports whether a command may read the conversation's directory now. It refuses one that never may.
func requireDirectory(s *step, command *Input) (isReady bool) {
	refusal, known := prepareDirectory(s)
	if refusal != nil {
		s.reply(command, chat.Refused, *refusal)
	}
	return known && refusal == nil
}

// autoLink matches what Lark makes of a file's name that looks like a web address, such as README.md.
var autoLink = regexp.MustCompile(`\[([^\[\]]+)\]\(https?://[^()]*\)`)

// pathIn is the argument of a command as a path: without quotes, backticks, or an @ before it.
func pathIn(command *Input) string {
	return strings.TrimPrefix(strings.Trim(autoLink.ReplaceAllString(soleArgument(command), "$1"), "`"), "@")
}

// showChanges is /diff.
func showChanges(s *step, command *Input) {
	if !requireDirectory(s, command) {
		return
	}
	record := s.record()
	errand := ReadChanges{For: command.Key(), Directory: record.Workdir, Path: cmp.Or(pathIn(command), ".")}
	if record.Worktree.holds(record.Workdir) {
		errand.Worktree = record.Worktree
	}
	found, isDone := s.runErrand(errand)
	switch {
	case !isDone:
	case found.Trouble != "":
		s.reply(command, chat.Refused, notice.Trouble(found.Trouble, found.Cause, errand.Path, record.Workdir))
	default:
		s.reply(command, chat.Obeyed, notice.Changes(cmp.Or(pathIn(command), errand.Worktree.Branch, record.ChosenDir), found.Changes, found.File))
	}
}

// sendFile is /get.
func sendFile(s *step, command *Input) {
	if pathIn(command) == "" {
		s.refuse(command, chat.SayUsageGet)
		return
	}
	if !requireDirectory(s, command) {
		return
	}
	errand := CopyFile{For: command.Key(), Directory: s.record().Workdir, Path: pathIn(command)}
	found, isDone := s.runErrand(errand)
	switch {
	case !isDone:
	case found.Trouble != "":
		s.reply(command, chat.Refused, notice.Trouble(found.Trouble, found.Cause, errand.Path, errand.Directory))
	default:
		s.reply(command, chat.Obeyed, chat.Reply{File: found.File})
	}
}
