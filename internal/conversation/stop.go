package conversation

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// stuckAfter is how long a message may be staged before /stop withdraws it. Most are submitted at once.
const stuckAfter = 3 * time.Second

// runStop is /stop. It lets a message that was just given get going first, since that is the one to stop.
func runStop(s *step, command *Input) {
	waitUntil := command.Content.WrittenAt().Add(stuckAfter)
	if isAboutToGo(s, command) && s.now.Before(waitUntil) {
		s.wakeAt(waitUntil)
		return
	}
	isStagedBefore := func(i Input) bool { return i.Stage == Staging && !i.Content.Created.After(command.Content.Created) }
	if staged := s.inputs().first(isStagedBefore); staged != nil {
		stuckAt := staged.GivenAt.Add(stuckAfter)
		switch {
		case !s.now.Before(stuckAt):
			staged.forgetWording()
			s.offerResend(staged, chat.Withdrawn, chat.Notice(chat.SayStopWithdrew))
			return // the next report shows the agent without it
		case s.seen.Agent.Activity.AtRest():
			s.wakeAt(stuckAt)
			return
		}
	}
	if !mayInterruptNow(s) {
		return
	}

	reply := describeStop(s)
	turn := s.seen.Agent.Turn
	runsNext := func(i Input) bool { return turn != nil && isQueuedInAgent(i) && !slices.Contains(turn.Inputs, i.Key()) }
	if queued := s.inputs().all(runsNext); len(queued) > 0 {
		reply = reply.Add(chat.SayRunsNext, chat.Number(len(queued)))
		s.record().StoppedTurn = turn.ID
	}
	if waiting := s.inputs().all(Input.canBeRecalled); len(waiting) > 0 {
		reply = reply.Add(chat.SayStillWaiting, chat.Number(len(waiting)))
	}
	s.reply(command, chat.Obeyed, reply)
	stopWork(s)
}

// isAboutToGo reports whether a prompt that was written before a /stop is next, and nothing is known to keep it back.
func isAboutToGo(s *step, stop *Input) bool {
	next := nextInput(s)
	isWaitingPrompt := next != nil && next.isWaiting() && !next.isCommand()
	if !isWaitingPrompt || next.Content.Created.After(stop.Content.Created) {
		return false
	}
	isAgentFree := s.process().takesInput() && s.seen.Agent.Activity.AtRest() && obstacleOf(s) == "" && !isInAnothersSession(s)
	return isAgentFree && reasonToWait(s, next) == ""
}

// mayInterruptNow is false while the agent has yet to react to an earlier effect, of this step too.
func mayInterruptNow(s *step) bool { return !s.seen.Agent.Settling && !s.hasEffects() }

// hasWorkToInterrupt reports whether the agent itself is busy or waits, apart from its tasks.
func hasWorkToInterrupt(s *step) bool {
	report := s.seen.Agent
	isItsOwn := func(q agent.Question) bool { return q.Asker == "" }
	onlySubagentsAsk := len(report.Questions) > 0 && !slices.ContainsFunc(report.Questions, isItsOwn)
	if onlySubagentsAsk && report.Turn == nil && len(report.Tasks) > 0 {
		return false
	}
	isBusy := report.Activity == agent.Working || report.Activity == agent.Asking
	isInTheWay := slices.ContainsFunc([]HoldReason{HoldQuestion, HoldTerminal, HoldUnreadable}, s.state.waits.has)
	return isBusy || isInTheWay || s.limit().willResume()
}

// describeStop says what stopWork does.
func describeStop(s *step) chat.Reply {
	tasks := s.seen.Agent.Tasks
	switch {
	case hasWorkToInterrupt(s):
		return notice.AddTasks(chat.Notice(chat.SayStopping), chat.SayTasksGoOn, tasks)
	case len(tasks) > 0:
		return notice.AddTasks(chat.Reply{}, chat.SayStoppingTasks, tasks)
	}
	return chat.Notice(chat.SayNothingRuns)
}

// stopWork interrupts the agent, or else ends its tasks. It is planned with
// the commit that settles its cause, so that a crash cannot repeat it.
func stopWork(s *step) {
	switch {
	case hasWorkToInterrupt(s):
		s.do(agent.Interrupt{})
	case len(s.seen.Agent.Tasks) > 0:
		s.do(agent.StopTasks{})
	}
	s.state.stoppedAt = s.now
	s.limit().cancelResume()
}
