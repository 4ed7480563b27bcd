package tenant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/support/retry"
)

var allChecks = []string{
	"connection", "scopes", "events", "message", "clock", "cards", "thread", "long answer", "image", "file", "uuid",
	"patch", "reaction", "list", "read back", "button", "button card", "button patch", "form", "form card", "form patch",
	"reply", "recall",
}

// tenant is how Lark and Ann behave in one run, and what the report must then say.
type tenant struct {
	lark     larksim.Options
	language string
	prepare  func(*fixture)
	habits   map[string]func(*fixture)

	// All other checks that are reported must hold.
	fails, untried []string
	says           []string
}

// refusing has Lark refuse the calls that match, in words that quote what the report must not.
func refusing(code int, matches func(larksim.Call) bool) func(*fixture) {
	return func(f *fixture) {
		f.sim.Intercept(func(call larksim.Call) larksim.Fault {
			if !matches(call) {
				return larksim.Fault{}
			}
			return larksim.Fault{Code: code, Msg: "ErrCode: 200621; " + annsWords + " of ou_ann in cli_sim"}
		})
	}
}

func sendOf(text string) func(larksim.Call) bool {
	return func(call larksim.Call) bool {
		return call.API == larksim.APISend && strings.Contains(call.Body.Content, text)
	}
}

func flawed(flaw larksim.Flaw) larksim.Options { return larksim.Options{Flaw: flaw} }

func unsubscribed(name string) larksim.Options {
	return larksim.Options{MissingSubscriptions: []string{name}}
}

