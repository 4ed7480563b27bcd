package conversation

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
)

// Step decides what to do about one observation. It leaves the given state unchanged.
// The rules run in this order, and each sees what the earlier ones have changed.
func Step(now time.Time, before State, seen Observation) (State, Plan) {
	s := newStep(now, before, seen)
	if s.process().Phase == Unopened {
		stepUnopened(s)
		return s.finish(before)
	}

	takeReport(s)
	receiveInputs(s)
	refuseUnfitMessages(s)
	noteTitle(s)
	runCommands(s)
	recogniseSkill(s)
	followLimit(s)
	manageProcess(s)
	followSession(s)
	giveUpOnUnconfirmed(s)
	handleQuestions(s)
	showProgress(s)
	handleContinueCard(s)
	deliverNext(s)
	returnInputsAfterClose(s)
	explainWaits(s)
	dropLateClicks(s)
	return s.finish(before)
}

// step is one call of Step: the state as the rules change it, and the plan that they add to.
type step struct {
	now   time.Time
	seen  Observation
	state State
	plan  Plan
	// cardsMade counts the cards of this step, for their ids.
	cardsMade int
}

func newStep(now time.Time, state State, seen Observation) *step {
	state.Inputs = slices.Clone(state.Inputs)
	state.Cards.Questions = slices.Clone(state.Cards.Questions)
	state.Grants = slices.Clip(state.Grants)
	return &step{now: now, seen: seen, state: state}
}

func (s *step) record() *Record   { return &s.state.Record }
func (s *step) process() *Process { return &s.state.Record.Process }
func (s *step) limit() *Limit     { return &s.state.Record.Limit }
func (s *step) inputs() queue     { return s.state.Inputs }

// do plans an effect.
func (s *step) do(effect agent.Effect) { s.plan.Do = append(s.plan.Do, effect) }

// hasEffects reports whether an earlier rule has planned an effect, which will make the agent's report out of date.
func (s *step) hasEffects() bool { return len(s.plan.Do) > 0 }

// wakeAt asks for another step at t, or sooner.
func (s *step) wakeAt(t time.Time) {
	if s.plan.Wake.IsZero() || t.Before(s.plan.Wake) {
		s.plan.Wake = t
	}
}

// wakeAtIfAhead is wakeAt for a time that may have passed, which asks for nothing.
func (s *step) wakeAtIfAhead(t time.Time) {
	if s.now.Before(t) {
		s.wakeAt(t)
	}
}

// finish works out what has to be committed, and when the next step is due.
func (s *step) finish(before State) (State, Plan) {
	change := &s.plan.Commit
	change.Update.Conversation = s.record().ID
	change.Update.Agent = s.record().Agent
	change.Inputs = s.inputs().changedFrom(before.Inputs, s.seen.Arrivals)
	change.Grants = s.state.Grants
	if !change.DropsGrants {
		change.Grants = s.state.Grants[len(before.Grants):]
	}
	if record := s.state.Record; record.stored() != before.Record.stored() {
		change.Record = &record
	}
	if cards := s.state.Cards; !cards.equal(before.Cards) {
		change.Cards = &cards
	}
	if tasks := s.state.Tasks; !slices.Equal(tasks, before.Tasks) {
		change.Tasks = &tasks
	}
	if held := before.Record.heldSession(); held != s.record().heldSession() {
		change.LeftSession = held
	}
	if s.process().Phase != before.Record.Process.Phase || s.inputs().hasMovedFrom(before.Inputs) {
		s.state.movedAt = s.now
	}
	s.state.Inputs = s.inputs().withoutFinished()

	if !s.seen.Agent.Wake.IsZero() {
		s.wakeAt(s.seen.Agent.Wake)
	}
	// One rule's change can give an earlier rule something to do, and an effect changes what there is to see.
	hasMovedOn := !change.IsEmpty() || s.hasEffects()
	needsOtherFacts := s.plan.Look != s.seen.Asked
	if hasMovedOn || needsOtherFacts {
		s.wakeAt(s.now)
	}
	return s.state, s.plan
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
