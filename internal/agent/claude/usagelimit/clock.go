package usagelimit

import (
	"cmp"
	"regexp"
	"slices"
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
	if m := epoch.FindStringSubmatch(text); m != nil {
		return time.Unix(int64(number(m[1])), 0).UTC()
	}
	m := clock.FindStringSubmatch(strings.Join(strings.Fields(text), " ")) // "PM" can follow a no-break space
	if m == nil || at.IsZero() {
		return time.Time{}
	}
	part := func(name string) string { return m[clock.SubexpIndex(name)] }

	hour, minute, half := number(part("hour")), number(part("minute")), strings.ToLower(part("half"))
	if half == "" && part("minute") == "" || half != "" && hour > 12 || hour > 23 || minute > 59 {
		return time.Time{}
	}
	if half != "" {
		hour = hour%12 + 12*slices.Index([]string{"a", "p"}, half)
	}
	if name := cmp.Or(part("zone"), strings.ToUpper(part("utc"))); name != "" {
		var err error
		if zone, err = time.LoadLocation(name); err != nil {
			return time.Time{}
		}
	}

	fits := func(t time.Time, layout, want string) bool {
		return want == "" || strings.EqualFold(t.Format(layout), want)
	}
	year, month, day := at.In(zone).Date()
	for ahead := range maxDays {
		t := time.Date(year, month, day+ahead, hour, minute, 0, 0, zone)
		if !t.Before(at.Truncate(time.Minute)) && fits(t, "Mon", part("weekday")) && fits(t, "Jan", part("month")) &&
			fits(t, "2", strings.TrimPrefix(part("day"), "0")) && fits(t, "2006", part("year")) && fits(t, time.DateOnly, part("date")) {
			return t.UTC()
		}
	}
	return time.Time{}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // a part that is left out is zero
	return n
}
