package transcript_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

func promptsOf(timers []transcript.Timer) string {
	var prompts []string
	for _, timer := range timers {
		prompts = append(prompts, timer.Prompt)
	}
	return strings.Join(prompts, " ")
}

// Each recording has prompts "step1", "step2" and so on. Claude was started anew before some, and asked for its
// timers in some. What is wanted here is what it then listed.
func TestTimersAreThoseThatClaudeLists(t *testing.T) {
	for _, c := range []struct {
		sessions, restarts []string
		listed             map[string]string
	}{
		{
			sessions: []string{"timers_set.2.1.358", "timers_cleared.2.1.358"},
			restarts: []string{"step9", "step13", "step18"},
			listed: map[string]string{
				"step8": "DAILY ONCE WAKE2", "step9": "DAILY ONCE", "step11": "DAILY ONCE WAKE3", "step13": "AFTERCLEAR",
				"step15": "AFTERCLEAR WAKE4", "step17": "AFTERCLEAR", "step18": "AFTERCLEAR", "step20": "AFTERCLEAR",
			},
		},
		{
			sessions: []string{"timers_set.2.1.123", "timers_cleared.2.1.123"},
			restarts: []string{"step9", "step13", "step18"},
			listed: map[string]string{
				"step8": "DAILY ONCE", "step9": "DAILY ONCE", "step11": "DAILY ONCE", "step13": "AFTERCLEAR",
				"step15": "AFTERCLEAR", "step18": "",
			},
		},
		{sessions: []string{"timers_run.2.1.358"}, restarts: []string{"step4"}, listed: map[string]string{"step4": "MINUTELY"}},
		{sessions: []string{"timers_run.2.1.123"}, listed: map[string]string{"step4": "MINUTELY"}},
	} {
		var schedule transcript.Schedule
		timers := transcript.Timers{Zone: time.UTC}
		found := map[string]string{}
		for _, session := range c.sessions {
			resumption := transcript.NewResumption(time.UTC)
			for _, r := range recorded(t, session) {
				_, step, _ := strings.Cut(r.Text, "] ")
				if step = strings.TrimSpace(step); r.IsPrompt() {
					if slices.Contains(c.restarts, step) {
						timers.Pending = resumption.TimersAt(r.Time)
					}
					found[step] = promptsOf(timers.Pending)
				}
				timers = timers.After(schedule.Sift(r))
				resumption.Add(r)
			}
		}
		for step, want := range c.listed {
			if got, wasFound := found[step]; got != want || !wasFound {
				t.Errorf("%s, %s: %q, want %q", c.sessions[0], step, got, want)
			}
		}
	}
}

func TestAWakeupEndsWhenItRuns(t *testing.T) {
	timers := transcript.Timers{Zone: time.UTC}
	var counts []int
	for _, r := range recorded(t, "schedule_wakeup.2.1.358") {
		timers = timers.After(r)
		counts = append(counts, len(timers.Pending))
	}
	if got := slices.Compact(counts); !slices.Equal(got, []int{0, 1, 0}) {
		t.Errorf("the number of timers goes %v", got)
	}
}

// timerScript writes records as 2.1.123 does, which tells the least. Claude's zone is eight hours ahead of UTC.
type timerScript struct {
	t       *testing.T
	records []transcript.Record
}

var (
	timerZone = time.FixedZone("", 8*60*60)
	midnight  = time.Date(2027, time.January, 4, 0, 0, 0, 0, timerZone)
)

const day = 24 * time.Hour

func stampAt(sinceMidnight time.Duration) string {
	return fmt.Sprintf(`"timestamp":%q,`, midnight.Add(sinceMidnight).UTC().Format(time.RFC3339))
}

func (s *timerScript) create(id, cron, prompt, flags string) {
	call := `{"type":"assistant","message":{"content":[{"type":"tool_use","id":%q,"name":"CronCreate","input":{"cron":%q,"prompt":%q}}]}}`
	report := fmt.Sprintf(`"toolUseResult":{"id":%q,"humanSchedule":"some time",%s},`, id, flags)
	s.records = append(s.records,
		decode(s.t, fmt.Sprintf(call, id, cron, prompt)),
		decode(s.t, user(stampAt(0)+report, fmt.Sprintf(`[{"type":"tool_result","tool_use_id":%q}]`, id))),
	)
}

func (s *timerScript) run(prompt string, at time.Duration) transcript.Record {
	r := decode(s.t, user(stampAt(at)+`"isMeta":true,"turnOrigin":"scheduled",`, fmt.Sprintf("%q", prompt)))
	s.records = append(s.records, r)
	return r
}

func (s *timerScript) timers() transcript.Timers {
	timers := transcript.Timers{Zone: timerZone}
	for _, r := range s.records {
		timers = timers.After(r)
	}
	return timers
}

func TestARepeatingTimerEndsWithItsFirstRunAfterAWeek(t *testing.T) {
	s := timerScript{t: t}
	s.create("a", "0 9 * * *", "daily", `"recurring":true`)
	s.run("daily", 6*day+9*time.Hour)
	if pending := s.timers().Pending; len(pending) != 1 || !pending[0].Due.Equal(midnight.Add(7*day+9*time.Hour)) {
		t.Fatalf("on the seventh day: %+v", pending)
	}
	s.run("daily", 7*day+9*time.Hour)
	if pending := s.timers().Pending; len(pending) > 0 {
		t.Errorf("after its last run: %+v", pending)
	}
}

func TestARunThatIsReadTwiceEndsOneTimer(t *testing.T) {
	s := timerScript{t: t}
	s.create("late", "0 10 * * *", "check", `"recurring":false`)
	s.create("early", "0 9 * * *", "check", `"recurring":false`)
	run := s.run("check", 9*time.Hour)
	if pending := s.timers().After(run).Pending; len(pending) != 1 || pending[0].ID != "late" {
		t.Errorf("there are %+v", pending)
	}
}

func TestTimersEndWithoutARecord(t *testing.T) {
	s := timerScript{t: t}
	s.create("a", "0 9 * * *", "once", `"recurring":false`)
	s.create("b", "0 9 * * *", "daily", `"recurring":true`)
	s.create("c", "0 9 * * 7", "unread", `"recurring":true`)
	s.create("d", "0 9 * * *", "durable", `"recurring":true,"durable":true`)
	resumption := transcript.NewResumption(timerZone)
	for _, r := range s.records {
		resumption.Add(r)
	}
	for _, c := range []struct {
		idleSince, now  time.Duration
		rested, resumed string
	}{
		{0, 8 * time.Hour, "once daily unread", "once daily unread"},
		{0, 9*time.Hour + 30*time.Minute, "once daily unread", "daily unread"},
		{0, 10 * time.Hour, "daily unread", "daily unread"},
		{12 * time.Hour, 12*time.Hour + time.Second, "once daily unread", "daily unread"},
		{0, 7*day + 9*time.Hour, "daily", ""},
		{0, 7*day + 10*time.Hour, "", ""},
	} {
		now := midnight.Add(c.now)
		rested := promptsOf(s.timers().AfterRest(midnight.Add(c.idleSince), now).Pending)
		resumed := promptsOf(resumption.TimersAt(now))
		if rested != c.rested || resumed != c.resumed {
			t.Errorf("at %s an idle Claude has %q, and a resumed one %q", c.now, rested, resumed)
		}
	}
}