var tenants = map[string]tenant{
	"a good tenant": {says: []string{"carried its button's value", "event had thread_id", "could stay empty", "had rewritten the card"}},
	"in Chinese":    {language: "zh"},
	"Lark leaves out what it may": {
		lark:    larksim.Options{OmitFormValue: true, ClockAhead: -90*time.Minute - 30*time.Second, DateBehind: -5 * time.Second, Audit: true},
		prepare: refusing(99991672, func(call larksim.Call) bool { return call.API == larksim.APIApp }),
		habits: map[string]func(*fixture){
			"reply": func(f *fixture) { f.say(larksim.Say{Thread: f.root().ID, Text: annsWords, OmitThreadID: true}) },
		},
		says: []string{"carried no value", "had no thread_id", "s behind", "Lark's is 1h30m", "does not list the app's events"},
	},
	"a hiccup is tried again": {prepare: func(f *fixture) {
		f.sim.FailNext(larksim.APISend, larksim.Fault{Lose: true}, larksim.Fault{}, larksim.Fault{Code: 230020})
	}},

	"no connection": {
		prepare: func(f *fixture) {
			f.sim.SetDown(true)
			for f.tester.lark.Link().Connected {
				f.check(retry.Sleep(f.ctx, time.Millisecond))
			}
		},
		fails: []string{"connection"},
	},
	"a scope is missing": {
		lark:  larksim.Options{MissingScopes: []string{"im:message.group_msg"}},
		fails: []string{"scopes"}, says: []string{"im:message.group_msg", "setup --repair"},
	},
	"the owner is out of reach": {
		prepare: refusing(230013, sendOf("")),
		fails:   []string{"message"}, says: []string{"code 230013", "availability range"},
	},
	"the clock is off": {lark: larksim.Options{DateBehind: time.Minute}, fails: []string{"clock"}, says: []string{"s ahead"}},
	"a kind of card is refused": {
		prepare: refusing(230099, sendOf("<person")),
		fails:   []string{"cards"}, says: []string{"the answered card was refused with code 230099, ErrCode 200621"},
	},
	"no thread opens": {
		lark:   flawed(larksim.OpensNoThreads),
		habits: map[string]func(*fixture){"reply": func(f *fixture) { f.say(larksim.Say{Quote: f.lastPost().ID, Text: annsWords}) }},
		fails:  []string{"thread"}, untried: []string{"reply"},
	},
	"cards must be smaller": {
		prepare: refusing(230025, func(call larksim.Call) bool { return len(call.Body.Content) > 20_000 }),
		fails:   []string{"long answer"},
	},
	"images are refused": {prepare: refusing(230001, sendOf("image_key")), fails: []string{"image"}},
	"files are refused": {
		prepare: func(f *fixture) { f.sim.FailNext(larksim.APIUpload, larksim.Fault{}, larksim.Fault{Code: 99991672}) },
		fails:   []string{"file"}, says: []string{"setup --repair"},
	},
	"uuids are forgotten": {lark: flawed(larksim.ForgetsUUIDs), fails: []string{"uuid"}},
	"patches are dropped": {lark: flawed(larksim.DropsPatches), fails: []string{"patch", "button patch", "form patch"}},
	"reactions stay": {
		prepare: refusing(231011, func(call larksim.Call) bool { return call.API == larksim.APIUnreact }),
		fails:   []string{"reaction"},
	},
	"a list has gaps":            {lark: flawed(larksim.ListsNoFiles), fails: []string{"list"}, says: []string{"2 of 13"}},
	"a card loses its mark":      {lark: flawed(larksim.StripsElementIDs), fails: []string{"read back"}},
	"a click names nobody":       {lark: flawed(larksim.HidesWhoClicked), fails: []string{"button", "form"}},
	"a response's card is lost":  {lark: flawed(larksim.IgnoresResponseCards), fails: []string{"button card", "form card"}},
	"a later patch is undone":    {lark: flawed(larksim.UndoesLatePatches), fails: []string{"button patch", "form patch"}},
	"a form loses a field":       {lark: flawed(larksim.DropsMultiSelects), fails: []string{"form"}, says: []string{"nothing for: multiselect"}},
	"a reply loses its root":     {lark: flawed(larksim.HidesRoots), fails: []string{"reply"}},
	"messages are not pushed":    {lark: unsubscribed("im.message.receive_v1"), fails: []string{"events", "reply"}},
	"recalls are not pushed":     {lark: unsubscribed("im.message.recalled_v1"), fails: []string{"events", "recall"}},
	"clicks are not called back": {lark: unsubscribed("card.action.trigger"), fails: []string{"events"}, untried: []string{"button", "form"}},

	"Ann is away": {
		habits:  map[string]func(*fixture){"button": doNothing, "form": doNothing, "reply": doNothing},
		untried: []string{"button", "form", "reply", "recall"}, says: []string{"none came within 2 min"},
	},
	"Ann skips two steps": {
		habits:  map[string]func(*fixture){"button": doNothing, "recall": doNothing},
		untried: []string{"button", "recall"}, says: []string{"the reply is still there"},
	},
	"Ann replies outside the thread": {
		habits:  map[string]func(*fixture){"reply": func(f *fixture) { f.say(larksim.Say{Text: f.code() + " "}) }},
		untried: []string{"reply"},
	},
	"Ann is hasty": {habits: map[string]func(*fixture){
		"form": func(f *fixture) {
			permission := f.sim.Posts()[3]
			onSample := must(f.sim.Press(f.ctx, ann, permission.ID, "Allow", nil))
			if empty := f.press(nil); !empty.Refused || !strings.Contains(onSample.Text, "not waiting for this card") {
				f.t.Errorf("an empty form got %+v, and a sample %+v", empty, onSample)
			}
			goodHabits["form"](f)
		},
		"reply":  func(f *fixture) { goodHabits["reply"](f); goodHabits["recall"](f) },
		"recall": doNothing,
	}},
}

