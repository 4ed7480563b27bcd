package usagelimit

import "time"

const (
	// armDelay is how long the notice waits to learn whether Claude will resume by itself.
	armDelay = time.Second
	// resumeGrace is how long after the reset Claude may take to do so. It was seen to take 53 s.
	resumeGrace = 3 * time.Minute
)

// Episode is one stretch of being limited. The zero value is none.
type Episode struct {
	Limit
	Hit time.Time `json:"hit"`
	// Armed says that Claude will resume by itself.
	Armed bool `json:"armed,omitempty"`
	Told  bool `json:"told,omitempty"`
}

// Duty is what an episode asks for.
type Duty uint8

// The duties.
const (
	Wait Duty = iota
	Tell      // announce the limit
	Over      // the limit has reset, and Claude has not resumed
)

// Due returns what to do now, or how long there is to Wait; 0 if nothing will come.
func (e Episode) Due(now time.Time) (Duty, time.Duration) {
	switch untilArmed := e.Hit.Add(armDelay).Sub(now); {
	case e.Hit.IsZero():
		return Wait, 0
	case !e.Told && !e.Armed && untilArmed > 0:
		return Wait, untilArmed
	case !e.Told:
		return Tell, 0
	case e.ResetsAt.IsZero():
		return Wait, 0
	case e.Holds(now):
		return Wait, e.end().Sub(now)
	}
	return Over, 0
}

// Holds reports whether a message typed now would only hit the limit, or get in
// the way of the resume. With no reset time, trying is the only way to know.
func (e Episode) Holds(now time.Time) bool { return !e.ResetsAt.IsZero() && now.Before(e.end()) }

// Covers reports whether hitting l is no news.
func (e Episode) Covers(l Limit) bool { return !e.Hit.IsZero() && e.ResetsAt.Equal(l.ResetsAt) }

func (e Episode) end() time.Time {
	if e.Armed {
		return e.ResetsAt.Add(resumeGrace)
	}
	return e.ResetsAt
}
