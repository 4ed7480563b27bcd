package schedule

import "time"

// A wall time is what a clock shows: a date and a time of day, with no zone. It is held as a time in UTC, where every
// day has 24 hours.

const oneDay = 24 * time.Hour

// wallDate returns the midnight, as a wall time, of the date that t has in its zone.
func wallDate(t time.Time) time.Time {
	year, month, day := t.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// clocks is how the clocks of a zone go around one date. They change once at most.
type clocks struct {
	offsetBefore, offsetAfter time.Duration
	change                    time.Time
}

func clocksOn(date time.Time, zone *time.Location) clocks {
	// In every zone, the date lies between these two moments.
	before := date.Add(-oneDay).In(zone)
	after := date.Add(2 * oneDay).In(zone)
	change, _ := after.ZoneBounds()
	return clocks{offsetOf(before), offsetOf(after), change}
}

func offsetOf(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// showing returns the moments at which the clocks show a wall time: none if they jump over it, two if they go back.
func (c clocks) showing(wall time.Time) []time.Time {
	byOldOffset := wall.Add(-c.offsetBefore)
	byNewOffset := wall.Add(-c.offsetAfter)
	var moments []time.Time
	if byOldOffset.Before(c.change) {
		moments = append(moments, byOldOffset)
	}
	if !byNewOffset.Before(c.change) {
		moments = append(moments, byNewOffset)
	}
	return moments
}

// reaching returns the first moment at which the clocks show a wall time, or jump over it.
func (c clocks) reaching(wall time.Time) time.Time {
	moments := c.showing(wall)
	if len(moments) == 0 {
		return c.change
	}
	return moments[0]
}
