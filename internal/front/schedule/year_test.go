package schedule

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// Lord Howe moves by half an hour, Santiago and Havana at midnight, Nuuk into the next date, and Troll by two hours.
var zones = []string{
	"Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "America/Havana", "America/Nuuk",
	"Antarctica/Troll", "Asia/Shanghai",
}

// reading is what the clocks show.
type reading struct {
	day, hour, minute int
	weekday           time.Weekday
}

func (r reading) isAt(hour, minute int) bool {
	return r.hour == hour && r.minute == minute
}

// A twin says in plain Go what a rule means, and shares no code with the package.
type twin struct {
	words string
	// atTimes is for times of day, each of which runs once. whenever runs each time that the clocks show it.
	atTimes, whenever func(reading) bool
	every             time.Duration
}

var twins = []twin{
	{words: "daily 2:30", atTimes: func(r reading) bool { return r.isAt(2, 30) }},
	{words: "daily 1:45", atTimes: func(r reading) bool { return r.isAt(1, 45) }},
	{words: "每天2点15", atTimes: func(r reading) bool { return r.isAt(2, 15) }},
	{words: "@daily", atTimes: func(r reading) bool { return r.isAt(0, 0) }},
	{words: "saturday 23:30", atTimes: func(r reading) bool { return r.isAt(23, 30) && r.weekday == time.Saturday }},
	{words: "weekdays 9:00", atTimes: func(r reading) bool { return r.isAt(9, 0) && r.weekday != time.Saturday && r.weekday != time.Sunday }},
	{words: "monthly 31 2:00", atTimes: func(r reading) bool { return r.isAt(2, 0) && r.day == 31 }},
	{words: "0 2 13 * 7", atTimes: func(r reading) bool { return r.isAt(2, 0) && (r.day == 13 || r.weekday == time.Sunday) }},
	{words: "*/15 0-3,23 * * *", atTimes: func(r reading) bool { return r.minute%15 == 0 && (r.hour <= 3 || r.hour == 23) }},
	{words: "hourly", whenever: func(r reading) bool { return r.minute == 0 }},
	{words: "*/30 * * * 6,0", whenever: func(r reading) bool { return r.minute%30 == 0 && r.weekday%6 == 0 }},
	{words: "every 105 minutes", every: 105 * time.Minute},
}

// tick divides every time of the twins and every change of the clocks.
const tick = 15 * time.Minute

// runs watches the clocks from start to end.
func (w twin) runs(start, end time.Time) []time.Time {
	read := func(t time.Time) reading { return reading{t.Day(), t.Hour(), t.Minute(), t.Weekday()} }
	shown := func(t time.Time) time.Time {
		_, offset := t.Zone()
		return t.UTC().Add(time.Duration(offset) * time.Second)
	}
	var runs []time.Time
	latestShown := shown(start)
	for now := start.Add(tick); now.Before(end); now = now.Add(tick) {
		isRun := w.whenever != nil && w.whenever(read(now)) || w.every > 0 && now.Sub(start)%w.every == 0
		for latestShown.Before(shown(now)) {
			latestShown = latestShown.Add(tick)
			isRun = isRun || w.atTimes != nil && w.atTimes(read(latestShown))
		}
		if isRun {
			runs = append(runs, now)
		}
	}
	return runs
}

func mustParse(t *testing.T, words string, now time.Time) Rule {
	t.Helper()
	request, err := Parse(words+" run the tests", now)
	if err != nil {
		t.Fatalf("%s: %v", words, err)
	}
	rule, err := ParseRule(request.Rule.String())
	if err != nil {
		t.Fatal(err)
	}
	return rule
}

func TestAYearOfSchedules(t *testing.T) {
	t.Parallel()
	for i, name := range zones {
		t.Run(name, func(t *testing.T) {
			start := time.Date(2028, time.January, 1, 0, 0, 0, 0, zoneNamed(t, name))
			end := start.AddDate(1, 0, 1)
			actions := map[Action]int{}
			for _, twin := range twins {
				rule := mustParse(t, twin.words, start)
				want := twin.runs(start, end.AddDate(0, 3, 0))
				checkNext(t, rule, start, end, want)
				checkDaemon(t, rule, want, end, rand.New(rand.NewPCG(1, uint64(i))), actions)
			}
			if actions[Run] == 0 || actions[RunLate] == 0 || actions[Skip] == 0 {
				t.Errorf("the year lacks a kind of decision: %v", actions)
			}
		})
	}
}

// checkNext asks at every tick around each change of the clocks, and not only at the times of runs.
func checkNext(t *testing.T, rule Rule, start, end time.Time, want []time.Time) {
	for now := start; now.Before(end); now = now.Add(tick) {
		for !want[0].After(now) {
			want = want[1:]
		}
		if offsetOf(now.Add(-oneDay)) == offsetOf(now.Add(oneDay)) {
			continue
		}
		if got := rule.Next(now); got != want[0] {
			t.Fatalf("%s: after %s comes %s, want %s", rule, now, got, want[0])
		}
	}
}

