package schedule

import "time"

// spanWords are lengths of time. Several add up, as in "1h30m".
var spanWords = newVocabulary([]phrase[time.Duration]{
	{`half +(?:an +)?hour|半个?(?:小时|钟头)`, always(30 * time.Minute)},
	{`an +hour`, always(time.Hour)},
	{`a +minute`, always(time.Minute)},
	{`(` + number + `) *个半(?:小时|钟头)`, func(groups []string) time.Duration { return times(time.Hour)(groups) + 30*time.Minute }},
	{`(` + number + `) *(?:seconds?|secs?|s|秒钟?)`, times(time.Second)},
	{`(` + number + `) *(?:minutes?|mins?|m|分钟?)`, times(time.Minute)},
	{`(` + number + `) *(?:hours?|hrs?|h|个?小时|个钟头)`, times(time.Hour)},
	{`(` + number + `) *(?:days?|d|天)`, times(oneDay)},
})

func times(unit time.Duration) func([]string) time.Duration {
	return func(groups []string) time.Duration { return time.Duration(valueOf(groups[1])) * unit }
}

// longestSpan keeps a sum of spans far from overflowing.
const longestSpan = 10 * 366 * oneDay

var oneSpan = anywhere(spanWords.pattern)

func sumOfSpans(text string) (time.Duration, error) {
	var sum time.Duration
	for _, span := range oneSpan().FindAllString(text, -1) {
		sum += spanWords.read(span)
		if sum > longestSpan {
			return 0, ErrUnreadable
		}
	}
	return sum, nil
}
