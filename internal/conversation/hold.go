package conversation

import (
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// HoldReason is why a message does not move. It is empty for one that does.
type HoldReason string

// The reasons.
const (
	HoldSlot     HoldReason = "slot"     // as many agents run as may
	HoldTimers   HoldReason = "timers"   // the same, and some of them stay awake for their timers
	HoldWorktree HoldReason = "worktree" // the conversation's own is being made
	HoldErrand   HoldReason = "errand"   // something else is being read from the machine
	HoldStart    HoldReason = "start"    // the process is being started
	HoldClosing  HoldReason = "closing"  // the process of a closed conversation has yet to end
	HoldFetch    HoldReason = "fetch"    // the front is fetching a message's files
	HoldMoving   HoldReason = "moving"   // it, or an earlier message, is being given to the agent

	HoldLimit   HoldReason = "limit"   // a usage limit is in force
	HoldResume  HoldReason = "resume"  // it has reset, and the agent is about to resume by itself
	HoldBusy    HoldReason = "busy"    // it waits for the turn to end
	HoldTasks   HoldReason = "tasks"   // a command that would end subagents waits for them
	HoldCommand HoldReason = "command" // the agent is carrying out a command
	HoldClash   HoldReason = "clash"   // the agent is in another conversation's session

	HoldDraft       HoldReason = "draft"        // a person is writing to the agent at its terminal
	HoldSecondDraft HoldReason = "second_draft" // the same, and another draft has been set aside
	HoldQuestion    HoldReason = "question"     // the agent waits for the answer to a card
	HoldTerminal    HoldReason = "terminal"     // it waits for something that has no card
	HoldUnreachable HoldReason = "unreachable"  // it does not respond
	HoldUnreadable  HoldReason = "unreadable"   // its terminal cannot be understood
	HoldTooSmall    HoldReason = "too_small"    // the same, because of its size
	HoldSetting     HoldReason = "setting"      // one of its settings is in the way
	HoldNotShown    HoldReason = "not_shown"    // it has not shown that it has a submitted input
	HoldSettling    HoldReason = "settling"     // a /stop waits for it to react to the last key

	HoldUnknown HoldReason = "unknown" // none of the others
)

// holdOf finds why an open input does not move. It is empty only if the message is about to be carried out,
// or if a card already shows what it waits for. Whatever is not understood is HoldUnknown.
func holdOf(s *step, message *Input) HoldReason {
	switch {
	case isClickOnStop(s, message):
		return HoldSettling
	case !message.isMessage():
		return ""
	case s.process().isEnding():
		return HoldClosing
	case s.process().Phase == Unopened && s.awaitsErrand():
		return HoldErrand // not even a /stop is carried out before the conversation is open
	case message.verb() == chat.VerbStop:
		return HoldSettling
	case !message.isQueued() && s.awaitsErrand():
		return HoldErrand
	case !message.isQueued():
		return "" // it runs at once, or once the sender of a /stop before it has been told
	case !s.process().takesInput():
		return holdOfProcess(s)
	case isInAnothersSession(s):
		return HoldClash
	case message.canBeWithdrawn():
		return holdOfQueue(s)
	}
	return holdOfSubmitted(s, message)
}

// holdOfProcess is the reason while there is no process that takes input.
func holdOfProcess(s *step) HoldReason {
	worktree := s.record().Worktree
	lacksWorktree := s.process().Phase == Waking && worktree.holds(s.record().Workdir) && !worktree.isMade()
	waitsForSlot := s.process().Phase == Waking && s.seen.Asked.Slot && !s.seen.Slot.IsBeingFreed
	switch {
	case s.awaitsErrand() && lacksWorktree:
		return HoldWorktree
	case s.awaitsErrand() && !s.process().exists():
		return HoldErrand
	case waitsForSlot && s.seen.Slot.KeptByTimers > 0:
		return HoldTimers
	case waitsForSlot:
		return HoldSlot
	case hasQuestionToAnswer(s):
		return HoldQuestion
	}
	return HoldStart
}

// holdOfQueue is the reason why the next input does not go, and so that of all behind it.
func holdOfQueue(s *step) HoldReason {
	next, obstacle := nextInput(s), obstacleOf(s)
	wasToldOfTurn := next != nil && next.ToldHold == HoldBusy && s.seen.Agent.Turn != nil
	switch {
	case obstacle == HoldQuestion && wasToldOfTurn:
		return HoldBusy // it is still true, and a change of reason would cost two notices for each question
	case obstacle != "":
		return obstacle
	case next == nil && s.seen.Agent.Activity == agent.Asking:
		return holdOfAsking(s) // a command has opened a dialog
	case next == nil:
		return holdOfSubmitted(s, s.inputs().first(isRunningCommand))
	case next.Stage == Staging:
		return movingOr(s, HoldUnknown)
	}
	if reason := reasonToWait(s, next); reason != "" {
		return reason
	}
	if next.Stage == Fetching {
		return HoldFetch
	}
	if s.awaitsErrand() {
		return HoldErrand
	}
	return movingOr(s, HoldUnknown)
}

// movingOr is the reason while nothing is known to keep a message back. That is usual between
// two steps of its way, and is HoldMoving. If it lasts longer than a step can, it is ifStill.
func movingOr(s *step, ifStill HoldReason) HoldReason {
	if s.now.Before(s.state.movedAt.Add(stillAfter)) {
		return HoldMoving
	}
	return ifStill
}

// holdOfSubmitted is the reason for a message that the agent has, or may have.
func holdOfSubmitted(s *step, message *Input) HoldReason {
	report := s.seen.Agent
	isObstructed := obstacleOf(s) != "" && report.Delivery.Input == message.Key()
	hasShown := message.Stage == Accepted || message.Stage == Running
	switch {
	case isObstructed:
		return obstacleOf(s)
	case message.Stage == Accepted && isTurnAtWork(report) && s.seen.Settings.Progress == ProgressOff:
		return HoldBusy
	case hasShown && (isTurnAtWork(report) || report.Activity == agent.Asking):
		return "" // the progress card speaks for it, or the card of what the agent waits for
	case message.verb() == chat.VerbRewind && report.Activity == agent.Asking:
		return "" // its dialogs are its answer
	case message.isCommand() && report.Activity == agent.Working:
		return HoldCommand
	case message.Stage == Running:
		return HoldUnknown
	}
	return movingOr(s, HoldNotShown)
}

var obstacleReasons = map[agent.Obstacle]HoldReason{
	agent.ObstacleBusy:        HoldBusy,
	agent.ObstacleDraft:       HoldDraft,
	agent.ObstacleSecondDraft: HoldSecondDraft,
	agent.ObstacleUnreachable: HoldUnreachable,
	agent.ObstacleUnreadable:  HoldUnreadable,
	agent.ObstacleTooSmall:    HoldTooSmall,
	agent.ObstacleSetting:     HoldSetting,
}

// obstacleOf is the reason that the agent itself gives for taking no input, if it gives one.
func obstacleOf(s *step) HoldReason {
	delivery := s.seen.Agent.Delivery
	switch {
	case delivery == nil || delivery.Obstacle == "":
		return ""
	case delivery.Obstacle == agent.ObstacleQuestion:
		return holdOfAsking(s)
	}
	if reason, isKnown := obstacleReasons[delivery.Obstacle]; isKnown {
		return reason
	}
	return HoldUnknown
}

// holdOfAsking speaks of a question only if the thread has one to answer.
func holdOfAsking(s *step) HoldReason {
	if hasQuestionToAnswer(s) {
		return HoldQuestion
	}
	return HoldTerminal
}

// verbsThatMayStopAgent can end a managed agent's process, and its subagents with it.
var verbsThatMayStopAgent = []chat.Verb{chat.VerbModel, chat.VerbResume, chat.VerbCd, chat.VerbAgent}

// reasonToWait is why the conversation itself keeps the next input back, if it does.
func reasonToWait(s *step, next *Input) HoldReason {
	awaitsQuiet := (next.isCommand() || next.Content.Skill != "") && !isQuiet(s)
	mayStopAgent := !s.record().Adopted && slices.Contains(verbsThatMayStopAgent, next.verb())
	disturbsSubagents := mayStopAgent || isModeCommand(*next)
	awaitsSubagents := disturbsSubagents && hasSubagents(s)
	awaitsLimit := !next.isCommand() && s.limit().holdsMessages(s.now) && !s.limit().isOverruled()
	switch {
	// A reason that was told stays while it is true. Otherwise each of the work's questions would bring two notices.
	case next.ToldHold == HoldTasks && awaitsSubagents:
		return HoldTasks
	case next.ToldHold == HoldBusy && awaitsQuiet && s.seen.Agent.Turn != nil:
		return HoldBusy
	case awaitsQuiet && s.seen.Agent.Activity == agent.Asking:
		return holdOfAsking(s)
	case awaitsQuiet && s.seen.Agent.Activity.AtRest():
		return HoldNotShown
	case awaitsQuiet:
		return HoldBusy
	case awaitsSubagents:
		return HoldTasks
	case awaitsLimit && s.now.Before(s.limit().resetsAt()):
		return HoldLimit
	case awaitsLimit:
		return HoldResume
	}
	return ""
}

func isClickOnStop(s *step, input *Input) bool {
	card := s.state.Cards.Progress.Card
	return card != nil && s.inputs().clickOn(card) == input
}
