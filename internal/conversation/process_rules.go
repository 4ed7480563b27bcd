package conversation

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// manageProcess brings the agent's process in line with the conversation's phase.
func manageProcess(s *step) {
	process, reported := s.process(), s.seen.Agent.Process.State
	process.startTimers(s.now)
	if reported == agent.Running {
		process.becomeReady(s.now)
		if !s.inputs().has(isOpenInQueue) {
			process.use(s.now)
		}
	}
	if s.seen.WakeRequested && process.Phase == FallingAsleep {
		process.restart(s.now)
	}
	isYetToLaunch := process.Phase == Starting && isInstalled(s, s.record().Agent)
	hasEnded := reported == agent.Exited || (reported == agent.NoProcess && !isYetToLaunch)

	switch {
	case process.Phase == Closing && hasEnded:
		isDone := releaseWorktree(s)
		if isDone {
			handleExit(s)
		}
	case process.exists() && hasEnded:
		handleExit(s)
	case process.Phase == Starting:
		launchProcess(s)
	case process.takesInput():
		sleepIfUnused(s)
	case process.isStopping():
		stopProcess(s)
	case s.plan.NewCheckpoint: // the driver that would launch is about to be replaced
	case reported != agent.NoProcess:
		s.do(agent.Release{}) // a crash came between the commit of an exit and its Release
	default:
		wakeIfNeeded(s)
	}
}

// wakeIfNeeded leads to a launch, if there is a use for a process and it may run.
func wakeIfNeeded(s *step) {
	next := nextInput(s)
	isForMessage := next != nil && needsAgent(s, next)
	if s.seen.WakeRequested || isForMessage {
		s.process().wake(s.now)
	}
	if s.process().Phase != Waking {
		return
	}
	refusal, known := prepareLaunch(s)
	if !known {
		return
	}
	if refusal != nil {
		s.process().enter(Asleep, s.now)
		if isForMessage {
			s.offerResend(next, chat.Refused, *refusal)
		} else {
			s.tellHome(*refusal)
		}
		return
	}

	s.plan.Look.Slot = true
	if isForMessage {
		s.plan.Look.NeededSince = next.Content.WrittenAt()
	}
	if !s.seen.Asked.Slot {
		return
	}
	if !s.seen.Slot.Granted {
		if !isForMessage && !s.seen.Slot.IsBeingFreed {
			s.process().enter(Asleep, s.now) // only a message waits in line for a slot
		}
		return
	}
	s.process().enter(Starting, s.now)
	s.record().Active = s.now
	launchProcess(s)
}

// prepareLaunch returns the notice to give if the agent cannot be launched.
func prepareLaunch(s *step) (refusal *chat.Reply, known bool) {
	if name := s.record().Agent; !isInstalled(s, name) {
		return new(notInstalledNotice(s, name)), true
	}
	return prepareDirectory(s)
}

// launchProcess launches the process until there is one, and gives up if that is not ready in time.
func launchProcess(s *step) {
	process := s.process()
	if isAsking(s.seen.Agent) || s.state.Cards.awaitAnswer() {
		process.extendStart(s.now)
		sleepIfUnused(s)
	}
	if !s.now.Before(process.startDeadline()) {
		s.plan.Look.Terminal = true
		if s.seen.Asked.Terminal {
			reportFailedStart(s)
			process.enter(FallingAsleep, s.now)
		}
		return
	}
	s.wakeAt(process.startDeadline())

	if s.seen.Agent.Process.State != agent.NoProcess {
		return
	}
	if process.mayAttempt(s.now) {
		process.attempt(s.now)
		record := s.record()
		record.Mode = record.ChosenMode
		s.do(agent.Launch{
			Directory: record.Workdir,
			Model:     record.Model,
			Mode:      record.ChosenMode,
			Rules:     s.state.grantedRules(),
			InGroup:   !record.Home.Direct,
		})
	}
	s.wakeAt(process.nextAttemptAt())
}

func reportFailedStart(s *step) {
	why := chat.Notice(chat.SayNoStart).AddCode(s.seen.Agent.Terminal.Text)
	if s.seen.Agent.Process.SessionInUse {
		why = chat.Notice(chat.SayOpenElsewhere)
	}
	messages := s.inputs().all(isOpenInQueue)
	for _, input := range messages {
		s.offerResend(input, chat.Lost, why)
	}
	if len(messages) == 0 {
		s.tellHome(why)
	}
}

func stopProcess(s *step) {
	process := s.process()
	if process.mayAttempt(s.now) {
		process.attempt(s.now)
		s.do(agent.Stop{Force: s.now.After(process.stopDeadline())})
	}
	s.wakeAt(process.nextAttemptAt())
}

// handleExit settles what an ended process leaves behind. All of its turns have been reported.
func handleExit(s *step) {
	ended := *s.process()
	isWorthTelling := isExitWorthTelling(s)
	s.process().exit(s.record().Adopted, s.now)
	s.limit().cancelResume()
	s.do(agent.Release{})

	unanswered := s.inputs().all(Input.isWithAgent)
	// If a process ends before it takes the input that it was launched for, another launch would only do the same.
	failedToStart := ended.Phase == Starting || (ended.Phase == Ready && s.inputs().has(isOpenInQueue))
	switch {
	case s.process().Phase == Closed:
		for _, input := range unanswered {
			s.reply(input, chat.Lost, chat.Notice(chat.SayLostForGood))
		}
		if ended.takesInput() {
			s.tellHome(chat.Notice(chat.SayExited))
		}
		endLimit(s)
		s.record().Closed = s.now
		s.plan.Commit.Update.Ending = chat.EndingClosed
	case failedToStart:
		reportFailedStart(s)
	case len(unanswered) > 0:
		for _, input := range unanswered {
			s.offerResend(input, chat.Lost, chat.Notice(chat.SayLost))
		}
	case ended.takesInput() && isWorthTelling:
		s.tellHome(chat.Notice(chat.SayDied))
	}
	tellOfEndedTimers(s)
}

// isExitWorthTelling reports whether a thread should hear of an exit that leaves no message unanswered.
// An idle agent that was shut down has lost no more than one that was put to sleep.
func isExitWorthTelling(s *step) bool {
	process := s.seen.Agent.Process
	hasLostSomething := process.LeftWork || s.state.Cards.awaitAnswer() || s.limit().willResume()
	return !process.ShutDown || hasLostSomething
}
