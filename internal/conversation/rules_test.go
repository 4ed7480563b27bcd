package conversation

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
)

func TestTheFirstArgumentIsCutAsPeopleWriteIt(t *testing.T) {
	for args, want := range map[string]string{
		"":                "||maybe",
		"app fix it":      "app|fix it|maybe",
		"app/ fix":        "app/|fix|path",
		"~/a":             "~/a||path",
		".env is missing": ".env|is missing|maybe",
		"./x":             "./x||path",
		"../x y":          "../x|y|path",
		"“我的 项目” go\non":  "我的 项目|go\non|path",
	} {
		first, rest, isPath := cutPath(args)
		if got := first + "|" + rest + "|" + map[bool]string{true: "path", false: "maybe"}[isPath]; got != want {
			t.Errorf("%q is cut as %q", args, got)
		}
	}
}

func TestAModelNameIsNeitherAFlagNorAKey(t *testing.T) {
	for name, want := range map[string]bool{"opus[1m]": true, "us.a/b-4.5:0@x": true, "": false, "--print": false, "a b": false, "a\n": false, "a;b": false} {
		if modelName.MatchString(name) != want {
			t.Errorf("%q is a model: %t", name, !want)
		}
	}
}

func TestProgressStartsLateAndSlowsDown(t *testing.T) {
	started := time.Unix(1798200000, 0)
	for length, want := range map[time.Duration]int{9 * time.Second: 0, 10 * time.Second: 1, 3 * time.Minute: 10, 10 * time.Minute: 16, 10 * time.Hour: 34} {
		calls := 0
		for due := started.Add(firstProgress); due.Sub(started) <= length; due = nextProgressDue(started, due, agent.Words{}) {
			calls++
		}
		if calls != want {
			t.Errorf("%d calls in %v", calls, length)
		}
	}
}
