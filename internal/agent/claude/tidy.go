package claude

import (
	"context"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

const (
	// tidyTime is how long the box is watched for something of ours that may turn up in it late.
	tidyTime = 10 * time.Second
	// putBackTime is how long Claude may take to put a prompt back into the box.
	putBackTime = 3 * time.Second
)

// abandoned returns the text that was pasted for an input which has since been withdrawn or given up, or "".
func (t *typist) abandoned() string {
	isStillToBeSubmitted := func(input agent.Input) bool { return isOnItsWay(input) && input.Wording == t.saved.Pasted }
	if slices.ContainsFunc(t.reader.given, isStillToBeSubmitted) {
		return ""
	}
	return t.saved.Pasted
}

// tidy takes an abandoned text, or a probe, out of the box, so that nobody submits it later.
func (t *typist) tidy(ctx context.Context, r *round) agent.Delivery {
	if t.abandoned() == "" && !t.probe.MayBeOnItsWay() {
		return t.returnStashedDraft(ctx, r)
	}
	move, _ := t.nextMove(ctx, t.attemptFor(agent.Input{}), r.status)
	r.pollSlowly(t.lastTypedAt)
	mayBeHidden := move == terminal.HoldStalled || move == terminal.HoldDialog || move == terminal.HoldUnreadable
	switch {
	case move == terminal.DoClear, move == terminal.DoEraseProbe:
		return agent.Delivery{Step: t.stepToPrepare(r, move, agent.Input{})}
	case !mayBeHidden && r.now.Sub(later(t.lastTypedAt, t.lastStall)) >= tidyTime:
		t.saved.Pasted = ""
		t.probe = terminal.NotProbed
	}
	return agent.Delivery{}
}

// returnStashedDraft has a draft that we put away brought back, as soon as the box is there again.
func (t *typist) returnStashedDraft(ctx context.Context, r *round) agent.Delivery {
	if !t.saved.OwesDraft {
		return agent.Delivery{}
	}
	switch move, _ := t.nextMove(ctx, t.attemptFor(agent.Input{}), r.status); move {
	case terminal.DoUnstash:
		return agent.Delivery{Step: t.stepToPrepare(r, move, agent.Input{})}
	case terminal.HoldDraft:
		t.saved.OwesDraft = false // it is back, or the person has begun another
	default:
		r.pollSlowly(r.status.Changed)
	}
	return agent.Delivery{}
}

// lookForLeftover finds out how the box shows a prompt that Claude has put back, or that it has not.
// The prompt stays there, for a person to edit, until it is in the way of the next.
func (t *typist) lookForLeftover(ctx context.Context, r *round) {
	leftover := t.saved.Leftover
	if leftover == "" || leftover == t.seenLeftover || t.saved.Placeholder != "" {
		return
	}
	screen, err := t.console.look(ctx)
	canBeRead := err == nil && screen.HasBox && !screen.IsBehind
	if err != nil || screen.IsBehind {
		t.lastStall = r.now
	}
	// An early Esc writes no record, so the transcript alone does not say since when Claude has had time.
	lastChange := later(later(t.reader.grewAt, r.statusSeenAt), later(t.lastEscape, t.lastStall))
	switch {
	case canBeRead && screen.MayHold(leftover):
		t.seenLeftover = leftover
		t.saved.Placeholder = screen.Placeholder()
	case canBeRead && r.now.Sub(lastChange) >= putBackTime:
		t.saved.Leftover = ""
	default:
		r.pollSlowly(t.reader.grewAt)
	}
}
