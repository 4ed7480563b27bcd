package rotation

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/botmux/botmux/internal/transcript"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line can still choose another
		panic(err)
	}
	os.Exit(m.Run())
}

type ids = []transcript.SessionID

func at(seconds int) time.Time { return time.Unix(1798200000+int64(seconds), 0) }

func TestRules(t *testing.T) {
	// We are in a, and have been in b.
	trust := Trust{Sessions: ids{"a", "b"}, Named: "a"}
	b, busy := File{Session: "b", Written: at(50)}, File{Session: "x", Written: at(59)}
	holding := func(id transcript.SessionID) File { return File{Session: id, Tagged: true, Exact: true} }
	withTask := func(id transcript.SessionID, written int) File {
		return File{Session: id, Written: at(written), EndsOurTask: true}
	}
	for name, c := range map[string]struct {
		Evidence
		want string
	}{
		"the pid file comes first":     {Evidence{Named: "c", Hooked: "d", Files: []File{holding("b")}}, "1 pid_file c"},
		"then the hook":                {Evidence{Named: "a", Hooked: "d"}, "1 hook d"},
		"a tag in a trusted file":      {Evidence{Named: "a", Files: []File{holding("x"), {Session: "b", Tagged: true}}}, "1 fingerprint b"},
		"a tag alone in another":       {Evidence{Named: "a", Files: []File{{Session: "x", Tagged: true}}}, "0  "},
		"the exact text in one":        {Evidence{Named: "a", Files: []File{busy, holding("y")}}, "1 exact_text y"},
		"the exact text in two":        {Evidence{Named: "a", Files: []File{holding("x"), holding("y")}}, "2 exact_text "},
		"the end of our task":          {Evidence{Named: "a", Files: []File{withTask("x", 5), holding("y")}}, "1 task x"},
		"the ends of two, in order":    {Evidence{Named: "a", Files: []File{withTask("y", 9), withTask("x", 5)}}, "1 task x"},
		"another process names it":     {Evidence{Files: []File{holding("x"), b}, Claimed: ids{"x", "b"}}, "0  "},
		"no pid file, trusted, newer":  {Evidence{Files: []File{busy, b}}, "1 newest b"},
		"newer, beside a pid file":     {Evidence{Named: "a", Files: []File{b}}, "0  "},
		"newer, but nothing proves it": {Evidence{Files: []File{busy}}, "0  "},
	} {
		c.Now, c.Current, c.Written = at(60), "a", at(0)
		d := Decide(trust, c.Evidence)
		if got := fmt.Sprintf("%d %s %s", d.Action, d.Rule, d.To); got != c.want || d.Action == Switch && !d.Trust.Has(d.To) {
			t.Errorf("%s: got %q with %+v", name, got, d.Trust)
		}
	}
}

func TestAnExitDoesNotLeadBackToASessionThatAnotherResumed(t *testing.T) {
	cleared := Decide(Start("a"), Evidence{Now: at(0), Current: "a", Named: "b"})
	d := Decide(cleared.Trust, Evidence{Now: at(99), Current: "b", Written: at(1), Files: []File{{Session: "a", Written: at(50)}}})
	if d.Action != Stay {
		t.Errorf("%+v", d)
	}
}

func TestTheTrustSetIsBounded(t *testing.T) {
	trust := Start("0")
	for i := range 3 * maxTrusted {
		trust = Decide(trust, Evidence{Named: transcript.SessionID(fmt.Sprint(i))}).Trust
	}
	if len(trust.Sessions) != maxTrusted || trust.Has("0") || !trust.Has(trust.Named) {
		t.Errorf("%+v", trust)
	}
}

