package schedule

import (
	"cmp"
	"fmt"
	"time"
)

// timingAt returns the timing of a time of day on these days.
func (d days) timingAt(clock clockTime, now time.Time) (timing, error) {
	// People disagree about which night "Friday at midnight" is.
	dayMatters := d.kind != unnamed && d.kind != daily
	if clock.hour == 24 && dayMatters {
		return nil, ErrUnreadable
	}
	clock.hour %= 24

	today := wallDate(now)
	switch d.kind {
	case daily:
		return clock.repeating("*", "*")
	case weekly:
		return clock.repeating("*", d.weekdayField())
	case monthly:
		return clock.repeating(fmt.Sprint(d.day), "*")
	case relative:
		return clock.on(today.AddDate(0, 0, d.ahead), now.Location()), nil
	case dated:
		date, err := d.date(today)
		return clock.on(date, now.Location()), err
	default:
		everyDay, err := clock.repeating("*", "*")
		if err != nil {
			return nil, err
		}
		return once{Rule{everyDay}.Next(now)}, nil
	}
}

// date returns the date that was named. With no year, it is today or the next to come.
func (d days) date(today time.Time) (time.Time, error) {
	if d.month < 1 || d.month > 12 || d.day < 1 || d.day > 31 {
		return time.Time{}, ErrUnreadable
	}
	inYear := func(year int) time.Time {
		return time.Date(year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	}
	date := inYear(cmp.Or(d.year, today.Year()))
	if d.year == 0 && date.Before(today) {
		date = inYear(today.Year() + 1)
	}
	if monthIsTooShort := date.Day() != d.day; monthIsTooShort {
		return time.Time{}, ErrNever
	}
	return date, nil
}

func (c clockTime) repeating(dayField, weekdayField string) (calendar, error) {
	return parseCron(fmt.Sprintf("%d %d %s * %s", c.minute, c.hour, dayField, weekdayField))
}

func (c clockTime) on(date time.Time, zone *time.Location) once {
	wall := date.Add(c.sinceMidnight())
	return once{clocksOn(date, zone).reaching(wall)}
}

func (c clockTime) sinceMidnight() time.Duration {
	return time.Duration(c.hour)*time.Hour + time.Duration(c.minute)*time.Minute
}
