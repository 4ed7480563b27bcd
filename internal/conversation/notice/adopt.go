package notice

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// maxLastAnswer is how many characters of the last answer an adoption shows.
const maxLastAnswer = 4000

// Adoptable is one row of the card of /adopt.
func Adoptable(candidate agent.Candidate, state chat.State, now time.Time) chat.Adoptable {
	age := chat.Span(now.Sub(candidate.Began))
	about := chat.SayAdoptRow.With(chat.Text(candidate.Address), chat.Text(candidate.Title), chat.Text(candidate.Directory), state.InWords(), age)
	return chat.Adoptable{Pick: candidate.Pick, Address: candidate.Address, About: about}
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
