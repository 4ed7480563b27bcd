// Package notice builds the replies and cards of a conversation, and reads the clicks on them. A reply
// names its sentences, and the front puts them into English or Chinese. It has no I/O.
package notice

import (
	"slices"
	"strings"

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
	open, folded := splitPassages(turn)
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
		return addProviderError(reply.Add(chat.SayThrottled), turn.Text)
	case chat.Failed:
		reply = reply.Add(chat.SayFailed, chat.Text(turn.Failure.Code), chat.Arg{Phrase: advice[turn.Failure.Remedy].With()})
		return addProviderError(reply, turn.Text)
	default:
	}
	isShownOpen := func(passage agent.Passage) bool { return !passage.Rejected }
	if slices.ContainsFunc(turn.Passages, isShownOpen) {
		return reply
	}
	return reply.Add(chat.SayNoAnswer)
}

// addProviderError adds an error in the provider's own words, if it has any.
func addProviderError(reply chat.Reply, words string) chat.Reply {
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
	return turn.Outcome == chat.RateLimited || (turn.Outcome == chat.Failed && turn.Failure.Remedy == agent.RemedyRetry)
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
