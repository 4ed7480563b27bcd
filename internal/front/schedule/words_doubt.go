package schedule

// This file has the words that may be more of a time when they follow what a form has read.

// moreTime matches those that say when even if they stand alone.
var moreTime = oneOf(
	`\d`,
	zone,
	qualifier,
	clockWords.pattern,
	dayWords.pattern,
	partsAfterClock.pattern,
	partsBeforeClock.pattern+` *`+clockWords.pattern,
	chinesePartOfDay,
	chineseAmount,
	chineseRepetition,
)

const (
	chinesePartOfDay  = `(?:凌晨|上午|早上|中午)[\s,]`
	chineseAmount     = number + `+(?:\s|小时|[分号刻])`
	chineseRepetition = `每(?:个?小时|个?[周月]|` + number + `)`
)

// joiner is a word or a mark that may tie more of a time to what was read, as in "9:00 and 17:00".
const (
	joiner = `(?:` + englishJoiner + `|` + otherJoiner + `)`

	englishJoiner = `(?:and|or|to|from|between|at|on|in|for|of|the|every|each|only|but|not|also|then|plus|this|next|` +
		`last|first|other|after|before|past|beginning|through)\b`
	otherJoiner = `[-~+&/:@和及与或到至从在的第差过零仅只]|以及|还有|直到|[下本这]个?`
)

// zone names a time zone. No form reads one, since every schedule is in the configured zone.
const (
	zone = shortZone + `|` + zoneOffset + `|` + zoneSetting + `|` + databaseZone + `|` + englishZone + `|` + chineseZone

	shortZone    = `(?:utc|gmt|[ecmp][sd]?t|[cew]es?t|a[ecw][sd]t|nz[sd]t|[bijk]st|hkt|sgt|msk|sast|wib|ict|brt|z|eastern|pacific)\b`
	zoneOffset   = `(?:utc|gmt)\d`
	zoneSetting  = `(?:cron_)?tz *=|time *zone\b`
	databaseZone = `(?:africa|america|asia|atlantic|australia|europe|etc|us)/[a-z]`
	// englishZone matches "Berlin time" and "New York time".
	englishZone = `(?:(?:new|hong|los|san|central|mountain|china|japan|us) +)?[a-z]+(?: +standard)? +time\b`
	// chineseZone matches "北京时间" and "东八区".
	chineseZone = `(?:当地|本地|北京|中国|香港|东京|日本|伦敦|纽约|美国|美[东西])时间|\p{Han}{2,5}时间[\s,)]|[东西].{1,2}区`
)

// qualifier changes a schedule in a way that no form reads, as in "except holidays".
const (
	qualifier = englishQualifier + `|` + chineseQualifier

	englishQualifier = `(?:except|excluding|until|till|starting|during|once|hourly|weekly|biweekly|fortnightly|monthly|yearly|` +
		`afternoon|evening|night|o'clock|sharp|ago|and +a +half|[ap] m)\b`
	chineseQualifier = `下午|晚上|整点|除了|除非|节假日|隔周|[单双]周|每隔|开始[\s,]|起[\s,]|左右|[之以][前后]|半[\s,]`
)

// period is a stretch of the calendar, which says when only after a joiner, as in "next week".
const (
	period = englishPeriod + `|` + englishMonth + `|周|月|星期`

	englishPeriod = `(?:(?:a|an|one|two|three|four) +)?(?:minute|hour|day|week|month|year|morning|afternoon|evening|night)s?\b`
)
