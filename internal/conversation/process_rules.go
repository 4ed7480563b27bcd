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
	hasEnded := reported == agent.Exited || reported == agent.NoProcess && !isYetToLaunch

	switch {
	case process.Phase == Closing && hasEnded:
		isDone := releaseWorktree(s)
		if isDone {
			handleExit(s)
		}
	case process.exists() && hasEnded:
		handleExit(s)
	case process.Phase == Starting:
		launch(s)
	case process.takesInput():
		sleepIfUnused(s)
	case process.isStopping():
		stop(s)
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
			s.process().enter(Asleep, s.now) // only a message waits its turn
		}
		return
	}
	s.process().enter(Starting, s.now)
	s.record().Active = s.now
	launch(s)
}

// prepareLaunch returns the notice to give if the agent cannot be launched.
func prepareLaunch(s *step) (refusal *chat.Reply, known bool) {
	if name := s.record().Agent; !isInstalled(s, name) {
		return new(notInstalledNotice(s, name)), true
	}
	return prepareDirectory(s)
}

// launch launches the process until there is one, and gives up if that is not ready in time.
func launch(s *step) {
	process := s.process()
	if isAsking(s.seen.Agent) || len(s.state.Cards.Questions) > 0 || s.state.Cards.Screen.isInUse() {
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

func stop(s *step) {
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
	isNews := isExitNews(s)
	s.process().exit(s.record().Adopted, s.now)
	s.limit().cancelResume()
	s.do(agent.Release{})

	unanswered := s.inputs().all(Input.isWithAgent)
	// If a process ends before it takes the input that it was launched for, another launch would only do the same.
	failedToStart := ended.Phase == Starting || ended.Phase == Ready && s.inputs().has(isOpenInQueue)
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
	case ended.takesInput() && isNews:
		s.tellHome(chat.Notice(chat.SayDied))
	}
	tellOfEndedTimers(s)
}

// isExitNews reports whether a thread should hear of an exit that leaves no message unanswered.
// An idle agent that was shut down has lost no more than one that was put to sleep.
func isExitNews(s *step) bool {
	process, cards := s.seen.Agent.Process, s.state.Cards
	wasAsking := len(cards.Questions) > 0 || cards.Screen.isInUse()
	return !process.ShutDown || process.LeftWork || wasAsking || s.limit().willResume()
}

// followSession lets the driver follow the agent to another session, unless that is another conversation's.
func followSession(s *step) {
	session, use := s.seen.Agent.MovedTo, s.seen.Destination
	if session == "" || !s.process().exists() {
		s.state.clashTold = ""
		return
	}
	if use.Holder == "" {
		s.do(agent.Follow{Session: session, TheirsUntil: use.LeftAt})
		return
	}
	if s.state.clashTold != session {
		s.state.clashTold = session
		s.send(chat.Topic(session), chat.PostKind(chat.SayClash), s.record().Home, chat.Notice(chat.SayClash, chat.Text(use.Holder)))
	}
}
