package notice

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

var limitNames = map[agent.LimitKind]chat.Say{
	agent.LimitSession: chat.SayLimitSession,
	agent.LimitWeekly:  chat.SayLimitWeekly,
	agent.LimitSpend:   chat.SayLimitSpend,
	agent.LimitOther:   chat.SayLimitOther,
}

// LimitWords are the provider's words for the limit that a turn ran into, if botmux has none of its own for it.
func LimitWords(turn *agent.Turn) string {
	if turn.Limit.Kind != agent.LimitOther {
		return ""
	}
	return chat.Clip(turn.Text, maxError)
}

// LimitStill is the reply to a turn that ran into a limit which has been announced.
func LimitStill(turn *agent.Turn) chat.Reply {
	return addProviderError(chat.Notice(chat.SayLimitStill), LimitWords(turn))
}

// Limit announces a usage limit. resumes says that the agent will go on by itself.
func Limit(limit agent.Limit, words string, resumes bool, now time.Time) chat.Reply {
	reply := chat.Notice(chat.SayLimitHit, chat.Arg{Phrase: limitNames[limit.Kind].With()})
	reply = addProviderError(reply, words)
	switch {
	case limit.ResetsAt.IsZero():
		return reply.Add(chat.SayLimitUnknown)
	case !limit.ResetsAt.After(now):
		return reply.Add(chat.SayLimitWasReset, chat.Arg{Time: limit.ResetsAt})
	}
	reply = reply.Add(chat.SayLimitResets, chat.Arg{Time: limit.ResetsAt}, chat.Span(limit.ResetsAt.Sub(now)))
	if resumes {
		return reply.Add(chat.SayLimitArmed)
	}
	return reply.Add(chat.SayLimitUnarmed)
}
