package bridge

import (
	"testing"
	"time"
)

func TestIdleLoopsWakeTogether(t *testing.T) {
	tick := nextPoll(time.Now())
	for _, late := range []time.Duration{0, time.Nanosecond, slowPoll / 2, slowPoll - time.Nanosecond} {
		if got := nextPoll(tick.Add(late)).Sub(tick); got != slowPoll {
			t.Errorf("a pass %s after one poll has the next %s after it, want %s", late, got, slowPoll)
		}
	}
}

func TestAnIdleAgentIsOnlyGlancedAt(t *testing.T) {
	withHost(t, func(h *host) {
		h.say("a", "m1")
		passesWithin := func(stretch time.Duration) int64 {
			before := h.agent.observed.Load()
			time.Sleep(stretch)
			return h.agent.observed.Load() - before
		}
		time.Sleep(slowPoll / 2) // so that no stretch ends just when a poll is due

		h.agent.seemsUnchanged.Store(true)
		if passes := passesWithin(10 * longestRest); passes < 9 || passes > 10 {
			t.Errorf("%d passes in ten rests", passes)
		}
		h.agent.seemsUnchanged.Store(false)
		if passes := passesWithin(10 * slowPoll); passes < 10 {
			t.Errorf("%d passes in ten polls that saw a change", passes)
		}
	})
}