// Our process rotates beside a neighbour, which writes, quotes our tags and borrows sessions that we have left.
func TestNeverAForeignFileAndNoFlapping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			pidFile, hooks := rapid.SampledFrom([]string{"follows", "stale", "none"}).Draw(t, "pid file"), rapid.Bool().Draw(t, "hooks")
			ours, trust := ids{"s0"}, Start("s0")
			live := ours[0]
			written := map[transcript.SessionID]time.Time{}
			e := Evidence{Now: at(0), Current: live}
			for range 30 {
				e.Now = e.Now.Add(time.Duration(rapid.SampledFrom([]int{1, 20}).Draw(t, "seconds")) * time.Second)
				waiting := false
				switch step := rapid.SampledFrom([]string{"clear", "resume", "turn", "message", "neighbour", "borrow", "wait"}).Draw(t, "step"); step {
				case "clear", "resume":
					written[live] = e.Now
					if live = rapid.SampledFrom(ours).Draw(t, "session"); step == "clear" || slices.Contains(e.Claimed, live) {
						live = transcript.SessionID(fmt.Sprint("s", len(ours)))
						ours = append(ours, live)
					}
					if hooks {
						e.Hooked = live
					}
				case "turn", "message":
					written[live], waiting = e.Now, step == "message"
				case "neighbour":
					written["foreign"] = e.Now
				case "borrow":
					if id := rapid.SampledFrom(ours).Draw(t, "session"); id != live && id != e.Current {
						written[id], e.Claimed = e.Now, append(e.Claimed, id)
					}
				}
				e.Named = map[string]transcript.SessionID{"follows": live, "stale": "s0"}[pidFile]
				for look := range 3 {
					e.Written, e.Files = written[e.Current], []File{{Session: "foreign", Written: written["foreign"], Tagged: waiting}}
					for _, id := range ours {
						holdsMessage := waiting && id == live
						e.Files = append(e.Files, File{Session: id, Written: written[id], Tagged: holdsMessage, Exact: holdsMessage})
					}
					d := Decide(trust, e)
					// With no other evidence, the line that Claude adds to a file as it leaves can lead there.
					stepsBehind := d.Rule == RuleNewest && !hooks && !slices.Contains(e.Claimed, d.To)
					if d.Action == Abstain || d.Trust.Has("foreign") || d.Action == Switch && (look > 0 || d.To != live && !stepsBehind) {
						t.Fatalf("Claude is in %s; look %d at %+v gives %+v", live, look, e, d)
					}
					if trust = d.Trust; d.Action == Switch {
						e.Current = d.To
					}
				}
				if (waiting || hooks || pidFile == "follows") && e.Current != live {
					t.Fatalf("Claude is in %s, and we stay in %s", live, e.Current)
				}
			}
		}
	})
}

func TestTheBoundaryNeverMakesHistoryLive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			rule := rapid.SampledFrom([]Rule{RulePidFile, RuleHook, RuleFingerprint, RuleTask, RuleExact, RuleNewest}).Draw(t, "rule")
			// Claude leaves at second 0, and adds a line to the old file if there is one.
			times := Times{Now: at(rapid.IntRange(1, 9999).Draw(t, "noticed"))}
			past := rapid.Map(rapid.IntRange(-9999, -1), at)
			if rapid.Bool().Draw(t, "the old file exists") {
				times.Written, times.LastRead = at(0), past.Draw(t, "last read")
			}
			if rapid.Bool().Draw(t, "confirmed") {
				times.Confirmed = at(0)
			}
			history := past.Draw(t, "history")
			if times.FirstStamp = history; rapid.Bool().Draw(t, "a new file") {
				times.FirstStamp = at(0)
			}
			boundary := Boundary(rule, times)
			if history.After(boundary) || times.LastRead.After(boundary) || boundary.After(times.Now) {
				t.Fatalf("the boundary %v makes %v live, or is yet to come: %+v", boundary, history, times)
			}
			if !times.Written.IsZero() && times.FirstStamp.Equal(at(0)) && !times.FirstStamp.After(boundary) {
				t.Fatalf("the boundary %v hides the first prompt of a new file", boundary)
			}
		}
	})
}
