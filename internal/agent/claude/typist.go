package claude

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

const (
	// enterCheckAfter is how long after an Enter the box is looked at, in case the key was lost.
	enterCheckAfter = time.Second
	// quickDraw is how long a Claude that is not slow takes to draw a paste.
	quickDraw = 60 * time.Millisecond
	// silentCommandAfter is how long Claude may rest before a command that printed nothing counts as done.
	silentCommandAfter = 2 * time.Second
)

// typist gets texts into Claude's input box. terminal.Next decides each move.
type typist struct {
	saved   *checkpoint
	reader  *reader
	console *console

	// lastTypedAt is when something was last typed.
	lastTypedAt time.Time
	// shownAt is when the box was first seen to hold the last paste.
	shownAt time.Time
	// enters counts the presses of each key that was to submit the last paste. A person may rebind it meanwhile.
	enters map[string]int
	probe  terminal.ProbePhase
	// hasPressedCtrlC says that the box was emptied in that way since the last paste.
	hasPressedCtrlC bool
	// toPrepare is the input that the last StepPrepare was reported for. It is zero if that step only tidies the box.
	toPrepare agent.Input
	// hasRewindEnded says that the last StepPrepare was reported for the end of a rewind instead.
	hasRewindEnded bool
	// seenLeftover is the leftover that has been looked for in the box.
	seenLeftover string

	lastClear, lastEscape time.Time
	// lastStall is when Claude was last seen not to react.
	lastStall time.Time

	// obstacle is the last one that was reported, which has lasted from obstacleSince.
	obstacle      agent.Obstacle
	obstacleSince time.Time
}

func newTypist(saved *checkpoint, reader *reader, console *console) *typist {
	t := &typist{saved: saved, reader: reader, console: console, lastTypedAt: time.Now(), enters: map[string]int{}}
	if saved.Probed {
		t.probe = terminal.ProbeUnsure
	}
	return t
}

// restingFor is how long Claude has been without a turn, and without anything typed.
func (t *typist) restingFor(r *round) time.Duration {
	if !r.status.State.AtRest() {
		return 0
	}
	return r.now.Sub(later(r.statusSeenAt, t.lastTypedAt))
}

// observeRest reports whether Claude is at rest, or has yet to react to a key.
func (t *typist) observeRest(r *round) {
	atRest := r.status.State.AtRest()
	if atRest && !t.reader.failing {
		r.report.QuietSince = later(r.statusSeenAt, later(t.lastTypedAt, t.lastStall))
	}
	settled := t.lastEscape.Add(terminal.KeyGap)
	// An older Claude's status can lag behind its transcript.
	statusLags := t.reader.queue.Open() != nil && r.status.Changed.Before(t.lastTypedAt)
	mayBeAboutToWork := statusLags || slices.ContainsFunc(t.reader.given, isOnItsWay)
	if r.report.Activity.AtRest() && mayBeAboutToWork {
		settled = later(settled, t.lastTypedAt.Add(terminal.KeyGap))
	}
	r.report.Settling = r.now.Before(settled)
	r.wakeAt(settled)
}

func isOnItsWay(input agent.Input) bool {
	return input.Progress == agent.Staged || input.Progress == agent.Submitted
}

// lastInput returns the input that was typed last and has not been given up, or nil.
func (t *typist) lastInput() *agent.Input {
	var last *agent.Input
	for i, input := range t.reader.given {
		if input.Progress != agent.GivenUp && (last == nil || input.GivenAt.After(last.GivenAt)) {
			last = &t.reader.given[i]
		}
	}
	return last
}

// observe reports the next step for the last submitted input, or else for next, which may be nil.
func (t *typist) observe(ctx context.Context, r *round, next *agent.Input) {
	if last := t.lastInput(); last != nil && isOnItsWay(*last) {
		t.saved.Pasted = last.Wording
	}
	t.saved.Probed = t.probe.MayBeOnItsWay()
	t.lookForLeftover(ctx, r)
	delivery := t.findDelivery(ctx, r, next)
	hasNothingToDeliver := delivery == (agent.Delivery{}) && next == nil
	if hasNothingToDeliver {
		delivery = t.tidy(ctx, r)
	}
	if delivery.Obstacle != t.obstacle {
		t.obstacle = delivery.Obstacle
		t.obstacleSince = r.now
	}
	if delivery.Obstacle != "" {
		r.pollSlowly(t.obstacleSince)
	}
	r.report.Delivery = &delivery
}

func (t *typist) findDelivery(ctx context.Context, r *round, next *agent.Input) agent.Delivery {
	t.hasRewindEnded = false
	if t.reader.hasEvent(agent.InputNotSubmitted) {
		return agent.Delivery{} // the query is out of date until the conversation has heard of that
	}
	if next != nil {
		if given := t.reader.input(next.Key); given != nil && given.Progress != agent.Staged {
			next = nil // this round's records have shown it further on
		}
	}
	if submitted := t.lastInput(); submitted != nil && submitted.Progress == agent.Submitted {
		if t.hasOpenedUsage(r.status) {
			return agent.Delivery{Input: submitted.Key, Step: t.stepToCloseUsage(r)}
		}

		checkAt := t.lastTypedAt.Add(enterCheckAfter)
		if next == nil && r.now.Before(checkAt) && t.probe == terminal.NotProbed {
			r.wakeAt(checkAt)
			return agent.Delivery{}
		}
		delivery, hasLeftBox := t.deliveryOf(ctx, r, *submitted)
		if !hasLeftBox {
			return delivery
		}
		t.hasRewindEnded = t.isRewindOver(r)
		if t.hasRewindEnded {
			return agent.Delivery{Input: submitted.Key, Step: agent.StepPrepare}
		}
		if submitted.IsCommand() && !t.isRewinding() && t.restingFor(r) >= silentCommandAfter {
			t.reader.finishCommand(submitted.Key, "")
		}
		r.poll(t.lastTypedAt)
	}
	if next == nil {
		return agent.Delivery{}
	}
	delivery, _ := t.deliveryOf(ctx, r, *next)
	return delivery
}

