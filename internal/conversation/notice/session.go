package notice

import (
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

// Resumed confirms a session, with its last exchange if it has had one.
func Resumed(title, directory string, last *agent.Turn) chat.Reply {
	return addLastExchange(chat.Notice(chat.SayResumed, chat.Text(title), chat.Text(directory)), last)
}

// Closed confirms /close, with a way back.
func Closed() Menu {
	menu := Menu{Reply: chat.Notice(chat.SayClosed)}
	menu.add(chat.Shortcut{Label: chat.SayReopenButton.With(), Command: chat.VerbReopen.With("")})
	return menu
}
