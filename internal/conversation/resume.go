package conversation

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// maxSessionsListed is how many sessions /resume offers.
const maxSessionsListed = 8

// runResume is /resume. It lists only this chat's sessions, and for an owner in a direct chat also those begun at the desk.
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
	errand := sessionsFor(command, prefix)
	if prefix != "" && s.process().exists() {
		// Stopping the agent may take long. This makes it another errand than the one after that, so the sessions are listed anew.
		errand.For += "/awake"
	}
	found, isDone := s.runErrand(errand)
	if !isDone {
		return
	}
	refusal := whyNotResume(s, command, prefix, found)
	switch {
	case refusal != nil:
		s.offerShortcuts(command, chat.Refused, *refusal)
	case prefix == "":
		offerSessions(s, command, found.Sessions)
	case s.process().exists():
		stopAgentFor(s, command)
	case isReleased(s):
		if name := found.Sessions[0].Agent; name != s.record().Agent {
			switchAgent(s, name)
		}
		s.plan.NewCheckpoint = true
		switchSession(s, command, found.Sessions[0], found.Adoption)
	}
}

// openResumed is "/new /resume ID". It opens a conversation only if that can have the session.
func openResumed(s *step, opener *Input, prefix string) {
	found, isDone := s.runErrand(sessionsFor(opener, prefix))
	if !isDone {
		return
	}
	if refusal := whyNotResume(s, opener, prefix, found); refusal != nil {
		s.offerShortcuts(opener, chat.Refused, *refusal)
		declineToOpen(s)
		return
	}
	past := found.Sessions[0]
	openIn(s, opener, place{chosen: past.Directory.Path, workdir: past.Directory.Path}, past.Agent)
	switchSession(s, opener, past, found.Adoption)
}

func mayResumeFromDesk(command *Input) bool {
	return command.Content.From.Owner && command.Content.To.Direct
}

func sessionsFor(command *Input, prefix string) ListSessions {
	return ListSessions{For: command.Key(), Chat: command.Content.To.Chat, WithDesk: mayResumeFromDesk(command), Prefix: prefix}
}

// whyNotResume returns nil if the sessions could be listed, and the one that a prefix names can be resumed.
func whyNotResume(s *step, command *Input, prefix string, found Finding) *notice.Menu {
	switch {
	case found.Trouble != "":
		cause := chat.OneLine(found.Cause, maxPathShown)
		return &notice.Menu{Reply: chat.Notice(chat.SayCouldNotRead, chat.Text("/resume"), chat.Text(cause))}
	case prefix == "":
		return nil
	case len(found.Sessions) != 1:
		return &notice.Menu{Reply: chat.Notice(chat.SayNoSuchSession, chat.Text(chat.Clip(prefix, maxTargetShown)))}
	}
	past := found.Sessions[0]
	switch {
	case past.Directory.Problem != "":
		return &notice.Menu{Reply: badPathNotice(s, past.Session.Directory, past.Directory.Problem)}
	case past.Session.InUse:
		menu := notice.SessionInUse(past.Session, command.Content.Command)
		menu.Reply = menu.Reply.About(past.Agent)
		return &menu
	}
	return nil
}

func offerSessions(s *step, command *Input, sessions []PastSession) {
	var rows []chat.Shortcut
	leftOut := 0
	for _, past := range sessions {
		switch {
		case past.Session.InUse: // it cannot be resumed yet
		case past.Directory.Problem != "":
			leftOut++
		case len(rows) < maxSessionsListed:
			place := destinations(s, []string{past.Directory.Path})[0].Name
			row := notice.SessionRow(past.Session, place, past.IsDesks, s.now)
			row.About = past.Agent.LabelRow(row.About, anyInstalledAgent(s))
			rows = append(rows, row)
		}
	}
	hidesDesk := command.Content.From.Owner && !command.Content.To.Direct
	menu := notice.Sessions(rows, leftOut, hidesDesk)
	menu.Reply = menu.Reply.About(anyInstalledAgent(s))
	s.offerShortcuts(command, chat.Obeyed, menu)
}

// switchSession has the next launch go on with another session, in that session's directory, where its work is.
func switchSession(s *step, command *Input, past PastSession, adoption agent.Adoption) {
	record := s.record()
	record.KeepsAgent = true
	record.Session = adoption.Session
	record.Checkpoint = adoption.Checkpoint
	record.Title = titleOf(past.Session.Title)
	record.Usage = agent.Usage{}
	record.Workdir = past.Directory.Path
	if !record.Worktree.holds(record.Workdir) {
		record.ChosenDir = record.Workdir
	}
	namesAgent := len(s.seen.Settings.Agents) > 1
	s.reply(command, chat.Obeyed, notice.Resumed(record.Title, record.Workdir, namesAgent, adoption.LastTurn))
}
