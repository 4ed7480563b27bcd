package notice

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// maxLastAnswer is how many characters of the last answer an adoption shows.
const maxLastAnswer = 4000

// Adoptable is one row of the card of /adopt.
func Adoptable(kind chat.AgentName, candidate agent.Candidate, state chat.State, now time.Time) chat.Adoptable {
	age := chat.Span(now.Sub(candidate.Began))
	about := chat.SayAdoptRow.With(chat.Text(candidate.Address), chat.Text(candidate.Title), chat.Text(candidate.Directory), state.InWords(), age)
	return chat.Adoptable{Pick: candidate.Pick, Agent: kind, Address: candidate.Address, About: about}
}

var hindrances = map[agent.Hindrance]chat.Say{agent.ApprovalsOutOfReach: chat.SayApprovalsOutOfReach}

// Hindered says why a candidate cannot be adopted. If its session may be resumed here, a button does that in a new conversation.
func Hindered(candidate agent.Candidate, mayResume bool) Menu {
	why := chat.Notice(hindrances[candidate.Hindrance], chat.Text(candidate.Address))
	if !mayResume {
		return Menu{Reply: why.Add(chat.SayResumeInPrivate)}
	}
	menu := Menu{Reply: why.Add(chat.SayQuitAndResume)}
	resume := chat.VerbResume.With(string(candidate.Session))
	menu.add(chat.Shortcut{Label: chat.SayResumeHere.With(), Command: chat.VerbNew.With(resume.String())})
	return menu
}

// Adopted opens an adopted agent's thread, with its last exchange if it has had one.
func Adopted(candidate agent.Candidate, last *agent.Turn) chat.Reply {
	return addLastExchange(chat.Notice(chat.SayAdopted, chat.Text(candidate.Address), chat.Text(candidate.Directory)), last)
}

func addLastExchange(reply chat.Reply, last *agent.Turn) chat.Reply {
	if last == nil {
		return reply
	}
	reply = addPrompts(reply.Add(chat.SayLastExchange), last.OtherPrompts)
	return reply.AddMarkdown(chat.Clip(last.Text, maxLastAnswer))
}