func TestEachTenantGetsItsReport(t *testing.T) {
	t.Parallel()
	together(t, tenants, func(t *testing.T, c tenant) {
		f := start(t, c.lark, c.language)
		f.habits = c.habits
		if c.prepare != nil {
			c.prepare(f)
		}
		f.check(f.run(f.ctx))
		report := f.report()
		if !slices.Equal(f.checksThat(control.Broken), c.fails) || !slices.Equal(f.checksThat(control.Untried), c.untried) {
			t.Errorf("want %q to fail and %q untried:\n%s", c.fails, c.untried, report)
		}
		isGood := len(c.fails)+len(c.untried) == 0
		isLeftOut := func(name string) bool { return !strings.Contains(report, "{"+name+" ") }
		if isGood && slices.ContainsFunc(allChecks, isLeftOut) {
			t.Errorf("a check is left out:\n%s", report)
		}
		for _, words := range c.says {
			if !strings.Contains(report, words) {
				t.Errorf("the report lacks %q:\n%s", words, report)
			}
		}
		for _, finding := range f.findings {
			if finding.Verdict == control.Broken && finding.Fix == "" || !slices.Contains(allChecks, finding.Check) {
				t.Errorf("it has no fix, or is not in allChecks: %+v", finding)
			}
		}
		f.wantNothingLeaked()
	})
}

func TestEveryCheckFailsForSomeTenant(t *testing.T) {
	unproven := slices.Clone(allChecks)
	for _, c := range tenants {
		unproven = slices.DeleteFunc(unproven, func(name string) bool { return slices.Contains(c.fails, name) })
	}
	if len(unproven) > 0 {
		t.Errorf("no tenant makes these fail: %q", unproven)
	}
}

func TestAnInterruptedTestLeavesNothingOpen(t *testing.T) {
	t.Parallel()
	// Each interrupts the test at another moment.
	together(t, map[string]func(f *fixture, interrupt func()){
		"while it waits": func(f *fixture, interrupt func()) {
			f.habits = map[string]func(*fixture){"button": func(*fixture) { interrupt() }}
		},
		"while a request is on its way": func(f *fixture, interrupt func()) { interruptAt(f, sendOf("Press me"), interrupt) },
		"while it reacts": func(f *fixture, interrupt func()) {
			interruptAt(f, func(call larksim.Call) bool { return call.API == larksim.APIReact }, interrupt)
		},
	}, func(t *testing.T, arrange func(*fixture, func())) {
		f := start(t, larksim.Options{}, "en")
		ctx, interrupt := context.WithCancel(f.ctx)
		defer interrupt()
		arrange(f, interrupt)
		if err := f.run(ctx); !errors.Is(err, context.Canceled) || len(f.checksThat(control.Broken)) > 0 {
			t.Errorf("%v:\n%s", err, f.report())
		}
		if root := f.root(); !strings.Contains(root.Text, "was stopped") || len(root.Reactions) > 0 {
			t.Errorf("the first card is left as %q, with %v", root.Text, root.Reactions)
		}
		if last := f.lastPost(); len(last.Buttons) > 0 {
			t.Errorf("a card still asks: %q", last.Text)
		}
	})
}

func interruptAt(f *fixture, matches func(larksim.Call) bool, interrupt func()) {
	f.sim.Intercept(func(call larksim.Call) larksim.Fault {
		if matches(call) {
			interrupt()
		}
		return larksim.Fault{}
	})
}

func TestOnlyOneTestRunsAndOnlyWithAnOwner(t *testing.T) {
	t.Parallel()
	f := start(t, larksim.Options{}, "en")
	ctx, interrupt := context.WithCancel(f.ctx)
	defer interrupt()
	run := func(owner chat.UserID, onFinding func(control.Finding)) error {
		return f.tester.Run(ctx, f.front, control.LarkTest{Owner: owner}, onFinding)
	}
	if err := run("ou_stranger", nil); !strings.Contains(fmt.Sprint(err), "access.owners") || len(f.sim.Posts()) > 0 {
		t.Errorf("with a stranger: %v", err)
	}
	var secondErr error
	_ = run("ou_olga", func(finding control.Finding) {
		if finding.Check == "message" {
			secondErr = run("", nil)
			interrupt()
		}
	})
	if !strings.Contains(fmt.Sprint(secondErr), "another self-test") || f.root().Chat != larksim.DirectChat("ou_olga") {
		t.Errorf("a second test got %v, and the first wrote to %s", secondErr, f.root().Chat)
	}
}
