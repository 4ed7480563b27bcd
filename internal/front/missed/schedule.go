// Package missed decides how to find the messages that Lark has not pushed: which
// place to list, when, and how far back. It has no I/O, goroutine or clock.
//
// A place is listed for one of three reasons. Each lost connection leaves a gap
// in every place, which a sweep closes. A message that comes before the sweep has
// its own place listed at once, and waits for that. And since Lark can lose an
// event while the connection is up, activity is followed by one
// listing of its place, which is called a look.
package missed

import (
	"cmp"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

const (
	// LookAfter is how long a look waits for more activity to share it. It leaves time, within two minutes, to try again.
	LookAfter = 100 * time.Second
	// SweepPause is the least time between two sweeps of a busy place for reconnects, and quietSweepPause of any other.
	SweepPause      = 45 * time.Second
	quietSweepPause = 5 * time.Minute
	// busyFor is for how long after its last message a place counts as busy.
	busyFor = time.Hour
	// LongestWait bounds how long messages wait for one call. What is found after that may have to be offered.
	LongestWait = 2 * time.Second
	// refusalPause is for how long activity leads to no look at a place that Lark refused to list.
	refusalPause = time.Hour
)

// reason is why a place is listed, the most urgent first.
type reason uint8

const (
	notDue reason = iota
	awaited
	look
	sweep
)

// mostAtOnce is how many listings may be under way for each reason, so that none waits behind a less urgent one.
var mostAtOnce = map[reason]int{awaited: 16, look: 4, sweep: 4}

// connectionState is the state of the long connection.
type connectionState uint8

const (
	neverUp connectionState = iota
	down
	firstUp
	upAgain
)

// Use is a place with when it was last used and last listed, by Lark's clock.
type Use struct {
	Place               chat.Place
	Active, ListedUntil time.Time
}

// Schedule says which places to list, and when. Its times are by our clock unless they say otherwise.
// The zero value is that of a daemon that has not connected yet.
type Schedule struct {
	connection connectionState
	// connects counts the connections, so that a listing is known not to cover a gap that came after its start.
	connects int
	places   map[chat.Place]*place
}

// place is the schedule of one chat or thread. A zero time means that there is no such thing.
type place struct {
	id  chat.Place
	gap gap
	// rank is its position in the sweep.
	rank int
	// isQuiet says that it was not busy at the last connect.
	isQuiet bool
	// sweepAt and lookAt are when it is due for these reasons, and retryAt puts off both.
	sweepAt, lookAt, retryAt time.Time
	// awaitedUntil is when its messages stop waiting for the gap to be closed.
	awaitedUntil time.Time
	// sweptAt is when it was last listed for a reconnect.
	sweptAt time.Time
	listing listing
}

// gap says whether something may have been said in a place while there was no connection.
type gap uint8

const (
	closed gap = iota
	open
	unreadable // it is open, and Lark refuses to list the place
)

// listing is one that is under way, unless its reason is notDue.
type listing struct {
	reason   reason
	connects int
}

func (s *Schedule) isUp() bool { return s.connection == firstUp || s.connection == upAgain }

func (s *Schedule) place(id chat.Place) *place {
	if s.places == nil {
		s.places = map[chat.Place]*place{}
	}
	if s.places[id] == nil {
		s.places[id] = &place{id: id}
	}
	return s.places[id]
}

// Disconnected stops new listings until the next connect.
func (s *Schedule) Disconnected() {
	if s.isUp() {
		s.connection = down
	}
}

// Connected opens a gap in each of the places, and forgets the others.
func (s *Schedule) Connected(now, larkNow time.Time, uses []Use) {
	if s.connection == neverUp {
		s.connection = firstUp
	} else {
		s.connection = upAgain
	}
	s.connects++

	isBusy := func(use Use) bool { return larkNow.Sub(use.Active) < busyFor }
	kept := map[chat.Place]*place{}
	for rank, use := range inSweepOrder(uses, isBusy) {
		pause := quietSweepPause
		if isBusy(use) {
			pause = SweepPause
		}
		p := s.place(use.Place)
		p.gap = open
		p.rank = rank
		p.isQuiet = !isBusy(use)
		p.sweepAt = later(now, p.sweptAt.Add(pause))
		p.retryAt = time.Time{}
		p.awaitedUntil = time.Time{}
		kept[use.Place] = p
	}
	for id, p := range s.places {
		if p.listing.reason != notDue || !p.lookAt.IsZero() {
			kept[id] = p
		}
	}
	s.places = kept
}

// inSweepOrder puts the busy places first, by their last use. Of the others the longest
// unlisted come first, so that a sweep which is cut short goes on where it was.
func inSweepOrder(uses []Use, isBusy func(Use) bool) []Use {
	return slices.SortedStableFunc(slices.Values(uses), func(a, b Use) int {
		if isBusy(a) || isBusy(b) {
			return b.Active.Compare(a.Active)
		}
		return a.ListedUntil.Compare(b.ListedUntil)
	})
}

// FoundThread notes a thread that a listing has shown. If it is new, its replies are listed next.
func (s *Schedule) FoundThread(now time.Time, thread chat.Place) {
	if s.places[thread] == nil {
		*s.place(thread) = place{id: thread, gap: open, sweepAt: now}
	}
}

// Active notes that a conversation's thread or direct chat is in use. A group's
// top level gets no look, since each message there starts a conversation of its own.
func (s *Schedule) Active(now time.Time, id chat.Place) {
	if isGroup(id) {
		return
	}
	p := s.place(id)
	p.lookAt = Sooner(p.lookAt, now.Add(LookAfter))
}

// Await returns until when a message waits for what may have been said before it, and has that
// listed ahead of the sweep. The time is not after now if the message can go on.
func (s *Schedule) Await(now time.Time, m chat.Message) (until time.Time) {
	if !m.Direct && !m.InThread() {
		return now // it is the first of its conversation
	}
	needed := []chat.Place{m.Place()}
	// A thread that is new to us is only found by listing its chat, and one in a direct chat may share that chat's conversation.
	if s.places[m.Place()] == nil || m.Direct {
		needed = append(needed, chat.Place{Chat: m.Chat, Direct: m.Direct})
	}
	return s.AwaitPlaces(now, needed...)
}

// AwaitPlaces is Await for what may have been said in some places.
func (s *Schedule) AwaitPlaces(now time.Time, needed ...chat.Place) (until time.Time) {
	for _, id := range needed {
		if p := s.places[id]; p != nil && p.gap == open {
			p.awaitedUntil = Sooner(p.awaitedUntil, now.Add(LongestWait))
			until = later(until, p.awaitedUntil)
		}
	}
	return later(now, until)
}

// Start returns the places whose listing is to begin now, and when to ask again if nothing else happens.
// That is zero if there is no need. Each listing has to end in Listed, Failed or Refused.
func (s *Schedule) Start(now time.Time) (start []chat.Place, wake time.Time) {
	if !s.isUp() {
		return nil, wake
	}
	var due []*place
	underWay := map[reason]int{}
	for _, p := range s.places {
		switch {
		case p.listing.reason != notDue:
			underWay[p.listing.reason]++
		case p.reasonAt(now) != notDue:
			due = append(due, p)
		default:
			wake = Sooner(wake, p.dueAt())
		}
	}
	slices.SortFunc(due, func(a, b *place) int { return cmp.Compare(a.rank, b.rank) })
	for _, p := range due {
		why := p.reasonAt(now)
		if p.mayBeginBeside(underWay[why], why) {
			underWay[why]++
			s.begin(now, p, why)
			start = append(start, p.id)
		} else if p.lookAt.After(now) { // a look need not wait for its turn in a long sweep
			wake = Sooner(wake, p.lookAt)
		}
	}
	return start, wake
}

// mayBeginBeside reports whether the place may be listed while so many others are, for the same reason.
// Quiet places are swept one at a time, since there can be enough of them to use up Lark's 1,000 listings a minute.
func (p *place) mayBeginBeside(others int, why reason) bool {
	if why == sweep && p.isQuiet {
		return others == 0
	}
	return others < mostAtOnce[why]
}

func (p *place) isAwaited() bool { return p.gap == open && !p.awaitedUntil.IsZero() }

func (p *place) reasonAt(now time.Time) reason {
	hasCome := func(t time.Time) bool { return !t.IsZero() && !now.Before(t) }
	switch {
	case now.Before(p.retryAt):
		return notDue
	case p.isAwaited():
		return awaited
	case hasCome(p.lookAt):
		return look
	case hasCome(p.sweepAt):
		return sweep
	}
	return notDue
}

// dueAt is when a place that is not due will be, or zero.
func (p *place) dueAt() time.Time {
	wanted := Sooner(p.lookAt, p.sweepAt)
	switch {
	case p.isAwaited():
		return p.retryAt
	case wanted.IsZero():
		return wanted
	}
	return later(wanted, p.retryAt)
}

// begin lets one listing serve all the reasons that there are so far.
func (s *Schedule) begin(now time.Time, p *place, why reason) {
	p.listing = listing{reason: why, connects: s.connects}
	p.lookAt = time.Time{}
	p.sweepAt = time.Time{}
	if p.gap == open && s.connection == upAgain {
		p.sweptAt = now
	}
}

// Listed notes that all that a listing found is stored. That closes the place's gap, unless there has been another since it began.
func (s *Schedule) Listed(id chat.Place) {
	p := s.place(id)
	if s.isUp() && p.listing.connects == s.connects {
		p.gap = closed
		p.awaitedUntil = time.Time{}
	}
	p.listing = listing{}
}

// IsCaughtUp reports whether the connection is up, and the place has no gap.
func (s *Schedule) IsCaughtUp(id chat.Place) bool {
	p := s.places[id]
	return s.isUp() && (p == nil || p.gap == closed)
}

// Failed notes a listing that is to be tried again, for the same reason, at the given time.
func (s *Schedule) Failed(id chat.Place, retryAt time.Time) {
	p := s.place(id)
	if p.listing.reason == look {
		p.lookAt = retryAt
	} else {
		p.sweepAt = retryAt
	}
	if p.gap == open {
		p.sweptAt = time.Time{} // it has found nothing, so the next reconnect has no reason to pause
	}
	p.retryAt = retryAt
	p.listing = listing{}
}

// Refused notes a listing that will fail until an operator mends something. No message waits for
// the place, and it is tried again at the next connect, or after activity once some time has passed.
func (s *Schedule) Refused(now time.Time, id chat.Place) {
	p := s.place(id)
	if p.gap == open {
		p.gap = unreadable
	}
	p.retryAt = now.Add(refusalPause)
	p.listing = listing{}
}

func isGroup(id chat.Place) bool { return !id.Direct && id.Thread == "" }
