package conversation

import (
	"cmp"
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// deliverNext takes the next step of getting an input to the agent, if there is one.
func deliverNext(s *step) {
	if !s.process().takesInput() {
		return
	}
	known := offerNextInput(s)
	delivery := s.seen.Agent.Delivery
	if !known || delivery == nil || delivery.Obstacle != "" {
		return
	}
	wasAboutAnotherInput := s.plan.Look.Next != s.seen.Asked.Next
	if wasAboutAnotherInput || s.hasEffects() {
		return // the next report will say what is possible then
	}
	takeDeliveryStep(s, *delivery)
}

// verbsDespiteLimit overtake the messages that a usage limit holds back. Another model or agent may have another limit.
var verbsDespiteLimit = []chat.Verb{chat.VerbUsage, chat.VerbModel, chat.VerbAgent}

// nextInput returns the input that is next in line for the agent, or nil.
func nextInput(s *step) *Input {
	next := s.inputs().next()
	if next == nil || !next.isWaiting() || !s.limit().holdsMessages(s.now) {
		return next
	}
	overtakes := func(i Input) bool { return i.isWaiting() && slices.Contains(verbsDespiteLimit, i.verb()) }
	return cmp.Or(s.inputs().first(overtakes), next)
}

// offerNextInput names the next input in the plan's Look if it may go now, so that the next report says how it can.
// known is false until the facts for that are in.
func offerNextInput(s *step) (known bool) {
	next := nextInput(s)
	switch {
	case next == nil, isInAnothersSession(s):
		return true
	case next.Stage == Staging:
		s.plan.Look.Next = next.Key()
		return true
	case reasonToWait(s, next) != "":
		return true
	case next.verb() == chat.VerbCd:
		return offerCd(s, next)
	case !needsAgent(s, next), isModeCommand(*next), next.mayBeSkill(), next.Stage == Fetching:
		return true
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
	return known
}

// offerCd needs no check of the conversation's own directory, since /cd is the way out of a bad one.
func offerCd(s *step, cd *Input) (known bool) {
	found, known := checkCd(s, cd)
	if known && isCdForAgent(s, cd, found) {
		s.plan.Look.Next = cd.Key()
	}
	return known
}

// takeDeliveryStep moves the input to the stage of an effect, in the commit before that effect.
func takeDeliveryStep(s *step, delivery agent.Delivery) {
	input := s.inputs().find(delivery.Input)
	switch {
	case delivery.Step == agent.StepPrepare:
		s.do(agent.Prepare{})
	case input == nil: // it was settled in this step
	case delivery.Step == agent.StepStage:
		if input.Stage == Stored || input.Stage == Staging {
			stageInput(s, input, delivery.Wording)
		}
	case delivery.Step == agent.StepSubmit:
		if input.Stage == Staging || input.Stage == Submitting {
			submitInput(s, input)
		}
	}
}

func stageInput(s *step, input *Input, wording string) {
	s.record().Active = s.now
	s.record().Asker = input.Content.From.User
	s.process().use(s.now)
	if !input.isCommand() {
		s.record().KeepsAgent = true
	}
	if input.verb() == chat.VerbCd {
		s.record().OrderedDir = input.Content.Command.Args
		warnOfDirectory(s, input)
	}
	noteCarriedOut(s, input)
	input.stage(wording, s.now)
	s.do(agent.Stage{Input: input.forAgent()})
}

func submitInput(s *step, input *Input) {
	if s.seen.Agent.Turn == nil && !input.isCommand() {
		s.record().TurnTo = input.Content.To // the agent may send a file before its turn is reported
	}
	s.do(agent.Submit{Input: input.forAgent()})
	input.submit()
}
