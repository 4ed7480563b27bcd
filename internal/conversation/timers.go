package conversation

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// ownTimers are those that a managed agent stays awake for. An adopted one is never stopped, and keeps its own.
func ownTimers(s *step) []agent.Timer {
	if s.record().Adopted {
		return nil
	}
	return s.seen.Agent.Timers
}

// tellOfEndedTimers says what becomes of the timers of a process that has ended, unless they simply go on.
func tellOfEndedTimers(s *step) {
	var lost, returning []agent.Timer
	for _, timer := range ownTimers(s) {
		if timer.Returns {
			returning = append(returning, timer)
		} else {
			lost = append(lost, timer)
		}
	}

	next := nextInput(s)
	isChangingSession := next != nil && next.verb() == chat.VerbResume
	var reply chat.Reply
	switch {
	case s.process().Phase == Closed, isChangingSession:
		reply = notice.AddTimers(reply, chat.SayTimersLeft, ownTimers(s))
	case s.process().isComingUp():
		reply = notice.AddTimers(reply, chat.SayTimersLost, lost)
	default:
		reply = notice.AddTimers(reply, chat.SayTimersLost, lost)
		reply = notice.AddTimers(reply, chat.SayTimersPaused, returning)
	}
	if len(reply.Blocks) > 0 {
		s.tellHome(reply)
	}
}
