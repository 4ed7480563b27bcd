package missed

import "time"

const (
	// Reach is how far back a listing goes, and for how long an unused thread is listed.
	Reach = 7 * 24 * time.Hour
	// overlap allows for messages that Lark pushes or lists a little late.
	overlap = time.Minute
	// overlapMessages bounds the overlap in a busy place, to half a page.
	overlapMessages = 25
)

// Known is what is stored about the past of a place. Its times are by Lark's clock.
type Known struct {
	// HistoryStart is when the database began. An earlier message may have run under one that is gone.
	HistoryStart time.Time
	// ListedUntil is when the last complete listing began.
	ListedUntil time.Time
	// HeardUntil says that, from then until this time, the long connection was up.
	HeardUntil time.Time
}

// Window is the part of a place's history that one listing reads, from the newest message backwards.
type Window struct {
	// Gap is how far back it has to go.
	Gap time.Time
	// Since is how far back it takes what the same pages hold anyway.
	Since time.Time
}

// WindowAt returns the window of a listing that begins now, by Lark's clock.
func WindowAt(now time.Time, known Known) Window {
	earliest := later(known.HistoryStart, now.Add(-Reach))
	return Window{
		Gap:   later(earliest, later(known.ListedUntil, known.HeardUntil)),
		Since: later(earliest, known.ListedUntil.Add(-overlap)),
	}
}

// IsCoveredBy reports whether a listing may stop once it has read messages with these stamps, newest first.
func (w Window) IsCoveredBy(stamps []time.Time) bool {
	count := len(stamps)
	isPastOverlap := count > 0 && stamps[count-1].Before(w.Gap.Add(-overlap))
	hasEnoughOverlap := count >= overlapMessages && stamps[count-overlapMessages].Before(w.Gap)
	return isPastOverlap || hasEnoughOverlap
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Sooner returns the earlier of two times, of which a zero one means never.
func Sooner(a, b time.Time) time.Time {
	switch {
	case a.IsZero():
		return b
	case b.IsZero(), a.Before(b):
		return a
	}
	return b
}
