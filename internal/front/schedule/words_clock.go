package schedule

// clockTime is a time of day. Hour 24 is the midnight that ends the day.
type clockTime struct {
	hour, minute int
}

var clockWords = newVocabulary([]phrase[clockTime]{
	{`(\d{1,2}) ?: ?(\d\d)(?::00)?`, hourAndMinute},
	{`(` + number + `) *[点时] *半钟?`, hourAnd(30)},
	{`(` + number + `) *[点时] *[一1]刻钟?`, hourAnd(15)},
	{`(` + number + `) *[点时] *[三3]刻钟?`, hourAnd(45)},
	{`(` + number + `) *[点时] *(` + number + `) *分整?`, hourAndMinute},
	{`(` + number + `) *[点时](\d\d|[二三四五]?十[一二三四五六七八九]?|零[一二三四五六七八九])`, hourAndMinute},
	{`(` + number + `) *[点时]钟?整?`, hourAnd(0)},
	{`noon|midday`, always(clockTime{hour: 12})},
	{`midnight`, always(clockTime{hour: 24})},
})

// looseClockWords are times only with a part of the day after them, as in "9am".
var looseClockWords = newVocabulary([]phrase[clockTime]{
	{`(\d{1,2})(?:\.(\d\d))?`, hourAndMinute},
})

func hourAndMinute(groups []string) clockTime {
	return clockTime{valueOf(groups[1]), valueOf(groups[2])}
}

func hourAnd(minute int) func([]string) clockTime {
	return func(groups []string) clockTime { return clockTime{valueOf(groups[1]), minute} }
}

// dayPart is the hours that a word such as "pm" allows. The zero value stands for no such word.
type dayPart struct {
	firstHour, lastHour int
}

var (
	morning   = dayPart{1, 11}
	afternoon = dayPart{12, 23}
	evening   = dayPart{16, 24}
)

// partsBeforeClock stand before a time, and partsAfterClock after it.
var (
	partsBeforeClock = newVocabulary([]phrase[dayPart]{
		{`凌晨`, always(dayPart{0, 6})},
		{`mornings?|上午|早上|早晨|清晨|早`, always(morning)},
		{`中午`, always(dayPart{11, 14})},
		{`afternoons?|下午`, always(afternoon)},
		{`evenings?|nights?|傍晚|晚上|夜里|晚`, always(evening)},
	})
	partsAfterClock = newVocabulary([]phrase[dayPart]{
		{`a\.m\.?|am\b`, always(dayPart{0, 11})},
		{`p\.m\.?|pm\b`, always(afternoon)},
		{`in +the +morning\b`, always(morning)},
		{`in +the +afternoon\b`, always(afternoon)},
		{`in +the +evening\b|at +night\b`, always(evening)},
	})
)

// within returns the time on a 24-hour clock, given the parts of the day that were said with it.
func (c clockTime) within(parts ...dayPart) (clockTime, error) {
	hours := []int{c.hour}
	switch {
	case c.hour == 12:
		hours = append(hours, 0, 24)
	case c.hour > 0 && c.hour < 12:
		hours = append(hours, c.hour+12)
	}
	for _, hour := range hours {
		if hour <= 24 && c.minute < 60 && allAllow(parts, hour) {
			return clockTime{hour, c.minute}, nil
		}
	}
	return clockTime{}, ErrUnreadable
}

func allAllow(parts []dayPart, hour int) bool {
	for _, part := range parts {
		wasSaid := part != dayPart{}
		if wasSaid && (hour < part.firstHour || hour > part.lastHour) {
			return false
		}
	}
	return true
}