// checkDaemon plays a daemon that is sometimes down and whose runs are sometimes slow. It keeps only the time that is
// due, and every time of want must be settled by exactly one of its decisions.
func checkDaemon(t *testing.T, rule Rule, want []time.Time, end time.Time, random *rand.Rand, actions map[Action]int) {
	rarelyUpTo := func(longest time.Duration) time.Duration {
		if random.IntN(20) > 0 {
			return 0
		}
		return time.Duration(random.Int64N(int64(longest)))
	}
	var busyUntil time.Time
	for due := want[0]; due.Before(end); {
		downtime := rarelyUpTo(3 * oneDay)
		now := due.Add(time.Second + downtime).In(end.Location())
		isBusy := now.Before(busyUntil)
		got := Decide(rule, due.UTC(), now, isBusy)

		passed := slices.IndexFunc(want, now.Before)
		expected := Decision{Action: Run, For: want[passed-1], Missed: passed - 1, Next: want[passed]}
		if now.Sub(expected.For) > time.Minute {
			expected.Action = RunLate
		}
		if isBusy {
			expected.Action = Skip
		}
		if got != expected {
			t.Fatalf("%s at %s: %v, want %v", rule, now, got, expected)
		}

		if got.Action != Skip {
			busyUntil = now.Add(rarelyUpTo(2 * oneDay))
		}
		actions[got.Action]++
		want = want[passed:]
		due = got.Next
	}
}

func TestRunsAroundAChangeOfTheClocks(t *testing.T) {
	const layout = "2006-01-02 15:04 -07"
	for _, test := range []struct {
		words, now string
		want       []string
	}{
		{"daily 2:30", "2027-03-27 12:00 +01", []string{"2027-03-28 03:00 +02", "2027-03-29 02:30 +02"}},
		{"daily 2:30", "2027-10-30 12:00 +02", []string{"2027-10-31 02:30 +02", "2027-11-01 02:30 +01"}},
		{"daily 2:30", "2027-10-31 02:10 +01", []string{"2027-11-01 02:30 +01"}},
		{"tomorrow 2:30", "2027-03-27 12:00 +01", []string{"2027-03-28 03:00 +02"}},
		{"tomorrow 2:30", "2027-10-30 12:00 +02", []string{"2027-10-31 02:30 +02"}},
		{"hourly", "2027-10-31 01:10 +02", []string{"2027-10-31 02:00 +02", "2027-10-31 02:00 +01", "2027-10-31 03:00 +01"}},
		{"*/30 * * * *", "2027-03-28 01:10 +01", []string{"2027-03-28 01:30 +01", "2027-03-28 03:00 +02", "2027-03-28 03:30 +02"}},
		{"every 2h", "2027-03-28 01:10 +01", []string{"2027-03-28 04:10 +02", "2027-03-28 06:10 +02"}},
	} {
		now, err := time.Parse(layout, test.now)
		if err != nil {
			t.Fatal(err)
		}
		run := now.In(zoneNamed(t, "Europe/Berlin"))
		rule := mustParse(t, test.words, run)
		for _, want := range test.want {
			run = rule.Next(run)
			if got := run.Format(layout); got != want {
				t.Errorf("%s from %s: %s, want %s", test.words, test.now, got, want)
			}
		}
	}
}

func TestASingleRunIsLateAfterAMinuteAndThenOver(t *testing.T) {
	rule := mustParse(t, "15:00", monday)
	due := rule.Next(monday)
	for delay, action := range map[time.Duration]Action{0: Run, time.Minute: Run, time.Minute + 1: RunLate, 400 * oneDay: RunLate} {
		if got := Decide(rule, due, due.Add(delay), false); got != (Decision{Action: action, For: due}) {
			t.Errorf("after %s: %v", delay, got)
		}
	}
}

func TestYearsOfDowntimeMakeOneRun(t *testing.T) {
	due := time.Date(2027, time.January, 4, 9, 0, 0, 0, zoneNamed(t, "Europe/Berlin"))
	last := due.AddDate(3, 0, 0)
	want := Decision{Action: RunLate, For: last, Missed: int(last.Sub(due) / MinInterval), Next: last.Add(MinInterval)}
	for _, words := range []string{"*/5 * * * *", "every 5m"} {
		rule := mustParse(t, words, due.Add(-MinInterval))
		if got := Decide(rule, due, last.Add(2*time.Minute), false); got != want {
			t.Errorf("%s: %v, want %v", words, got, want)
		}
	}
}
