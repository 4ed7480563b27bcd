package lark

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func TestTheClockIsCorrectedOnlyByADateThatDisagrees(t *testing.T) {
	start := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	const callTime = 80 * time.Millisecond
	for _, ahead := range []time.Duration{0, 2 * time.Minute, -2 * time.Minute, time.Hour + 700*time.Millisecond, -time.Hour - 300*time.Millisecond} {
		c := newClock(start)
		var behind time.Duration
		for i := range 50 {
			sent := start.Add(time.Duration(i) * 1370 * time.Millisecond)
			received := sent.Add(callTime)
			c.correct(sent.Add(ahead+callTime/2).Truncate(time.Second), sent, received)
			behind = received.Add(ahead).Sub(c.at(received))
			if behind < 0 || behind > time.Second+callTime || ahead == 0 && behind != 0 {
				t.Fatalf("with Lark %s ahead, the clock is %s behind after call %d", ahead, behind, i)
			}
		}
		if behind > callTime {
			t.Errorf("with Lark %s ahead, the clock stays %s behind", ahead, behind)
		}
	}
}

func TestAResponseShowsLarksClock(t *testing.T) {
	r := newRig(t, larksim.Options{ClockAhead: -time.Hour})
	must(r.Bot(r.ctx))
	if ahead := r.ClockAhead(); ahead.Round(time.Minute) != -time.Hour || time.Until(r.Now()).Round(time.Minute) != -time.Hour {
		t.Errorf("it is %s, which is %s ahead", r.Now(), ahead)
	}
}

func TestRecentHistoryStopsAtThePageThatIsEnough(t *testing.T) {
	r := newRig(t, larksim.Options{})
	for range 4 * pageSize {
		r.sim.Say(larksim.Say{From: ann, Group: group, Text: "chatter", Unpushed: true})
	}
	isEnough := func(stamps []time.Time) bool { return len(stamps) > pageSize && stamps[0].After(stamps[pageSize]) }
	listed := must(r.RecentHistory(r.ctx, chat.Place{Chat: group}, time.Time{}, isEnough))
	if calls := r.sim.Count(larksim.APIList); len(listed) != 2*pageSize || calls != 2 {
		t.Errorf("%d messages in %d calls", len(listed), calls)
	}
}
