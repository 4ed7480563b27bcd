package notice

import (
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// Status is what /status shows of a conversation.
type Status struct {
	ID                chat.ConversationID
	Title             string
	State             chat.State
	Queued            int
	Directory, Branch string
	Usage             agent.Usage
	Mode              chat.Mode
	Machine           string
	CanAttach         bool
}

// Reply has a line for each fact that applies.
func (s Status) Reply() chat.Reply {
	lines := []chat.Phrase{chat.SayStatusState.With(s.State.InWords())}
	if s.Queued > 0 {
		lines = append(lines, chat.SayStatusQueued.With(chat.Number(s.Queued)))
	}
	lines = append(lines, chat.SayStatusDirectory.With(chat.Text(s.Directory)))
	if s.Branch != "" {
		lines = append(lines, chat.SayStatusBranch.With(chat.Text(s.Branch)))
	}
	lines = append(lines,
		chat.SayStatusAgent.With(),
		chat.SayStatusModel.With(s.model()),
		chat.SayStatusMode.With(s.Mode.InWords()),
		s.context(),
		chat.SayStatusMachine.With(chat.Text(s.Machine)),
	)
	if s.CanAttach {
		lines = append(lines, chat.SayStatusAttach.With(chat.Text(s.ID)))
	}
	title := chat.SayUntitled.With()
	if s.Title != "" {
		title = chat.Verbatim(s.Title)
	}
	return chat.Reply{Title: title}.AddPhrase(chat.Lines(lines...))
}

func (s Status) model() chat.Arg {
	if s.Usage.Model == "" {
		return chat.Arg{Phrase: chat.SayDefaultModel.With()}
	}
	return chat.Text(s.Usage.Model)
}

func (s Status) context() chat.Phrase {
	if s.Usage.Tokens == 0 {
		return chat.SayNoContextYet.With()
	}
	return chat.SayStatusContext.With(chat.Text(message.NewPrinter(language.English).Sprint(s.Usage.Tokens)))
}
