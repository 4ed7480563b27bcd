package bridge

import (
	"context"
	"time"

	"github.com/botmux/botmux/internal/agent"
)

const (
	// slowPoll is the longest time between two looks at an agent. It makes up for a missed
	// wake-up, and finds an agent that was killed.
	slowPoll = 2 * time.Second
	// longestRest is how long glances at an idle agent may take the place of whole passes.
	longestRest = time.Minute
)

// wait returns when there may be something new to see.
func (l *loop) wait(ctx context.Context) {
	until := time.Now().Add(longestRest)
	if !l.plan.Wake.IsZero() && l.plan.Wake.Before(until) {
		until = l.plan.Wake
	}
	deadline := time.After(time.Until(until))
	for {
		select {
		case <-ctx.Done():
			return
		case <-l.changed:
			return
		case <-deadline:
			return
		case <-time.After(time.Until(nextPoll(time.Now()))):
		}
		// A timer stands still while the machine is suspended, and the wall clock does not.
		if time.Now().Round(0).After(until) {
			return
		}
		isUnchanged := l.glance()
		if !isUnchanged {
			return
		}
	}
}

// glance reports whether a pass can be left out, because the conversation and its agent are as idle as they were.
func (l *loop) glance() (isUnchanged bool) {
	glancer, canGlance := l.driver.(agent.Glancer)
	return canGlance && l.state.IsIdle(l.plan) && glancer.Glance(time.Now())
}

// nextPoll is the same moment for all loops, since waking the process costs more than a glance.
func nextPoll(now time.Time) time.Time {
	return now.Add(slowPoll - time.Duration(now.UnixNano())%slowPoll)
}
