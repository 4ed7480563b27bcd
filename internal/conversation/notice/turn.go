// Package notice words what a conversation says about turns, limits and
// questions, as replies that have no language yet. It has no I/O.
package notice

import (
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// How many characters of other people's words a notice repeats.
const (
	maxPrompt  = 1000
	maxError   = 600
	maxReason  = 500
	maxPrinted = 1000
	maxReport  = 4000
	maxStep    = 200
)

var originTitles = map[agent.Origin]chat.Say{
	agent.ByPerson: chat.SayAtTerminal,
	agent.ByTask:   chat.SayAfterTask,
	agent.ByItself: chat.SayByItself,
}

var advice = map[agent.Remedy]chat.Say{
	agent.RemedyUnknown: chat.SayAdviceOther,
	agent.RemedyRetry:   chat.SayAdviceRetry,
	agent.RemedySignIn:  chat.SayAdviceSignIn,
}

// Turn is the reply to a turn that has ended in anything but a usage limit.
func Turn(turn *agent.Turn) chat.Reply {
	var reply chat.Reply
	if len(turn.Inputs) == 0 {
		reply.Title = originTitles[turn.Origin].With()
	} else if len(turn.OtherPrompts) > 0 {
		reply = reply.Add(chat.SayAtTerminal)
	}
	open, folded := sortPassages(turn)
	reply = addPrompts(reply, turn.OtherPrompts).AddMarkdown(open)
	return addFoldedText(addOutcome(reply, turn), folded)
}

func addOutcome(reply chat.Reply, turn *agent.Turn) chat.Reply {
	switch turn.Outcome {
	case chat.Answered:
		return reply.AddMarkdown(turn.Text)
	case chat.Interrupted:
		return reply.Add(chat.SayInterrupted)
	case chat.RateLimited:
		return addWords(reply.Add(chat.SayThrottled), turn.Text)
	case chat.Failed:
		reply = reply.Add(chat.SayFailed, chat.Text(turn.Failure.Code), chat.Arg{Phrase: advice[turn.Failure.Remedy].With()})
		return addWords(reply, turn.Text)
	default:
	}
	isShownOpen := func(passage agent.Passage) bool { return !passage.Rejected }
	if slices.ContainsFunc(turn.Passages, isShownOpen) {
		return reply
	}
	return reply.Add(chat.SayNoAnswer)
}

// addWords adds an error in the provider's own words, if it has any.
func addWords(reply chat.Reply, words string) chat.Reply {
	if words == "" {
		return reply
	}
	return reply.Add(chat.SayVerbatim, chat.Text(chat.Clip(words, maxError)))
}

func addPrompts(reply chat.Reply, prompts []string) chat.Reply {
	for _, prompt := range prompts {
		reply = reply.Add(chat.SayVerbatim, chat.Text("❯ "+chat.Clip(strings.TrimSpace(prompt), maxPrompt)))
	}
	return reply
}

// MayContinue reports whether asking the agent to go on may help after this turn.
func MayContinue(turn *agent.Turn) bool {
	return turn.Outcome == chat.RateLimited || turn.Outcome == chat.Failed && turn.Failure.Remedy == agent.RemedyRetry
}

// IsNews reports whether a turn is worth a message. One that nobody in the chat
// waits for is not, if it was taken back at once or had nothing to say.
func IsNews(turn *agent.Turn) bool {
	saidNothing := turn.Outcome == chat.NoAnswer || turn.Outcome == chat.Interrupted
	personSawWork := turn.Replied && turn.Origin == agent.ByPerson
	return len(turn.Inputs) > 0 || len(turn.Passages) > 0 || !saidNothing || personSawWork
}

// Refused tells a sender that the agent turned their message down.
func Refused(reason string) chat.Reply {
	return chat.Notice(chat.SayAgentRefused, chat.Text(chat.Clip(reason, maxReason)))
}

// Blocked tells a sender that one of the agent's hooks refused their message.
func Blocked(reason string) chat.Reply {
	return chat.Notice(chat.SayBlocked, chat.Text(chat.Clip(reason, maxReason)))
}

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
	return addWords(chat.Notice(chat.SayLimitStill), LimitWords(turn))
}

// Limit announces a usage limit. resumes says that the agent will go on by itself.
func Limit(limit agent.Limit, words string, resumes bool, now time.Time) chat.Reply {
	reply := chat.Notice(chat.SayLimitHit, chat.Arg{Phrase: limitNames[limit.Kind].With()})
	reply = addWords(reply, words)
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
