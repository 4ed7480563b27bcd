package terminal

import (
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
)

const rule = "──────────\n"

func TestEnterNeitherPaysNorApprovesWhatIsHidden(t *testing.T) {
	permission := Status{State: Waiting, WaitingFor: "permission prompt"}
	menu := Status{State: Waiting, WaitingFor: "dialog open"}
	question := Status{State: Waiting, WaitingFor: "input needed"}
	for name, c := range map[string]struct {
		capture string
		status  Status
		want    agent.Withheld
	}{
		"a whole request":             {rule + " touch x\n ❯ 1. Yes\n   2. No", permission, ""},
		"one whose top is off":        {" touch x\n ❯ 1. Yes\n   2. No", permission, agent.WithheldNotWhole},
		"one that says there is more": {rule + " touch x\n ❯ 1. Yes\n ↑ 4 more lines", permission, agent.WithheldNotWhole},
		"a No to that":                {" touch x\n   1. Yes\n ❯ 2. No", permission, ""},
		"a cut dialog at the start":   {" ❯ Yes, I accept", Status{}, agent.WithheldNotWhole},
		"a long menu":                 {" ❯ Fix the build\n ↓ 9 more", menu, ""},
		"a paid option":               {rule + " ❯ 3. Upgrade your plan", menu, agent.WithheldCostsMoney},
		"one that wraps":              {rule + " ❯ 3. Switch to\n      extra usage", menu, agent.WithheldCostsMoney},
		"one that is cut short":       {rule + " ❯ 3. Switch to ex…", menu, agent.WithheldNotWhole},
		"an offer with no options":    {rule + " Buy credits?\n enter to confirm", menu, agent.WithheldCostsMoney},
		"the model's own question":    {" ❯ 1. Upgrade React", question, ""},
	} {
		described := Describe(ParseScreen(c.capture), c.status)
		if described.Withheld != c.want || slices.Contains(described.Keys, agent.KeyEnter) != (c.want == "") {
			t.Errorf("%s: withheld %q, keys %q", name, described.Withheld, described.Keys)
		}
	}
}

func TestThereAreNoKeysWhileTheBoxShows(t *testing.T) {
	if keys := Describe(box("a draft"), Status{State: Idle}).Keys; len(keys) > 0 {
		t.Errorf("the keys are %q", keys)
	}
}

func TestAKeyIsPressedOnlyOnTheViewThatWasShown(t *testing.T) {
	status := Status{State: Waiting, Changed: time.UnixMilli(1000)}
	nextWait := Status{State: Waiting, Changed: time.UnixMilli(2000)}
	onNo := ParseScreen(rule + " touch x\n   1. Yes\n ❯ 2. No")
	onYes := ParseScreen(rule + " touch x\n ❯ 1. Yes\n   2. No")
	behind := onNo
	behind.IsBehind = true
	for name, c := range map[string]struct {
		key    agent.Key
		screen Screen
		status Status
		want   bool
	}{
		"the same view":             {agent.KeyEnter, onNo, status, true},
		"the cursor has moved":      {agent.KeyEnter, onYes, status, false},
		"which Esc does not mind":   {agent.KeyEscape, onYes, status, true},
		"a key is still on its way": {agent.KeyEnter, behind, status, false},
		"another dialog like it":    {agent.KeyEnter, onNo, nextWait, false},
		"a key that is not offered": {agent.KeyText, onNo, status, false},
	} {
		press := agent.Press{View: Describe(onNo, status).View, Key: c.key}
		if mayPress(press, c.screen, c.status) != c.want {
			t.Errorf("%s: pressed %t", name, !c.want)
		}
	}
}
