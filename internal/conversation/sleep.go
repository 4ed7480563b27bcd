package conversation

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

const (
	// shortestRest is how long an agent has to be idle before its slot may go to another. It may be about to go on.
	shortestRest = 5 * time.Second
	// questionPatience is how long an unanswered question keeps a slot that another conversation needs.
	questionPatience = 2 * time.Hour
	// watcherGrace is how long after finding a person at the terminal the slot is not offered again.
	watcherGrace = 30 * time.Second
)

// sleepIfUnused stops a managed agent that nobody has needed for a while, or whose slot
// another conversation needs more. The next message resumes it.
func sleepIfUnused(s *step) {
	if s.record().Adopted {
		return
	}
	s.plan.Spare.HasTimers = len(ownTimers(s)) > 0
	spare := findSpare(s)
	if spare.Since.IsZero() {
		return
	}
	offerAt := spare.Since.Add(shortestRest)
	if spare.HasQuestion {
		offerAt = spare.Since.Add(questionPatience)
	}
	offerAt = later(offerAt, s.state.watchedAt.Add(watcherGrace))
	s.wakeAtIfAhead(offerAt)
	isOffered := !s.now.Before(offerAt)
	if isOffered {
		s.plan.Spare = spare
	}
	mustYield := isOffered && s.seen.SlotWanted

	hasTimedOut := false
	if timeout := s.seen.Settings.IdleTimeout; timeout > 0 && !spare.HasQuestion {
		timeoutAt := later(spare.Since, s.state.watchedAt).Add(timeout)
		s.wakeAtIfAhead(timeoutAt)
		hasTimedOut = !s.now.Before(timeoutAt)
	}
	if !mustYield && !hasTimedOut {
		return
	}

	s.plan.Look.Watchers = true
	switch {
	case !s.seen.Asked.Watchers: // the next report says whether anyone is at the terminal
	case !s.seen.Agent.Unwatched:
		s.state.watchedAt = s.now
	case spare.HasQuestion:
		sleepDespiteQuestion(s, s.now.Sub(spare.Since))
	default:
		s.process().enter(FallingAsleep, s.now)
	}
}

// findSpare finds since when the agent has been doing nothing. That is zero if it is at work, or is about to be.
// Timers keep an idle agent awake, but not one that waits for an answer, since none runs meanwhile.
func findSpare(s *step) Spare {
	report := s.seen.Agent
	if hasTasksAtWork(report) || s.limit().holdsMessages(s.now) || s.inputs().has(isOpenClick) {
		return Spare{}
	}
	asked := s.state.Cards.Screen.Shown
	for _, question := range s.state.Cards.Questions {
		asked = later(asked, question.Asked)
	}
	isIdle := report.Activity == agent.Idle && report.Turn == nil && !s.inputs().has(Input.isOpen)
	switch {
	case isAsking(report) && !asked.IsZero():
		return Spare{Since: asked, HasQuestion: true}
	case isIdle && len(ownTimers(s)) == 0:
		return Spare{Since: later(s.record().Active, report.QuietSince)}
	}
	return Spare{}
}

// hasTasksAtWork reports whether any task is other than a subagent that waits for an answer.
func hasTasksAtWork(report agent.Report) bool {
	return slices.ContainsFunc(report.Tasks, func(task agent.Task) bool {
		isItsQuestion := func(q agent.Question) bool { return q.Asker == task.Name }
		return task.Kind != agent.Subagent || !slices.ContainsFunc(report.Questions, isItsQuestion)
	})
}

// sleepDespiteQuestion frees the slot of an agent whose question nobody has answered, and tells those who waited.
func sleepDespiteQuestion(s *step, after time.Duration) {
	why := chat.Notice(chat.SayQuestionLeft, chat.Span(after))
	messages := s.inputs().all(isOpenInQueue)
	if len(messages) == 0 {
		s.tell(currentTarget(s), why)
	}
	for _, message := range messages {
		s.offerResend(message, chat.Lost, why)
	}
	s.process().enter(FallingAsleep, s.now)
}

// stopAgentFor puts the agent to sleep for a command that needs it to be, once no work would be lost.
// The command waits for subagents, which end by themselves. A shell may never end, so with one it is refused.
func stopAgentFor(s *step, command *Input) {
	if s.process().isStopping() || reasonToWait(s, command) != "" {
		return
	}
	if tasks := s.seen.Agent.Tasks; len(tasks) > 0 {
		s.reply(command, chat.Refused, notice.AddTasks(chat.Reply{}, chat.SayStopTasksFirst, tasks))
		return
	}
	s.process().enter(FallingAsleep, s.now)
}
