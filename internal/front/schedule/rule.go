// Package schedule reads when a prompt is to run, and decides which runs are made. It has no I/O and no clock.
//
// A time of day runs once on each of its days, also when the clocks change: at the change if they jump over it, and
// the first time if they show it twice. An interval, and a cron line that runs in every hour, go on through the change.
package schedule

import (
	"fmt"
	"iter"
	"strings"
	"time"
)

// MinInterval is how near two runs of one rule may be.
const MinInterval = 5 * time.Minute

// Rule says when something runs. It comes from Parse or ParseRule, and has no zone of its own.
type Rule struct {
	timing timing
}

// timing is one kind of rule: once, interval or calendar.
type timing interface {
	// runsAfter yields the runs strictly after a time, in order and in its zone.
	runsAfter(time.Time) iter.Seq[time.Time]
	String() string
}

// String returns the stored form, which never changes. It is one of:
//
//	once 2027-01-05T08:00:00Z
//	every 30m0s from 2027-01-05T08:00:00Z
//	cron 0 9 * * 1,2,3,4,5
func (r Rule) String() string {
	return r.timing.String()
}

// ParseRule reads what String wrote.
func ParseRule(stored string) (Rule, error) {
	timing, err := parseTiming(stored)
	if err != nil {
		return Rule{}, fmt.Errorf("read the stored schedule %q: %w", stored, err)
	}
	return Rule{timing}, nil
}

func parseTiming(stored string) (timing, error) {
	kind, rest, _ := strings.Cut(stored, " ")
	switch kind {
	case "once":
		at, err := time.Parse(time.RFC3339, rest)
		return once{at}, err
	case "every":
		return parseInterval(rest)
	case "cron":
		return parseCron(rest)
	default:
		return nil, ErrUnreadable
	}
}

// Repeats reports whether the rule has more than one run.
func (r Rule) Repeats() bool {
	_, isOnce := r.timing.(once)
	return !isOnce
}

// Next returns the first run strictly after a time, in that time's zone. It is zero if there is none.
func (r Rule) Next(after time.Time) time.Time {
	for run := range r.timing.runsAfter(after) {
		return run
	}
	return time.Time{}
}

// once is a single moment.
type once struct {
	at time.Time
}

func (o once) String() string {
	return "once " + o.at.UTC().Format(time.RFC3339)
}

func (o once) runsAfter(after time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		if o.at.After(after) {
			yield(o.at.In(after.Location()))
		}
	}
}

// interval runs each time that its length has passed since its start, whatever the clocks show.
type interval struct {
	length time.Duration
	start  time.Time
}

func newInterval(length time.Duration, start time.Time) (interval, error) {
	if length < MinInterval {
		return interval{}, ErrTooFrequent
	}
	return interval{length, start}, nil
}

func parseInterval(stored string) (interval, error) {
	lengthText, startText, _ := strings.Cut(stored, " from ")
	length, err := time.ParseDuration(lengthText)
	if err != nil {
		return interval{}, err
	}
	start, err := time.Parse(time.RFC3339, startText)
	if err != nil {
		return interval{}, err
	}
	return newInterval(length, start)
}

func (i interval) String() string {
	return fmt.Sprintf("every %s from %s", i.length, i.start.UTC().Format(time.RFC3339))
}

func (i interval) runsAfter(after time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		passed := max(after.Sub(i.start), 0).Truncate(i.length)
		run := i.start.Add(passed).Add(i.length).In(after.Location())
		for yield(run) {
			run = run.Add(i.length)
		}
	}
}
