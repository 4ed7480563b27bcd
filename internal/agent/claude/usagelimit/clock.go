package usagelimit

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the texts name zones, which a small server may not have
)

// The parts of a written time. Each group's name is a key of writtenTime.
const (
	resetsInEnglish = `(?i)(?:resets?|renews?|renewed|refresh(?:es|ed)?|regain access|try again)`
	resetsInChinese = `(?:重置|重[设設]|恢[复復]|刷新)`

	numericDate = `(?:(?P<year>\d{4}) ?[-/年] ?)?(?P<monthNumber>\d{1,2}) ?[-/月] ?(?P<day>\d{1,2})(?: ?[日号]|T| )`
	englishDate = `(?:(?P<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?` +
		`(?:(?P<month>[a-z]{3})[a-z]* (?P<day>\d{1,2})(?:, (?P<year>\d{4}))?,? |` + numericDate + `|(?P<tomorrow>tomorrow) )?`
	chineseDate = `(?:` + numericDate + `|(?P<tomorrow>明天|明日|次日))? ?`

	minutes     = `[:：](?P<minute>\d\d)(?:[:：](?P<second>\d\d)(?:\.\d+)?)?`
	englishTime = `(?:at )?(?P<hour>\d{1,2})(?:` + minutes + `)? ?(?:(?P<half>[ap])\.?m\.?)?`
	chineseTime = `(?P<half>凌晨|早上|上午|下午|晚上)? ?(?P<hour>\d{1,2})(?:` + minutes + `|(?P<oclock> ?[点點时時])(?: ?(?P<minute>\d{1,2}) ?分)?)`

	zoneAfter     = `(?: ?[(（](?P<zone>[\w/+:-]+)[)）]| ?(?P<zone>(?:UTC|GMT)?[+-]\d{1,2}(?::?\d\d)?|UTC|(?-i:Z|[A-Z]{2,3}T)\b))?`
	chineseMoment = `(?:北京时间 ?)?` + chineseDate + chineseTime + zoneAfter + ` ?(?:[(（]?北京时间[)）]?)?`
)

var (
	epoch  = regexp.MustCompile(`\|(\d{10})\b`)
	clocks = []*regexp.Regexp{
		regexp.MustCompile(resetsInEnglish + `(?:[ _]?(?:at|on|after|time|timestamp))?:? ?` + englishDate + englishTime + zoneAfter),
		regexp.MustCompile(chineseMoment + ` ?(?:之?[后後])?(?:自[动動])?` + resetsInChinese),
		regexp.MustCompile(resetsInChinese + `(?:[时時][间間]|于|於)[为是:：]? ?` + chineseMoment),
	}
	offset = regexp.MustCompile(`^(?:UTC|GMT)?([+-])(\d{1,2}):?(\d\d)?$`)
	// quotes stand around a time in JSON and in Markdown.
	quotes = strings.NewReplacer("`", "", `"`, "", `\`, "")
)

// maxDays is how far ahead a reset is looked for. It is more than any limit lasts, and less
// than a year, so that a date that has just passed is not taken for next year's.
const maxDays = 180

// resetTime is the first time at or after the record's minute that fits the text, or zero.
func resetTime(text string, at time.Time, zone *time.Location) time.Time {
	if match := epoch.FindStringSubmatch(text); match != nil {
		return time.Unix(int64(number(match[1])), 0).UTC()
	}
	if at.IsZero() {
		return time.Time{}
	}
	text = strings.Join(strings.Fields(quotes.Replace(text)), " ") // "PM" can follow a no-break space
	for _, clock := range clocks {
		reset := findTime(clock, text).next(at, zone)
		if !reset.IsZero() {
			return reset
		}
	}
	if wait := writtenWait(text); wait > 0 {
		return at.Add(wait).Truncate(time.Second).UTC()
	}
	return time.Time{}
}

// writtenTime holds the parts of a time that a text has, by the names of their groups.
type writtenTime map[string]string

func findTime(clock *regexp.Regexp, text string) writtenTime {
	written := writtenTime{}
	for i, part := range clock.FindStringSubmatch(text) {
		if part != "" {
			written[clock.SubexpNames()[i]] = part
		}
	}
	if strings.Contains(text, "北京时间") {
		written["zone"] = cmp.Or(written["zone"], "Asia/Shanghai")
	}
	return written
}

// next is the first time at or after the minute of at that fits, or zero.
func (w writtenTime) next(at time.Time, zone *time.Location) time.Time {
	hour, minute, isValid := w.timeOfDay()
	zone, err := w.zone(zone)
	if !isValid || err != nil {
		return time.Time{}
	}
	year, month, firstDay := at.In(zone).Date()
	if w["tomorrow"] != "" {
		firstDay++
	}
	for ahead := range maxDays {
		date := time.Date(year, month, firstDay+ahead, 0, 0, 0, 0, time.UTC)
		candidate := time.Date(year, month, firstDay+ahead, hour, minute, number(w["second"]), 0, zone)
		hasPassed := candidate.Before(at.Truncate(time.Minute))
		if !hasPassed && w.fitsDay(date) {
			return candidate.UTC()
		}
	}
	return time.Time{}
}

// timeOfDay gives the hour 24 for the midnight that ends a day.
func (w writtenTime) timeOfDay() (hour, minute int, isValid bool) {
	hour, minute = number(w["hour"]), number(w["minute"])
	half := strings.ToLower(w["half"])
	if half == "" {
		// A bare number, as in "resets 5 days from now", is no time of day.
		isBare := w["minute"] == "" && w["oclock"] == ""
		isOnTheClock := hour <= 23 && minute <= 59
		isEndOfDay := hour == 24 && minute == 0
		return hour, minute, !isBare && (isOnTheClock || isEndOfDay)
	}
	isValid = hour <= 12 && minute <= 59
	if half == "晚上" && hour%12 == 0 { // "12 at night" is not noon
		return 24, minute, isValid
	}
	hour %= 12
	if half == "p" || half == "下午" || half == "晚上" {
		hour += 12
	}
	return hour, minute, isValid
}

// zone fails for an abbreviation that can mean several zones, such as CST.
func (w writtenTime) zone(fallback *time.Location) (*time.Location, error) {
	name := w["zone"]
	if parts := offset.FindStringSubmatch(strings.ToUpper(name)); parts != nil {
		east := time.Duration(number(parts[2]))*time.Hour + time.Duration(number(parts[3]))*time.Minute
		if parts[1] == "-" {
			east = -east
		}
		return time.FixedZone(name, int(east.Seconds())), nil
	}
	switch strings.ToUpper(name) {
	case "":
		return fallback, nil
	case "Z", "UTC":
		return time.UTC, nil
	}
	return time.LoadLocation(name)
}

// fitsDay reports whether t agrees with each part of a date that the text has.
func (w writtenTime) fitsDay(t time.Time) bool {
	fits := func(layout, part string) bool {
		return w[part] == "" || strings.EqualFold(t.Format(layout), strings.TrimPrefix(w[part], "0"))
	}
	return fits("Mon", "weekday") && fits("Jan", "month") && fits("1", "monthNumber") && fits("2", "day") && fits("2006", "year")
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // a part that is left out is zero
	return n
}
