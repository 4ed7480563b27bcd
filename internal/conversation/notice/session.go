package notice

import (
	"cmp"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// maxTitleOnButton is how many characters of a session's title its button repeats.
const maxTitleOnButton = 20

// SessionRow is one row of the list of /resume.
func SessionRow(session agent.Session, place string, isDesks bool, now time.Time) chat.Shortcut {
	row := chat.SaySessionRow
	if isDesks {
		row = chat.SayDeskSessionRow
	}
	return chat.Shortcut{
		About:   row.With(chat.Text(chat.OneLine(session.Title, maxDescription)), chat.Text(place), chat.Age(now.Sub(session.Changed))),
		Label:   chat.SayResumeButton.With(chat.Text(chat.OneLine(session.Title, maxTitleOnButton))),
		Command: chat.VerbResume.With(string(session.ID)),
	}
}

// Sessions is that list, with what it leaves out.
func Sessions(rows []chat.Shortcut, leftOut int, hidesDesk bool) Menu {
	menu := newMenu(chat.SayResumeWhich.With())
	menu.Shortcuts = rows
	if len(rows) == 0 {
		menu.Reply = chat.Notice(chat.SayNoSessions)
	}
	if leftOut > 0 {
		menu.Reply = menu.Reply.Add(chat.SaySessionsOutside, chat.Number(leftOut))
	}
	if hidesDesk {
		menu.Reply = menu.Reply.Add(chat.SayDeskInPrivate)
	}
	return menu
}

// SessionInUse says that a session is still open elsewhere, with a button that repeats the command.
func SessionInUse(session agent.Session, command chat.Command) Menu {
	name := cmp.Or(chat.OneLine(session.Title, maxDescription), string(session.ID))
	menu := Menu{Reply: chat.Notice(chat.SaySessionInUse, chat.Text(name))}
	menu.add(chat.Shortcut{Label: chat.SayTryAgain.With(), Command: command})
	return menu
}

// Resumed confirms a session, with its last exchange if it has had one.
func Resumed(title, directory string, namesAgent bool, last *agent.Turn) chat.Reply {
	reply := chat.Notice(chat.SayResumed, chat.Text(title), chat.Text(directory))
	if namesAgent {
		reply = reply.Add(chat.SayWithAgent)
	}
	return addLastExchange(reply, last)
}

// Closed confirms /close, with a way back.
func Closed() Menu {
	menu := Menu{Reply: chat.Notice(chat.SayClosed)}
	menu.add(chat.Shortcut{Label: chat.SayReopenButton.With(), Command: chat.VerbReopen.With("")})
	return menu
}
