package schedule

import (
	"strings"
	"unicode/utf8"
)

// A form reads only the start of a text, and the rest is taken for the prompt. If that rest could be more of the
// time, the schedule would run at times that nobody asked for: "daily 9:00 except sundays" would run on Sundays.
// This file finds such texts, so that they are refused. A colon or a line break before the prompt settles the doubt.

// isInDoubt reports whether a folded text might be meant otherwise than as this WHEN part and the rest.
func isInDoubt(when, rest string, said saying) bool {
	switch {
	case twentyOrTuesday().MatchString(when):
		return true
	case settledStart().MatchString(rest), listStart().MatchString(rest):
		return false
	}
	return isCutInWrongPlace(when, rest, said) || startsWithMoreTime(rest, said)
}

var (
	// twentyOrTuesday matches "每周一二十点", which is Monday at 20:00, or Monday and Tuesday at 10:00.
	twentyOrTuesday = anywhere(`(?:周|星期|礼拜)` + chineseWeekday + `+二十[一二三]?[点时]`)
	// settledStart matches a line break, or a colon that does not lead to more digits.
	settledStart = leading(` *(?:\n|:(?:\D|$))`)
	// listStart matches the "1." of a numbered list, which is no time.
	listStart = leading(`[ ,]*1(?:[.)] |、)`)
)

// isCutInWrongPlace reports whether the end of the WHEN part belongs together with what follows it.
func isCutInWrongPlace(when, rest string, said saying) bool {
	lastCharacter, _ := utf8.DecodeLastRuneInString(when)
	acrossCut := string(lastCharacter) + rest
	endsWithDays := said["days"] != "" && strings.HasSuffix(when, said["days"])

	cutsWord := cutWord().MatchString(acrossCut)
	dayMayBeInPrompt := endsWithDays && runOn().MatchString(acrossCut)
	cronLineGoesOn := said["cron"] != "" && sixthField().MatchString(rest)
	return cutsWord || dayMayBeInPrompt || cronLineGoesOn
}

var (
	// cutWord matches the last character of the time and what follows, if they belong together: "9:30p", "9点10个问题".
	cutWord = leading(`[!-~](?:[^\s,.:;[:^ascii:]]|[.:]\w)|` + number + `[个条份篇件项次刻秒]`)
	// runOn matches Chinese that goes on with no break, so that the day in "9点 明天的会议" may be the prompt's.
	// The square is what fold puts in place of an ordinary word.
	runOn = leading(`\p{Han}[\p{Han}□]`)
	// sixthField matches one more field after a cron line, as other programs have for seconds or years.
	sixthField = leading(` +` + cronField + `(?:[\s#:]|$)`)
)

// startsWithMoreTime reports whether the prompt begins with words that say when.
func startsWithMoreTime(rest string, said saying) bool {
	daysAreKnown := said["days"] != "" || said["cron"] != ""
	if daysAreKnown {
		rest = strings.TrimPrefix(rest, harmlessStart().FindString(rest))
	}
	return doubtfulStart().MatchString(rest)
}

var (
	// harmlessStart only describes the work once the days are known, as in "fridays 17:00 weekly report".
	harmlessStart = leading(`[ ,]*(?:(?:daily|weekly|monthly|today|tomorrow)\b|每日|今[天日晚]|明[天日])`)
	// doubtfulStart matches words that say when, behind any punctuation: "UTC", "and 17:00", "next week".
	doubtfulStart = leading(`[\s,、。.;(\[]*` + oneOf(moreTime, `(?:`+joiner+` *)+`+oneOf(moreTime, period)))
)
