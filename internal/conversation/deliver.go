package conversation

import (
	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// deliverNext takes the next step of getting an input to the agent, or explains why it has to wait.
func deliverNext(s *step) {
	if !s.process().takesInput() {
		updateHold(s, "")
		return
	}
	reason, known := nominateNext(s)
	delivery := s.seen.Agent.Delivery
	if !known || delivery == nil {
		return
	}
	wasAboutAnotherInput := s.plan.Look.Next != s.seen.Asked.Next
	anEffectComesFirst := len(s.plan.Do) > 0
	if wasAboutAnotherInput || anEffectComesFirst {
		return // the next report will say what is possible then
	}
	switch {
	case delivery.Obstacle != "":
		reason = holdReasons[delivery.Obstacle]
	case delivery.Step != "":
		reason = ""
		takeDeliveryStep(s, *delivery)
	}
	updateHold(s, reason)
}

// nominateNext names the next input in the plan's Look if it may go now, or
// else returns why it may not. known is false until the facts for that are in.
func nominateNext(s *step) (reason HoldReason, known bool) {
	next := s.inputs().next()
	if next == nil {
		return "", true
	}
	if isInAnothersSession(s) {
		return HoldClash, true
	}
	if next.Stage == Staging {
		s.plan.Look.Next = next.Key()
		return "", true
	}
	if reason := reasonToWait(s, next); reason != "" {
		return reason, true
	}
	if next.verb() == chat.VerbCd {
		return "", nominateCd(s, next)
	}
	if !needsAgent(s, next) || next.Stage == Fetching {
		return "", true
	}

	refusal, known := checkOwnDirectory(s)
	switch {
	case refusal != nil:
		s.offerResend(next, chat.Refused, *refusal)
	case !next.needsExtras():
		s.plan.Look.Next = next.Key()
	case known:
		next.awaitExtras()
		update := &s.plan.Commit.Update
		update.Fetch = append(update.Fetch, next.Key())
	}
	return "", known
}

// nominateCd needs no check of the conversation's own directory, since /cd is the way out of a bad one.
func nominateCd(s *step, cd *Input) (known bool) {
	found, known := checkCd(s, cd)
	if known && found.Path == cd.Content.Command.Args {
		s.plan.Look.Next = cd.Key()
	}
	return known
}

func isInAnothersSession(s *step) bool {
	return s.seen.Agent.MovedTo != "" && s.seen.Destination.Holder != ""
}

func reasonToWait(s *step, next *Input) HoldReason {
	report := s.seen.Agent
	awaitsQuiet := next.isCommand() && !isQuiet(s)
	switch {
	case awaitsQuiet && report.Activity == agent.Asking:
		return HoldQuestion
	case awaitsQuiet:
		return HoldBusy
	case !next.isCommand() && s.limit().holdsMessages(s.now) && !s.limit().isOverruled():
		return HoldLimit
	}
	return ""
}

// takeDeliveryStep moves the input to the stage of an effect, in the commit before that effect.
func takeDeliveryStep(s *step, delivery agent.Delivery) {
	input := s.inputs().find(delivery.Input)
	if input == nil {
		return
	}
	switch delivery.Step {
	case agent.StepPrepare:
		s.do(agent.Prepare{})
	case agent.StepStage:
		if input.Stage == Stored || input.Stage == Staging {
			stage(s, input, delivery.Wording)
		}
	case agent.StepSubmit:
		if input.Stage == Staging || input.Stage == Submitting {
			s.do(agent.Submit{Input: input.forAgent()})
			input.submit()
		}
	}
}

func stage(s *step, input *Input, wording string) {
	s.record().Active = s.now
	s.process().use(s.now)
	if input.verb() == chat.VerbCd {
		s.record().OrderedDir = input.Content.Command.Args
	}
	input.stage(wording, s.now)
	s.do(agent.Stage{Input: input.forAgent()})
}
