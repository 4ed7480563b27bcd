package usagelimit

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the texts name zones, which a small server may not have
)

var (
	epoch = regexp.MustCompile(`\|(\d{10})\b`)
	clock = regexp.MustCompile(`(?i)(?:resets?|regain access|try again)(?: at| on)? ` +
		`(?:(?P<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?` +
		`(?:(?P<month>[a-z]{3})[a-z]* (?P<day>\d{1,2})(?:, (?P<year>\d{4}))?,? |(?P<date>\d{4}-\d\d-\d\d) )?(?:at )?` +
		`(?P<hour>\d{1,2})(?::(?P<minute>\d\d))? ?(?:(?P<half>[ap])\.?m\.?)?` +
		`(?: ?\((?P<zone>[\w/+-]+)\)| ?(?P<utc>UTC))?`)
)

// maxDays is more than any limit lasts, and less than a year: a date that has just passed is not next year's.
const maxDays = 180

// resetTime is the first time at or after the record's minute that fits the text, or zero.
func resetTime(text string, at time.Time, zone *time.Location) time.Time {
	if match := epoch.FindStringSubmatch(text); match != nil {
		return time.Unix(int64(number(match[1])), 0).UTC()
	}
	plainSpaces := strings.Join(strings.Fields(text), " ") // "PM" can follow a no-break space
	written := writtenTime(clock.FindStringSubmatch(plainSpaces))
	if written == nil || at.IsZero() {
		return time.Time{}
	}
	hour, minute, isValid := written.timeOfDay()
	zone, err := written.zone(zone)
	if !isValid || err != nil {
		return time.Time{}
	}

	year, month, day := at.In(zone).Date()
	for ahead := range maxDays {
		candidate := time.Date(year, month, day+ahead, hour, minute, 0, 0, zone)
		if !candidate.Before(at.Truncate(time.Minute)) && written.fitsDay(candidate) {
			return candidate.UTC()
		}
	}
	return time.Time{}
}

// writtenTime is a match of the pattern clock.
type writtenTime []string

func (w writtenTime) part(name string) string { return w[clock.SubexpIndex(name)] }

func (w writtenTime) timeOfDay() (hour, minute int, isValid bool) {
	hour, minute = number(w.part("hour")), number(w.part("minute"))
	half := strings.ToLower(w.part("half"))
	if half == "" {
		// A bare number, as in "resets 5 days from now", is no time of day.
		return hour, minute, w.part("minute") != "" && hour <= 23 && minute <= 59
	}
	isValid = hour <= 12 && minute <= 59
	hour %= 12
	if half == "p" {
		hour += 12
	}
	return hour, minute, isValid
}

func (w writtenTime) zone(fallback *time.Location) (*time.Location, error) {
	name := cmp.Or(w.part("zone"), strings.ToUpper(w.part("utc")))
	if name == "" {
		return fallback, nil
	}
	return time.LoadLocation(name)
}

// fitsDay reports whether t agrees with each part of a date that the text has.
func (w writtenTime) fitsDay(t time.Time) bool {
	fits := func(layout, want string) bool { return want == "" || strings.EqualFold(t.Format(layout), want) }
	return fits("Mon", w.part("weekday")) &&
		fits("Jan", w.part("month")) &&
		fits("2", strings.TrimPrefix(w.part("day"), "0")) &&
		fits("2006", w.part("year")) &&
		fits(time.DateOnly, w.part("date"))
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // a part that is left out is zero
	return n
}
