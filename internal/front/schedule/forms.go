package schedule

import "time"

// A form is one shape of the WHEN part. Its reader finds what was said by the names of the pattern's groups.
type form struct {
	pattern matcher
	read    func(said saying, now time.Time) (timing, error)
}

// saying has the text of each named group of a form.
type saying map[string]string

var (
	// filler is the small words that may lead a day or a time.
	filler = `[\s,的]*(?:(?:every|each|at|on|@)\s+|在\s*)*`

	daysPattern  = filler + `(?P<days>` + dayWords.pattern + `)`
	clockPattern = filler + `(?:(?P<before>` + partsBeforeClock.pattern + `)` + filler + `)?` + oneOf(
		`(?P<clock>`+clockWords.pattern+`)(?: *(?P<after>`+partsAfterClock.pattern+`))?`,
		`(?P<loose>`+looseClockWords.pattern+`) *(?P<after>`+partsAfterClock.pattern+`)`,
	)
	spanPattern = `(?P<span>` + spanWords.pattern + `(?:(?: +and +| *)` + spanWords.pattern + `)*)`
	cronPattern = `(?:cron:? +)?` + oneOf("[\"'`]+ *(?P<cron>"+cronLine+") *[\"'`]+", `(?P<cron>`+cronLine+`)`)
)

// forms are tried in order, and the first that fits decides.
var forms = []form{
	{leading(daysPattern + clockPattern), readTimeOfDay},
	{leading(clockPattern + ` *,? *(?:(?:every|each|on) +)?(?P<days>` + dayWords.pattern + `)`), readTimeOfDay},
	{leading(clockPattern), readTimeOfDay},
	{leading(`hourly|(?:every|each) +hour(?: +on +the +hour)?|每个?(?:小时|整点)(?:整点|一次)?`), readAs("0 * * * *")},
	{leading(`(?:every|each) +(?:minute|second)|每分钟|每秒钟?`), readAs("* * * * *")},
	{leading(`(?:@?every|each|每隔?) *` + spanPattern + `(?:一次)?`), readInterval},
	{leading(`(?:in|after) +` + spanPattern + `(?: +from +now)?`), readDelay},
	{leading(`过? *` + spanPattern + ` *(?:[以之]?后|later|from +now)`), readDelay},
	{leading(cronPattern), readCron},
}

// match returns the start of a folded text that has this form, and what it says. It is empty if there is none.
func (f form) match(folded string) (string, saying) {
	groups := f.pattern().FindStringSubmatch(folded)
	if groups == nil {
		return "", nil
	}
	said := saying{}
	for i, name := range f.pattern().SubexpNames() {
		if name != "" && groups[i] != "" {
			said[name] = groups[i]
		}
	}
	return groups[0], said
}

func readTimeOfDay(said saying, now time.Time) (timing, error) {
	days := dayWords.read(said["days"])
	clock := clockWords.read(said["clock"])
	if said["loose"] != "" {
		clock = looseClockWords.read(said["loose"])
	}
	clock, err := clock.within(days.part, partsBeforeClock.read(said["before"]), partsAfterClock.read(said["after"]))
	if err != nil {
		return nil, err
	}
	return days.timingAt(clock, now)
}

func readInterval(said saying, now time.Time) (timing, error) {
	length, err := sumOfSpans(said["span"])
	if err != nil {
		return nil, err
	}
	return newInterval(length, now.Truncate(time.Minute))
}

func readDelay(said saying, now time.Time) (timing, error) {
	length, err := sumOfSpans(said["span"])
	return once{now.Add(length).Truncate(time.Second)}, err
}

func readCron(said saying, now time.Time) (timing, error) {
	calendar, err := parseCron(said["cron"])
	if err != nil {
		return nil, err
	}
	return calendar, calendar.check(now)
}

// readAs is the reader of a form that means one cron line.
func readAs(line string) func(saying, time.Time) (timing, error) {
	return func(_ saying, now time.Time) (timing, error) { return readCron(saying{"cron": line}, now) }
}
