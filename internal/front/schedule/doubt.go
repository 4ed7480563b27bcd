package schedule

import (
	"strings"
	"unicode/utf8"
)

// A prompt may not begin with what could be more of the time, since the schedule might then be half read. A colon or a
// line break before the prompt settles the doubt.

const (
	// joiner is a word that may tie more of a time to what was read.
	joiner = `(?:(?:and|or|to|from|between|at|on|in|for|of|the|every|each|only|but|not|also|then|plus|this|next|` +
		`last|first|other|after|before|past|beginning|through)\b|` +
		`[-~+&/:@和及与或到至从在的第差过零仅只]|以及|还有|直到|[下本这]个?)`

	zone = `(?:utc|gmt|[ecmp][sd]?t|[cew]es?t|a[ecw][sd]t|nz[sd]t|[bijk]st|hkt|sgt|msk|sast|wib|ict|brt|z|eastern|pacific)\b|(?:utc|gmt)\d|` +
		`(?:cron_)?tz *=|time *zone\b|(?:africa|america|asia|atlantic|australia|europe|etc|us)/[a-z]|` +
		`(?:(?:new|hong|los|san|central|mountain|china|japan|us) +)?[a-z]+(?: +standard)? +time\b|` +
		`(?:当地|本地|北京|中国|香港|东京|日本|伦敦|纽约|美国|美[东西])时间|\p{Han}{2,5}时间[\s,)]|[东西].{1,2}区`

	// qualifier changes a schedule in a way that no form reads.
	qualifier = `(?:except|excluding|until|till|starting|during|once|hourly|weekly|biweekly|fortnightly|monthly|yearly|` +
		`afternoon|evening|night|o'clock|sharp|ago|and +a +half|[ap] m)\b|` +
		`下午|晚上|整点|除了|除非|节假日|隔周|[单双]周|每隔|开始[\s,]|起[\s,]|左右|[之以][前后]|半[\s,]`

	// period is a stretch of the calendar, which says when only after a joiner, as in "next week".
	period = `(?:(?:a|an|one|two|three|four) +)?(?:minute|hour|day|week|month|year|morning|afternoon|evening|night)s?\b|` +
		englishMonth + `|周|月|星期`
)

var (
	moreTime = oneOf(
		`\d`, zone, qualifier, clockWords.pattern, dayWords.pattern, partsAfterClock.pattern,
		partsBeforeClock.pattern+` *`+clockWords.pattern,
		`(?:凌晨|上午|早上|中午)[\s,]`,
		number+`+(?:\s|小时|[分号刻])`,
		`每(?:个?小时|个?[周月]|`+number+`)`,
	)
	doubtfulStart = leading(`[\s,、。.;(\[]*` + oneOf(moreTime, `(?:`+joiner+` *)+`+oneOf(moreTime, period)))

	// harmlessStart only describes the work once the days are known, as in "fridays 17:00 weekly report".
	harmlessStart = leading(`[ ,]*(?:(?:daily|weekly|monthly|today|tomorrow)\b|每日|今[天日晚]|明[天日])`)
	listStart     = leading(`[ ,]*1(?:[.)] |、)`)
	sixthField    = leading(` +` + cronField + `(?:[\s#:]|$)`)
	settledStart  = leading(` *(?:\n|:(?:\D|$))`)

	// cutWord matches the last character of the time and what follows, if they belong together: "9:30p", "9点10个问题".
	cutWord = leading(`[!-~](?:[^\s,.:;[:^ascii:]]|[.:]\w)|` + number + `[个条份篇件项次刻秒]`)
	// twentyOrTuesday matches "每周一二十点", which is Monday at 20:00, or Monday and Tuesday at 10:00.
	twentyOrTuesday = anywhere(`(?:周|星期|礼拜)` + chineseWeekday + `+二十[一二三]?[点时]`)
	// runOn matches Chinese that goes on with no break, so that the day in "9点 明天的会议" may be the prompt's.
	runOn = leading(`\p{Han}[\p{Han}□]`)
)

// isInDoubt reports whether a folded text might be meant otherwise than as this WHEN part and the rest.
func isInDoubt(when, rest string, said saying) bool {
	lastCharacter, _ := utf8.DecodeLastRuneInString(when)
	seam := string(lastCharacter) + rest
	isCron := said["cron"] != ""
	hasDays := said["days"] != ""
	endsWithDays := hasDays && strings.HasSuffix(when, said["days"])

	switch {
	case twentyOrTuesday().MatchString(when):
		return true
	case settledStart().MatchString(rest), listStart().MatchString(rest):
		return false
	case cutWord().MatchString(seam), endsWithDays && runOn().MatchString(seam), isCron && sixthField().MatchString(rest):
		return true
	case hasDays, isCron:
		return doubtfulStart().MatchString(strings.TrimPrefix(rest, harmlessStart().FindString(rest)))
	default:
		return doubtfulStart().MatchString(rest)
	}
}