// stepToPrepare returns the step for a move that submits nothing, or "" if it is too soon for that move.
func (t *typist) stepToPrepare(r *round, move terminal.Move, input agent.Input) agent.Step {
	t.toPrepare = input
	if move == terminal.DoProbe {
		t.saved.Probed = true
	}
	if move == terminal.DoClear && r.now.Sub(t.lastClear) < terminal.KeyGap {
		r.pollSlowly(t.lastClear)
		return ""
	}
	return agent.StepPrepare
}

// stepToSubmit returns the step for a text that the box holds alone, unless it is too soon for that.
func (t *typist) stepToSubmit(r *round, input agent.Input) agent.Step {
	if t.shownAt.Before(input.GivenAt) {
		t.shownAt = r.now
	}
	if due := submitAt(input.GivenAt, t.shownAt); r.now.Before(due) {
		r.wakeAt(due)
		return ""
	}
	return agent.StepSubmit
}

// submitAt is the earliest time to press Enter after a paste. If Claude was slow to draw the paste,
// it is given as long again, so that a key which a person has pressed since shows before we submit.
func submitAt(pasted, shown time.Time) time.Time {
	took := shown.Sub(pasted)
	if took <= quickDraw {
		return shown
	}
	return shown.Add(min(took, redrawTime))
}

// deliveryOf looks at the screen to find what can be done for one input.
func (t *typist) deliveryOf(ctx context.Context, r *round, input agent.Input) (delivery agent.Delivery, hasLeftBox bool) {
	delivery = agent.Delivery{Input: input.Key}
	move, screen := t.nextMove(ctx, t.attemptFor(input), r.status)
	isGone := input.Progress == agent.Staged && move == terminal.DoPaste
	if isGone && t.mayHaveBeenTakenAtDesk(input) {
		t.reader.emit(agent.Event{Kind: agent.InputMislaid, Input: input.Key})
		return delivery, false
	}
	if _, canSubmit := t.saved.Terminal.Keys().Key(keymap.Submit); !canSubmit && move != terminal.Taken {
		move = terminal.HoldNoEnter
	}
	switch move {
	case terminal.DoPaste:
		delivery.Step = agent.StepStage
		delivery.Wording = wordingFor(input, screen)
		t.saved.forgetBox() // here, so that it is committed before the paste
	case terminal.DoEnter:
		t.saved.Placeholder = screen.Placeholder()
		delivery.Step = t.stepToSubmit(r, input)
	case terminal.DoClear, terminal.DoProbe, terminal.DoEraseProbe:
		delivery.Step = t.stepToPrepare(r, move, input)
	case terminal.Wait:
		r.poll(t.lastTypedAt)
	case terminal.Taken:
		return delivery, true
	default:
		delivery.Obstacle, delivery.Setting = t.obstacleOf(move, screen, r.status)
	}
	return delivery, false
}

// mayHaveBeenTakenAtDesk reports whether a person may have edited our paste, and submitted it as their own.
// What they submitted before we found the paste in the box and took it out was something else.
func (t *typist) mayHaveBeenTakenAtDesk(pasted agent.Input) bool {
	lastInBox := later(pasted.GivenAt, t.lastClear)
	return t.saved.DeskInput.After(lastInBox)
}

var typingStages = map[agent.Progress]terminal.Stage{
	agent.NotGiven:  terminal.NotPasted,
	agent.Staged:    terminal.Pasted,
	agent.Submitted: terminal.Entered,
}

// attemptFor describes an input's typing so far. Its times are filled in with each look.
func (t *typist) attemptFor(input agent.Input) terminal.Attempt {
	submitKey, _ := t.saved.Terminal.Keys().Key(keymap.Submit)
	return terminal.Attempt{
		Text:            input.Wording,
		Stage:           typingStages[input.Progress],
		Probe:           t.probe,
		Enters:          t.enters[submitKey],
		Leftover:        cmp.Or(t.abandoned(), t.saved.Leftover),
		Placeholder:     t.saved.Placeholder,
		LeftoverMayCome: t.abandoned() != "",
		WantsDraftBack:  input.Key == "" && t.saved.OwesDraft,
	}
}

// nextMove decides from the screen, and from the status that is read after it.
// observed is the status of the last round, up to which the transcript has been read.
func (t *typist) nextMove(ctx context.Context, attempt terminal.Attempt, observed terminal.Status) (terminal.Move, terminal.Screen) {
	move := terminal.HoldStalled
	screen, err := t.console.look(ctx)
	now := time.Now()
	if err == nil {
		status, _ := t.saved.Terminal.Status() // with no pid file, the screen alone decides
		attempt.Since = now.Sub(t.lastTypedAt)
		attempt.Steady = now.Sub(later(later(observed.Changed, status.Changed), later(t.lastTypedAt, t.lastStall)))
		move = terminal.Next(attempt, screen, status.State)
	}
	if err != nil || screen.IsBehind {
		t.lastStall = now
	}
	return move, screen
}
