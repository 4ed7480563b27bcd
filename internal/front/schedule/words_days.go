package schedule

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// dayKind is a way to name days.
type dayKind int

const (
	unnamed  dayKind = iota // no day was named: the next that has the time
	daily                   // every day
	weekly                  // days.weekdays
	monthly                 // days.day of every month
	relative                // days.ahead days from today
	dated                   // days.day of days.month, in days.year or else when it next comes
)

// days are the days on which a time of day is meant.
type days struct {
	kind             dayKind
	weekdays         []time.Weekday
	ahead            int
	year, month, day int
	// part is set by a word that also names a part of the day, such as "tonight".
	part dayPart
}

const (
	englishWeekday = `(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|wed|thur?s?|fri|sat|sun)\b`
	englishRange   = `-|~|to\b|through\b|thru\b`
	englishList    = englishWeekday + `(?: *(?:` + englishRange + `|, *and\b|and\b|[,/&、])? *` + englishWeekday + `)*`

	chineseWeek    = `(?:每个?)?(?:周|星期|礼拜)`
	chineseWeekday = `[一二三四五六日天]`
	chineseRange   = `[-~到至]`
	chineseList    = chineseWeek + chineseWeekday +
		`(?:(?: *(?:` + chineseRange + `|[,、/和及与]) *)?(?: *` + chineseWeek + `)?` + chineseWeekday + `)*`

	englishMonth = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|` +
		`oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b`
	englishDay  = `(\d{1,2})(?:st|nd|rd|th)?\b`
	englishYear = `(?:,? +(\d{4})\b)?`
)

var (
	workingDays = days{kind: weekly, weekdays: []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}}
	weekend     = days{kind: weekly, weekdays: []time.Weekday{time.Saturday, time.Sunday}}
)

var dayWords = newVocabulary([]phrase[days]{
	{`(?:daily|every *day|each +day)\b|每一?天|每日|天天`, always(days{kind: daily})},
	{`(?:every|each) +morning\b|每早`, always(days{kind: daily, part: morning})},
	{`(?:every|each) +afternoon\b`, always(days{kind: daily, part: afternoon})},
	{`(?:every|each) +(?:evening|night)\b|每晚`, always(days{kind: daily, part: evening})},
	{`(?:week|work|working +)days?\b|(?:每个?)?工作日(?:每天)?`, always(workingDays)},
	{`weekends?\b|(?:每个?)?周末`, always(weekend)},
	{`(?:(?:weekly|every +week) +(?:on +)?)?(` + englishList + `)`, listedWeekdays},
	{`(` + chineseList + `)(?:每天)?`, listedWeekdays},
	{`(?:monthly|every +month) +(?:on +)?(?:the +|day +)?` + englishDay, dayOfEachMonth},
	{`每个?月的? *(` + number + `) *[号日]`, dayOfEachMonth},

	{`today\b|今天|今日`, always(days{kind: relative})},
	{`tonight\b|今晚`, always(days{kind: relative, part: evening})},
	{`tomorrow\b|明天|明日`, always(days{kind: relative, ahead: 1})},
	{`明早`, always(days{kind: relative, ahead: 1, part: morning})},
	{`明晚`, always(days{kind: relative, ahead: 1, part: evening})},
	{`(?:the +)?day +after +tomorrow\b|后天`, always(days{kind: relative, ahead: 2})},
	{`大后天`, always(days{kind: relative, ahead: 3})},

	{`(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:t|\b)`, yearMonthDay},
	{`(?:(\d{4}) *年 *)?(` + number + `) *月 *(` + number + `) *[号日]`, yearMonthDay},
	{englishMonth + ` +` + englishDay + englishYear, func(groups []string) days { return englishDate(groups[3], groups[1], groups[2]) }},
	{englishDay + ` +` + englishMonth + englishYear, func(groups []string) days { return englishDate(groups[3], groups[2], groups[1]) }},
})

func dayOfEachMonth(groups []string) days {
	return days{kind: monthly, day: valueOf(groups[1])}
}

func yearMonthDay(groups []string) days {
	return days{kind: dated, year: valueOf(groups[1]), month: valueOf(groups[2]), day: valueOf(groups[3])}
}

var monthNames = []string{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"}

func englishDate(year, month, day string) days {
	return days{kind: dated, year: valueOf(year), month: 1 + slices.Index(monthNames, month[:3]), day: valueOf(day)}
}

var weekdayNames = map[string]time.Weekday{
	"mon": time.Monday, "一": time.Monday,
	"tue": time.Tuesday, "二": time.Tuesday,
	"wed": time.Wednesday, "三": time.Wednesday,
	"thu": time.Thursday, "四": time.Thursday,
	"fri": time.Friday, "五": time.Friday,
	"sat": time.Saturday, "六": time.Saturday,
	"sun": time.Sunday, "日": time.Sunday, "天": time.Sunday,
}

// listItem matches a weekday of a list, and before it the word that makes it the end of a range.
var listItem = anywhere(`(?:(` + oneOf(englishRange, chineseRange) + `) *(?:` + chineseWeek + `)?)?` +
	`(mon|tue|wed|thu|fri|sat|sun|` + chineseWeekday + `)`)

func listedWeekdays(groups []string) days {
	var weekdays []time.Weekday
	var day time.Weekday
	for _, item := range listItem().FindAllStringSubmatch(groups[1], -1) {
		endsRange := item[1] != ""
		named := weekdayNames[item[2]]
		for endsRange && day != named {
			weekdays = append(weekdays, day)
			day = (day + 1) % 7
		}
		day = named
		weekdays = append(weekdays, day)
	}
	return days{kind: weekly, weekdays: weekdays}
}

// weekdayField returns the weekdays as a field of a cron line.
func (d days) weekdayField() string {
	var numbers []string
	for day := range 7 {
		if slices.Contains(d.weekdays, time.Weekday(day)) {
			numbers = append(numbers, strconv.Itoa(day))
		}
	}
	return strings.Join(numbers, ",")
}
