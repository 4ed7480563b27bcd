package schedule

import (
	"strconv"
	"strings"

	"github.com/robfig/cron/v3"
)

// The shape of a cron line. The library alone would also take a zone, "@every" and an empty list.
const (
	cronValue = `(?:\d+|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|sun|mon|tue|wed|thu|fri|sat)`
	cronRange = `(?:[*?]|` + cronValue + `(?:-` + cronValue + `)?)(?:/\d+)?`
	cronField = cronRange + `(?:,` + cronRange + `)*`
	cronLine  = `(?:@[a-z]+|` + cronField + `(?: +` + cronField + `){4})`
)

var (
	wholeCronLine = whole(cronLine)
	cronStep      = anywhere(`/(\d+)`)
	rangeToSunday = whole(`(?:([0-6]|mon|tue|wed|thu|fri|sat)-7|([1-6]|mon|tue|wed|thu|fri|sat)-sun)`)
)

// longestSteps has the longest step of each field. The library would take "*/90" minutes for every hour.
var longestSteps = [...]int{60, 24, 31, 12, 7}

const weekdayField = 4

// parseCron reads five fields, or a name such as "@daily".
//
// If both the day of the month and the weekday are restricted, either of them is enough for a run. To the library a
// step such as "*/2" is a restriction too, while Vixie cron would then need both to fit.
func parseCron(line string) (calendar, error) {
	if !wholeCronLine().MatchString(line) {
		return calendar{}, ErrUnreadable
	}
	fields := strings.Fields(line)
	for i, field := range fields {
		if hasStepOver(field, longestSteps[i]) {
			return calendar{}, ErrUnreadable
		}
		if i == weekdayField {
			fields[i] = withSundayAsZero(field)
		}
	}
	line = strings.Join(fields, " ")
	parsed, err := cron.ParseStandard(line)
	spec, isSpec := parsed.(*cron.SpecSchedule)
	if err != nil || !isSpec {
		return calendar{}, ErrUnreadable
	}
	return calendar{line, spec}, nil
}

func hasStepOver(field string, longest int) bool {
	for _, groups := range cronStep().FindAllStringSubmatch(field, -1) {
		step, err := strconv.Atoi(groups[1])
		if err != nil || step > longest {
			return true
		}
	}
	return false
}

// withSundayAsZero rewrites a field in which Sunday ends the week, since the library only knows it as 0.
func withSundayAsZero(field string) string {
	items := strings.Split(field, ",")
	for i, item := range items {
		if item == "7" {
			items[i] = "0"
		} else {
			items[i] = rangeToSunday().ReplaceAllString(item, "${1}${2}-6,0")
		}
	}
	return strings.Join(items, ",")
}
