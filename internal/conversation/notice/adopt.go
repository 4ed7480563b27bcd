package notice

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// maxLastAnswer is how many characters of the last answer an adoption shows.
const maxLastAnswer = 4000

// AdoptList is the card of /adopt, before its rows. In a group it warns that everyone will read along.
func AdoptList(direct bool) chat.Reply {
	list := chat.Reply{
		Title:   chat.SayAdoptPick.With(),
		Tone:    chat.ToneAsk,
		Buttons: []chat.Button{button(chat.SayCancel, "", "cancel")},
	}
	if !direct {
		list = list.Add(chat.SayAdoptWarn)
	}
	return list
}

// AdoptRow is one row of that list.
func AdoptRow(candidate agent.Candidate, state chat.State, now time.Time, choice chat.Choice) chat.Block {
	address := chat.Text(candidate.Address)
	age := chat.Span(now.Sub(candidate.Began))
	return chat.Block{
		Phrase:  chat.SayAdoptRow.With(address, chat.Text(candidate.Title), chat.Text(candidate.Directory), state.InWords(), age),
		Buttons: []chat.Button{{Label: chat.SayAdoptButton.With(address), Choice: choice}},
	}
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
