package usagelimit

import (
	"regexp"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// amount is a number and its unit, as in "5 hours", "39m" or "2小时".
	amount  = `(\d{1,6})(?:\.0+)? ?(days?|d|天|hours?|hrs?|h|个?小[时時]|minutes?|mins?|m|分[钟鐘]?|seconds?|secs?|s|秒)`
	amounts = `((?:` + amount + `,? ?(?:and )?)+)`
)

var (
	oneAmount = regexp.MustCompile(amount)
	waits     = []*regexp.Regexp{
		regexp.MustCompile(resetsInEnglish + ` (?:in|after) ` + amounts + `(?:[^a-z]|$)`),
		regexp.MustCompile(`(?:^|[^\d.])` + amounts + `之?[后後](?:自[动動])?(?:` + resetsInChinese + `|[重再][试試])`),
	}
)

// writtenWait is how long a text says that the reset is away, as in "resets in 2h 30m". It is zero if it does not say.
func writtenWait(text string) time.Duration {
	for _, pattern := range waits {
		match := pattern.FindStringSubmatch(strings.ToLower(text))
		if match == nil {
			continue
		}
		var seconds float64 // a Duration could overflow
		for _, parts := range oneAmount.FindAllStringSubmatch(match[1], -1) {
			seconds += float64(number(parts[1])) * unit(parts[2]).Seconds()
		}
		if seconds <= maxDays*day.Seconds() {
			return time.Duration(seconds) * time.Second
		}
	}
	return 0
}

func unit(word string) time.Duration {
	switch []rune(word)[0] {
	case 'd', '天':
		return day
	case 'h', '个', '小':
		return time.Hour
	case 'm', '分':
		return time.Minute
	}
	return time.Second
}
