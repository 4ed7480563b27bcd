package usagelimit

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/transcript"
)

var (
	shanghai  = time.FixedZone("Asia/Shanghai", 8*3600)
	throttled = transcript.Failure{Code: transcript.CodeRateLimited}
)

// texts returns rows of a text, its record's time, and the reset or "unknown" or "throttle".
func texts(t testing.TB) [][]string {
	data, err := os.ReadFile("../../../../testdata/limits.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := [][]string{
		{"Limit reached · resets 5pm (UTC)", "2026-05-01T00:00:00Z", "2026-05-01T17:00:00Z"},
		{"You've hit your limit · resets 3:30\u202fPM (UTC)", "2026-05-01T00:00:00Z", "2026-05-01T15:30:00Z"},
		{"You've hit your limit · resets 5pm (UTC)", "2026-05-01T17:00:40Z", "2026-05-01T17:00:00Z"},
		{"You've hit your limit · resets 9am (Europe/Berlin)", "2026-03-28T12:00:00Z", "2026-03-29T07:00:00Z"},
		{"You've hit your limit · resets May 1, 5pm (UTC)", "2026-05-01T17:02:00Z", "unknown"},
		{"You've hit your limit · resets 5pm (Mars/Olympus)", "2026-05-01T00:00:00Z", "unknown"},
		{"You've hit your limit · resets 5 days from now", "2026-05-01T00:00:00Z", "unknown"},
		{"You've hit your limit · resets 5pm", "0001-01-01T00:00:00Z", "unknown"},
		{"Context limit reached · /compact or /clear to continue", "2026-05-01T00:00:00Z", "throttle"},
	}
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(line, "#") {
			rows = append(rows, strings.Split(strings.TrimSpace(line), "\t"))
		}
	}
	return rows
}

func TestEveryKnownTextGivesItsReset(t *testing.T) {
	for _, row := range texts(t) {
		at, err := time.Parse(time.RFC3339, row[1])
		limit, ok := Parse(throttled, row[0], at, shanghai)
		got := limit.ResetsAt.Format(time.RFC3339)
		if !ok {
			got = "throttle"
		} else if limit.ResetsAt.IsZero() {
			got = "unknown"
		}
		if err != nil || got != row[2] {
			t.Errorf("%q: got %s, %v", row, got, err)
		}
		if _, ok := Parse(transcript.Failure{}, row[0], at, shanghai); ok {
			t.Errorf("an answer that quotes %q counts as a limit", row[0])
		}
	}
}

func TestClaudesOwnFieldsComeBeforeTheText(t *testing.T) {
	now, reset := time.Unix(1798200000, 0), time.Unix(1798478140, 0)
	for _, c := range []struct {
		limitType, text string
		kind            agent.LimitKind
	}{
		{"seven_day_opus", "session limit · resets 5pm", agent.LimitWeekly},
		{"five_hour", "", agent.LimitSession},
		{"", "You've hit your monthly spend limit · your session limit resets 8:20pm", agent.LimitSpend},
		{"", "new wording", agent.LimitOther},
	} {
		f := transcript.Failure{Code: transcript.CodeRateLimited, UsageLimit: true, ResetsAt: reset, LimitType: c.limitType}
		if got, ok := Parse(f, c.text, now, shanghai); !ok || got != (agent.Limit{Kind: c.kind, ResetsAt: reset}) {
			t.Errorf("%+v: got %+v, %t", c, got, ok)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, row := range texts(f) {
		f.Add(row[0], uint32(1798200000))
	}
	for words := range gatewayTexts {
		f.Add(words, uint32(morning.Unix()))
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		at := time.Unix(int64(seconds), 0)
		limit, ok := Parse(transcript.Failure{Code: transcript.CodeRateLimited, UsageLimit: true}, text, at, shanghai)
		if _, err := json.Marshal(limit); !ok || err != nil || limit.Kind == "" {
			t.Fatalf("%+v, %t, %v", limit, ok, err)
		}
		ahead := limit.ResetsAt.Sub(at)
		if !limit.ResetsAt.IsZero() && !epoch.MatchString(text) && (ahead <= -time.Minute || ahead > (maxDays+1)*24*time.Hour) {
			t.Fatalf("the reset is %v ahead", ahead)
		}
	})
}
