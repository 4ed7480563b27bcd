package schedule

import (
	"iter"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
)

// calendar runs at the wall times that a cron line names.
//
// The cron library is only asked about wall times. In a zone whose clocks change, it would skip a time that they jump
// over and run twice at one that they repeat.
type calendar struct {
	line string
	spec *cron.SpecSchedule
}

func (c calendar) String() string {
	return "cron " + c.line
}

func (c calendar) runsAfter(after time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		zone := after.Location()
		times := c.timesOfDay()
		last := after
		for date := range c.datesFrom(wallDate(after)) {
			for _, run := range c.runsOn(date, times, zone) {
				// This also makes one run of several times that the clocks jump over together.
				if !run.After(last) {
					continue
				}
				if !yield(run.In(zone)) {
					return
				}
				last = run
			}
		}
	}
}

// datesFrom yields the dates on which the line runs, starting with first if it is one.
func (c calendar) datesFrom(first time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		from := first
		for {
			wall := c.spec.Next(from.Add(-time.Second))
			if wall.IsZero() || !yield(wallDate(wall)) {
				return
			}
			from = wallDate(wall).Add(oneDay)
		}
	}
}

// timesOfDay returns the times that the line names, in order, counted from midnight.
func (c calendar) timesOfDay() []time.Duration {
	var times []time.Duration
	minutes := members(c.spec.Minute, 60)
	for _, hour := range members(c.spec.Hour, 24) {
		for _, minute := range minutes {
			times = append(times, clockTime{hour, minute}.sinceMidnight())
		}
	}
	return times
}

// members returns the numbers below limit that are in a set of bits.
func members(set uint64, limit int) []int {
	var numbers []int
	for n := range limit {
		if set&(1<<n) != 0 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func (c calendar) runsOn(date time.Time, times []time.Duration, zone *time.Location) []time.Time {
	clocks := clocksOn(date, zone)
	runs := make([]time.Time, 0, len(times))
	for _, sinceMidnight := range times {
		wall := date.Add(sinceMidnight)
		if c.runsInEveryHour() {
			runs = append(runs, clocks.showing(wall)...)
		} else {
			runs = append(runs, clocks.reaching(wall))
		}
	}
	slices.SortFunc(runs, time.Time.Compare)
	return runs
}

func (c calendar) runsInEveryHour() bool {
	const allHours = 1<<24 - 1
	return c.spec.Hour&allHours == allHours
}

// check returns ErrNever for a line that never runs, and ErrTooFrequent for one whose wall times are too close together.
func (c calendar) check(now time.Time) error {
	// Four years have every date, and the library looks five years ahead for each next one.
	end := now.AddDate(4, 0, 0)
	var last time.Time
	for run := range c.runsAfter(now.UTC()) {
		if run.Sub(last) < MinInterval {
			return ErrTooFrequent
		}
		if run.After(end) {
			return nil
		}
		last = run
	}
	return ErrNever
}
