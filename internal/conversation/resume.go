package conversation

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// maxSessionsListed is how many sessions /resume offers.
const maxSessionsListed = 8

// runResume is /resume. A group is never shown the desk's sessions, and nobody those of another chat.
func runResume(s *step, command *Input) {
	content := command.Content
	if s.record().Adopted {
		s.refuse(command, chat.SayResumeAdopted)
		return
	}
	prefix := content.Command.Args
	if prefix != "" && nextInput(s) != command {
		return
	}
	errand := ListSessions{For: command.Key(), Chat: content.To.Chat, WithDesk: content.From.Owner && content.To.Direct, Prefix: prefix}
	if prefix != "" && s.process().exists() {
		errand.For += "/awake" // once it is asleep they are listed anew, since that may have taken long
	}
	found, isDone := s.runErrand(errand)
	switch {
	case !isDone:
	case found.Trouble != "":
		s.refuse(command, chat.SayCouldNotRead, chat.Text("/resume"), chat.Text(chat.OneLine(found.Cause, maxPathShown)))
	case prefix == "":
		offerSessions(s, command, found.Sessions)
	case found.Adoption.Session == "":
		s.refuse(command, chat.SayNoSuchSession, chat.Text(chat.Clip(prefix, maxTargetShown)))
	case found.Sessions[0].Directory.Problem != "":
		s.reply(command, chat.Refused, badPathNotice(s, found.Sessions[0].Session.Directory, found.Sessions[0].Directory.Problem))
	case s.process().exists():
		sleepFor(s, command)
	case s.seen.Agent.Process.State == agent.NoProcess:
		switchSession(s, command, found.Sessions[0], found.Adoption)
	}
}

func offerSessions(s *step, command *Input, sessions []PastSession) {
	var rows []chat.Shortcut
	leftOut := 0
	for _, past := range sessions {
		switch {
		case past.Directory.Problem != "":
			leftOut++
		case len(rows) < maxSessionsListed:
			place := destinations(s, []string{past.Directory.Path})[0].Name
			rows = append(rows, notice.SessionRow(past.Session, place, past.IsDesks, s.now))
		}
	}
	hidesDesk := command.Content.From.Owner && !command.Content.To.Direct
	s.offerShortcuts(command, chat.Obeyed, notice.Sessions(rows, leftOut, hidesDesk))
}

// switchSession has the next launch go on with another session, in that session's directory, where its work is.
func switchSession(s *step, command *Input, past PastSession, adoption agent.Adoption) {
	record := s.record()
	record.Session = adoption.Session
	record.Checkpoint = adoption.Checkpoint
	record.Title = titleOf(past.Session.Title)
	record.Usage = agent.Usage{}
	record.Workdir = past.Directory.Path
	if !record.Worktree.holds(record.Workdir) {
		record.ChosenDir = record.Workdir
	}
	s.plan.NewCheckpoint = true
	s.reply(command, chat.Obeyed, notice.Resumed(record.Title, record.Workdir, adoption.LastTurn))
}
