package conversation

import (
	"cmp"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// requireDirectory gets the conversation's directory ready for a command that reads it, or else refuses the command.
func requireDirectory(s *step, command *Input) (isReady bool) {
	refusal, known := prepareDirectory(s)
	if refusal != nil {
		s.reply(command, chat.Refused, *refusal)
	}
	return known && refusal == nil
}

// showChanges is /diff.
func showChanges(s *step, command *Input) {
	isReady := requireDirectory(s, command)
	if !isReady {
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
		subject := cmp.Or(pathIn(command), errand.Worktree.Branch, record.ChosenDir)
		s.reply(command, chat.Obeyed, notice.Changes(subject, found.Changes, found.File))
	}
}

// sendFile is /get.
func sendFile(s *step, command *Input) {
	if pathIn(command) == "" {
		s.refuse(command, chat.SayUsageGet)
		return
	}
	isReady := requireDirectory(s, command)
	if !isReady {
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
