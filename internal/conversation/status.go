package conversation

import (
	"cmp"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// maxTitle is how many characters a title has.
const maxTitle = 40

func titleOf(text string) string { return chat.OneLine(text, maxTitle) }

// noteTitle names a conversation that has no title after the first prompt which has words.
func noteTitle(s *step) {
	hasWords := func(i Input) bool {
		return i.isOpen() && i.Content.Kind == chat.InputPrompt && !chat.IsBlank(i.Content.Text)
	}
	if first := s.inputs().first(hasWords); first != nil && s.record().Title == "" {
		s.record().Title = titleOf(first.Content.Text)
	}
}

// rename is /rename.
func rename(s *step, command *Input) {
	title := titleOf(soleArgument(command))
	if title == "" {
		s.refuse(command, chat.SayUsageRename)
		return
	}
	s.record().Title = title
	s.reply(command, chat.Obeyed, chat.Notice(chat.SayRenamed, chat.Text(title)))
}

// showStatus is /status.
func showStatus(s *step, command *Input) {
	record, report := s.record(), s.seen.Agent
	s.plan.Look.Terminal = true // for the mode
	found, isDone := s.runErrand(ReadBranch{For: command.Key(), Directory: record.Workdir})
	if !isDone || !s.seen.Asked.Terminal {
		return
	}
	status := notice.Status{
		ID:        record.ID,
		Title:     record.Title,
		State:     s.state.Status(s.now, report.Activity),
		Queued:    s.inputs().countBeforeTurn(),
		Directory: record.Workdir,
		Branch:    found.Branch,
		Usage:     record.Usage,
		Mode:      record.Mode,
		Machine:   s.seen.Settings.Machine,
		CanAttach: !isTerminalUnknown(s),
	}
	if record.Worktree.holds(record.Workdir) {
		status.Branch = cmp.Or(found.Branch, record.Worktree.Branch)
	}
	if report.Turn != nil && report.Turn.Replied {
		status.Usage = report.Turn.Usage
	}
	status.Usage.Model = cmp.Or(status.Usage.Model, record.Model)
	reply := notice.AddTasks(status.Reply(), chat.SayTasks, report.Tasks)
	s.reply(command, chat.Obeyed, notice.AddTimers(reply, chat.SayTimersKeepAwake, ownTimers(s)))
}
