package missed

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

var start = time.Date(2026, time.January, 10, 0, 0, 0, 0, time.UTC)

func after(d time.Duration) time.Time { return start.Add(d) }

func thread(name chat.ThreadID) chat.Place { return chat.Place{Chat: "group", Thread: name} }

// listAll lets each listing succeed at once, and returns the threads in their order and when more is due.
func listAll(s *Schedule, now time.Time) (listed []chat.ThreadID, wake time.Time) {
	for {
		places, wake := s.Start(now)
		if len(places) == 0 {
			return listed, wake
		}
		for _, place := range places {
			listed = append(listed, place.Thread)
			s.Listed(place)
		}
	}
}

func expectListed(t *testing.T, s *Schedule, now, wantWake time.Time, want ...chat.ThreadID) {
	t.Helper()
	if listed, wake := listAll(s, now); !slices.Equal(listed, want) || !wake.Equal(wantWake) {
		t.Errorf("at %s: listed %q until %s, want %q until %s", now, listed, wake, want, wantWake)
	}
}

var never time.Time

func TestASweepTakesBusyPlacesFirstAndThenGoesOnWhereItWas(t *testing.T) {
	var s Schedule
	s.Connected(start, start, []Use{
		{Place: thread("listed lately"), Active: after(-2 * time.Hour), ListedUntil: after(-time.Minute)},
		{Place: thread("busy"), Active: after(-time.Minute)},
		{Place: thread("left out last time"), Active: after(-9 * time.Hour), ListedUntil: after(-8 * time.Hour)},
		{Place: thread("busiest"), Active: start, ListedUntil: start},
	})
	expectListed(t, &s, start, never, "busiest", "busy", "left out last time", "listed lately")
}

func TestBusyPlacesAreSweptSideBySideAndQuietOnesOneAtATime(t *testing.T) {
	uses := []Use{{Place: thread("quiet")}, {Place: thread("also quiet")}}
	for i := range 6 {
		uses = append(uses, Use{Place: thread(chat.ThreadID(fmt.Sprint("busy", i))), Active: start})
	}
	var s Schedule
	s.Connected(start, start, uses)
	for round, want := range []int{4, 2, 1, 1, 0} {
		places, _ := s.Start(start)
		if len(places) != want {
			t.Fatalf("round %d lists %v, want %d places", round, places, want)
		}
		for _, place := range places {
			s.Listed(place)
		}
	}
}

func TestReconnectsAreSweptAtOnceAndThenAfterAPause(t *testing.T) {
	var s Schedule
	uses := []Use{{Place: thread("busy"), Active: start}, {Place: thread("quiet")}}
	reconnect := func(at time.Time) {
		s.Disconnected()
		expectListed(t, &s, at, never)
		s.Connected(at, at, uses)
	}
	reconnect(start)
	expectListed(t, &s, start, never, "busy", "quiet")
	reconnect(start)
	expectListed(t, &s, start, never, "busy", "quiet")
	for i := range 7 {
		at := after(time.Duration(i) * 6 * time.Second)
		reconnect(at)
		expectListed(t, &s, at, after(SweepPause))
	}
	expectListed(t, &s, after(SweepPause), after(quietSweepPause), "busy")
	expectListed(t, &s, after(quietSweepPause), never, "quiet")
}

func TestAReconnectDoesNotPutOffASweepThatFailed(t *testing.T) {
	var s Schedule
	uses := []Use{{Place: thread("a"), Active: start}}
	reconnect := func(at time.Time) {
		s.Disconnected()
		s.Connected(at, at, uses)
	}
	reconnect(start)
	reconnect(start)
	s.Start(start)
	s.Failed(thread("a"), after(time.Second))
	reconnect(after(2 * time.Second))
	expectListed(t, &s, after(2*time.Second), never, "a")
}

func TestALookDoesNotWaitBehindASweepThatIsStuck(t *testing.T) {
	var s Schedule
	s.Connected(start, start, []Use{{Place: thread("stuck"), Active: start}, {Place: thread("in use")}})
	s.Active(start, thread("in use"))
	if places, wake := s.Start(start); len(places) != 1 || !wake.Equal(after(LookAfter)) {
		t.Errorf("started %v, until %s", places, wake)
	}
	expectListed(t, &s, after(LookAfter), never, "in use")
}

func TestALookThatFailsIsMadeAgain(t *testing.T) {
	var s Schedule
	s.Connected(start, start, nil)
	s.Active(start, thread("a"))
	s.Start(after(LookAfter))
	retryAt := after(LookAfter + time.Second)
	s.Failed(thread("a"), retryAt)
	expectListed(t, &s, after(LookAfter), retryAt)
	expectListed(t, &s, retryAt, never, "a")
}

func TestASweepServesAsTheLookThatWasDue(t *testing.T) {
	var s Schedule
	s.Active(start, thread("a"))
	s.Connected(start, start, []Use{{Place: thread("a"), Active: start}})
	expectListed(t, &s, start, never, "a")
}

func TestTheWindowOfAListing(t *testing.T) {
	long := after(-30 * 24 * time.Hour)
	for name, c := range map[string]struct {
		known Known
		want  Window
	}{
		"after a listing":     {Known{long, after(-time.Hour), never}, Window{after(-time.Hour), after(-time.Hour - overlap)}},
		"heard since":         {Known{long, after(-time.Hour), after(-time.Second)}, Window{after(-time.Second), after(-time.Hour - overlap)}},
		"listed long ago":     {Known{long, long, never}, Window{after(-Reach), after(-Reach)}},
		"with a new database": {Known{HistoryStart: after(-time.Second)}, Window{after(-time.Second), after(-time.Second)}},
	} {
		if got := WindowAt(start, c.known); got != c.want {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAListingStopsOnlyBeyondTheGap(t *testing.T) {
	page := func(inGap, before int, apart time.Duration) (stamps []time.Time) {
		stamps = slices.Repeat([]time.Time{start}, inGap)
		for i := range before {
			stamps = append(stamps, after(-time.Duration(i+1)*apart))
		}
		return stamps
	}
	for name, c := range map[string]struct {
		stamps []time.Time
		want   bool
	}{
		"an empty page":         {nil, false},
		"all in the gap":        {page(500, 0, 0), false},
		"only just beyond it":   {page(45, 5, time.Second), false},
		"a minute beyond it":    {page(45, 5, 20*time.Second), true},
		"half a page beyond it": {page(25, 25, time.Millisecond), true},
	} {
		if got := (Window{Gap: start}).IsCoveredBy(c.stamps); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestOnlyTheNewerRootsAreRemembered(t *testing.T) {
	var r Roots
	id := func(n int) chat.MessageID { return chat.MessageID(fmt.Sprint(n)) }
	for n := range 2*rootsKept + 1 {
		r.Seen(id(n))
	}
	r.Await(start, id(0))
	r.Await(start, id(rootsKept))
	if fetch, _ := r.Start(after(rootDelay)); !slices.Equal(fetch, []chat.MessageID{id(0)}) {
		t.Errorf("fetches %q", fetch)
	}
}
