package notice

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// AddTimers returns the reply with a line for each timer below a heading, if there is any.
func AddTimers(reply chat.Reply, heading chat.Say, timers []agent.Timer) chat.Reply {
	return addList(reply, heading, timers, timerLine)
}

func timerLine(timer agent.Timer) chat.Phrase {
	prompt, due := shortLine(timer.Prompt), chat.Arg{Time: timer.Due}
	switch {
	case timer.Due.IsZero():
		return chat.SayTimerUndated.With(prompt)
	case timer.Repeats:
		return chat.SayTimerRepeats.With(prompt, due)
	default:
		return chat.SayTimerOnce.With(prompt, due)
	}
}
