package terminal

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// recorded returns the captures by name. They were saved without colours, so the one suggestion is dimmed again.
func recorded(t testing.TB) map[string]string {
	const suggestion = "Press up to edit queued messages"
	paths, err := filepath.Glob("../../../../testdata/screens/*.txt")
	check(t, err)
	captures := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(t, err)
		captures[strings.TrimSuffix(filepath.Base(path), ".txt")] = strings.Replace(string(data), suggestion, "\x1b[2m"+suggestion+"\x1b[0m", 1)
	}
	return captures
}

func drawBox(row string) string {
	return "──────\n" + row + "\n──────\n  ⏸ manual mode on\n"
}

func box(text string) Screen { return ParseScreen(drawBox("❯\u00a0" + text)) }

func TestACommandWithFoldedArgumentsIsHeldOnlyUnderItsOwnName(t *testing.T) {
	const command = "/ship one\ntwo\nthree\nfour"
	for shown, want := range map[string]bool{
		"/ship [Pasted text #1 +3 lines]":      true,
		"/shop [Pasted text #1 +3 lines]":      false,
		"/ship [Pasted text #1 +4 lines]":      false,
		"/ship prod [Pasted text #1 +3 lines]": false,
		"/ship":                                false,
	} {
		if got := box(shown).Holds(command); got != want {
			t.Errorf("%q holds the command: %t", shown, got)
		}
	}
}

func TestOnlyAnEmptyBoxIsPastedInto(t *testing.T) {
	for move, names := range map[Move]string{
		DoPaste:   "busy_queued busy_retrying busy_streaming busy_tool idle idle_auto_mode interrupted refusal usage_limit_auto_continue",
		HoldDraft: "idle_with_draft interrupted_prompt_restored dialog_permission_after_paste",
		HoldDialog: "dialog_api_key dialog_ask_user_question dialog_bypass_permissions dialog_exit_plan_mode dialog_permission " +
			"dialog_resume dialog_rewind dialog_rewind_confirm dialog_trust dialog_usage_limit",
		HoldUnreadable: "onboarding_offline",
	} {
		captures := recorded(t)
		for name := range strings.FieldsSeq(names) {
			s := ParseScreen(captures[name])
			if got := Next(Attempt{Text: "[lark:aaaaaa] hi "}, s, ""); got != move || s.Text() == "" || s.Deferred != strings.HasSuffix(name, "after_paste") {
				t.Errorf("%s: move %d, want %d; box %q, deferred %t", name, got, move, s.Box, s.Deferred)
			}
		}
	}
}

// A card that showed the conversation would show its answers a second time.
func TestAQuestionLeavesOutTheConversation(t *testing.T) {
	for _, name := range []string{"dialog_permission", "dialog_permission_after_paste"} {
		s := ParseScreen(recorded(t)[name])
		if s.Panel.Heading() != "Bash command" || !s.Panel.Asks("Do you want to proceed?") || s.Panel.Says("Running it") {
			t.Errorf("%s:\n%s", name, compact(s.Panel.rows))
		}
	}
	if got := ParseScreen(recorded(t)["dialog_permission"]).Dialog.Text; !strings.HasPrefix(got, " Bash command") {
		t.Errorf("the dialog is\n%s", got)
	}
}

func TestTheFooterNamesTheMode(t *testing.T) {
	for name, want := range map[string]chat.Mode{"idle": chat.ModeManual, "idle_auto_mode": chat.ModeAuto, "usage_limit_auto_continue": chat.ModeManual, "dialog_trust": ""} {
		if got := ParseScreen(recorded(t)[name]).Mode(); got != want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestDialogsOfferAllButWhatCostsMoney(t *testing.T) {
	for name, c := range map[string]struct{ says, options string }{
		"api_key":            {"Do you want to use this API key?", "Yes|>No (recommended)"},
		"ask_user_question":  {"Which colour?", ">Red|Blue|Type something else"},
		"bypass_permissions": {"WARNING", ">No, exit|Yes, I accept"},
		"exit_plan_mode":     {"1. Do it", ">Yes, and use auto mode|Yes, manually approve edits|Tell Claude what to change"},
		"rewind_confirm":     {"Question A2", ">Restore conversation|Summarize from here|Summarize up to here|Never mind"},
		"trust":              {"/home/dev/proj", ">No, exit|Yes, I trust this folder"},
		"usage_limit":        {"What do you want", ">Stop and wait for limit to reset|Wait here, then continue automatically at Dec 28, 5:15pm|$Upgrade your plan"},
		"permission": {"touch f1", ">Yes|Yes, and always allow access to /home/dev/proj from this project|" +
			"Yes, and switch to auto mode · auto mode handles these prompts for you|No"},
	} {
		d := ParseScreen(recorded(t)["dialog_"+name]).Dialog
		options := slices.Clone(d.Options)
		for i := range options {
			if !d.Offered(i) {
				options[i] = "$" + options[i]
			}
			if i == d.Selected {
				options[i] = ">" + options[i]
			}
		}
		if got := strings.Join(options, "|"); got != c.options || !strings.Contains(d.Text, c.says) || strings.Contains(d.Text, "❯") {
			t.Errorf("%s: %s\n%s", name, got, d.Text)
		}
		if option, ok := d.Trust(); ok != (name == "trust") || ok && option != 1 {
			t.Errorf("%s: trusts by option %d, %t", name, option, ok)
		}
	}
	for option, want := range map[string]bool{"Switch to extra usage": false, "Turn on /extra-usage": false, "Use credits": false, "Yes, and allow ./billing": true} {
		if d := (Dialog{Options: []string{option}}); d.Offered(0) != want || d.Offered(1) || d.Offered(-1) {
			t.Errorf("%q: offered %t", option, d.Offered(0))
		}
	}
}

func TestAPaidOptionIsNotOfferedWhereItWraps(t *testing.T) {
	d := ParseScreen(rule + " ❯ 1. Stop\n   2. Switch to\n      extra usage").Dialog
	if !d.Offered(0) || d.Offered(1) {
		t.Errorf("of %q, the second is offered: %t", d.Options, d.Offered(1))
	}
}

func TestAPlaceholderIsOursOnlyWithItsNumber(t *testing.T) {
	const text, ours, theirs = "[lark:aaaaaa] a\nb\nc\nd ", "[Pasted text #2 +3 lines]", "[Pasted text #1 +3 lines]"
	entered := Attempt{Text: text, Placeholder: ours, Stage: Entered, Since: time.Minute, Steady: time.Minute, Probe: ProbeErased}
	next := Attempt{Leftover: text, Placeholder: ours}
	for shown, want := range map[string][2]Move{ours: {DoEnter, DoClear}, theirs: {Taken, HoldDraft}} {
		if got := [2]Move{Next(entered, box(shown), Idle), Next(next, box(shown), Idle)}; got != want {
			t.Errorf("on %s the moves are %v, want %v", shown, got, want)
		}
	}
}

func TestTheBoxHoldsOurTextAloneOrNot(t *testing.T) {
	const short, lines = "[lark:aaaaaa] fix the café ", "[lark:aaaaaa] a\nb\nc\nd "
	end := strings.Repeat("word ", 30)
	for _, c := range []struct {
		row, text string
		want      bool
	}{
		{"❯\u00a0" + short, short, true},
		{"❯\u00a0[lark:aaaaaa] fix the\n  cafe\u0301 \x1b[7m \x1b[0m", short, true},
		{"❯\u00a0\x1b[38;2;2;2;2m[lark:aaaaaa] \x1b[38;5;2mfix the café", short, true},
		{"❯\u00a0/clear \x1b[7m[\x1b[0;2mname]\x1b[0m", "/clear ", true},
		{"❯\u00a0[Pasted text #3 +3 lines]", lines, true},
		{"❯\u00a0[Pasted text #3]", short + strings.Repeat("x", 800), true},
		{"❯\u00a0[Pasted text #3 +1 line]", "[lark:aaaaaa] folded when\nthe pane was low ", true},
		{"❯\u00a0[Image #1][lark:aaaaaa] look", "[lark:aaaaaa] look\n/a.png ", true},
		{"❯\u00a0" + end, short + end, true},
		{"❯\u00a0", short, false},
		{"❯\u00a0\x1b[2m" + short, short, false},
		{"❯\u00a0[lark:aaaaaa] fix", short, false},
		{"❯\u00a0draft" + short, short, false},
		{"❯\u00a0" + short + "draft", short, false},
		{"❯\u00a0/" + short, short, false},
		{"!\u00a0" + short, short, false},
		{"!\u00a0" + end, short + end, false},
		{"!\u00a0[Pasted text #3 +3 lines]", lines, false},
		{"❯\u00a0[Pasted text #3]", short, false},
		{"❯\u00a0[Pasted text #3 +9 lines]", lines, false},
		{"❯\u00a0[Pasted text #2 +3 lines][Pasted text #3 +3 lines]", lines, false},
	} {
		if s := ParseScreen(drawBox(c.row)); !s.HasBox || s.Holds(c.text) != c.want {
			t.Errorf("%q holds %q: %t", c.row, c.text, !c.want)
		}
	}
}

func TestNextMove(t *testing.T) {
	const text, old, long = "[lark:aaaaaa] hi ", "[lark:bbbbbb] before ", time.Minute
	limitMenu, deferred := ParseScreen(recorded(t)["dialog_usage_limit"]), box(text)
	deferred.Deferred = true
	after := func(stage Stage, probe ProbePhase) Attempt {
		return Attempt{Stage: stage, Since: 2 * reactionTime, Steady: 2 * reactionTime, Probe: probe}
	}
	unread := func(s Screen) Screen {
		s.IsBehind = true
		return s
	}
	scrolled := func(end string) Screen {
		return ParseScreen("─── ↑ 2 more ───\n  " + end + "\n──────")
	}
	for name, c := range map[string]struct {
		Attempt
		Screen
		State
		Move
	}{
		"typed while Claude works":        {Attempt{}, box(""), Busy, DoPaste},
		"the screen lags behind a dialog": {Attempt{}, box(""), Waiting, HoldDialog},
		"the limit menu is open":          {Attempt{}, limitMenu, Waiting, HoldDialog},
		"a menu opens after the paste":    {Attempt{Stage: Pasted, Since: long}, limitMenu, Busy, HoldDialog},
		"the paste is not drawn yet":      {Attempt{Stage: Pasted}, box(""), Idle, Wait},
		"the paste shows":                 {Attempt{Stage: Pasted}, box(text), Busy, DoEnter},
		"it shows, but Claude is asking":  {Attempt{Stage: Pasted}, box(text), Waiting, HoldDialog},
		"the question waits for the box":  {Attempt{Stage: Pasted}, deferred, Waiting, DoEnter},
		"someone typed into the paste":    {Attempt{Stage: Pasted, Since: long}, box(text + "x"), Idle, HoldDraft},
		"never pasted again once entered": {after(Entered, ProbeErased), box(""), Idle, Taken},

		"Claude has not read the paste":    {after(Pasted, NotProbed), unread(box("")), Idle, HoldStalled},
		"Claude has not read the Enter":    {after(Entered, ProbeErased), unread(box(text)), Idle, HoldStalled},
		"the paste is late or lost":        {after(Pasted, NotProbed), box(""), Idle, DoProbe},
		"the probe is late too":            {after(Pasted, ProbeTyped), box(""), Idle, HoldStalled},
		"the paste was late":               {after(Pasted, ProbeTyped), box(text + probe), Idle, DoEraseProbe},
		"it shows before the probe does":   {after(Pasted, ProbeTyped), box(text), Idle, HoldStalled},
		"the probe is erased only once":    {after(Pasted, ProbeErased), box(text + probe), Idle, HoldStalled},
		"the paste was lost":               {after(Pasted, ProbeErased), box(""), Idle, DoPaste},
		"Enter is late or lost":            {after(Entered, NotProbed), box(text), Idle, DoProbe},
		"Enter was late":                   {after(Entered, ProbeTyped), box("a draft" + probe), Busy, DoEraseProbe},
		"Enter was lost":                   {after(Entered, ProbeErased), box(text), Idle, DoEnter},
		"no second Enter while busy":       {after(Entered, NotProbed), box(text), Busy, DoProbe},
		"no second Enter into a question":  {after(Entered, NotProbed), deferred, Waiting, DoProbe},
		"a crash kept Enter from it":       {after(Entered, ProbeErased), deferred, Waiting, DoEnter},
		"Claude's status has just changed": {Attempt{Stage: Entered, Since: long, Probe: ProbeErased}, box(text), Idle, Wait},
		"no Enter without end":             {Attempt{Stage: Entered, Since: long, Steady: long, Enters: maxEnters}, box(text), Idle, HoldNoEnter},
		"someone typed behind the probe":   {after(Pasted, ProbeTyped), box(probe + "mine"), Idle, HoldDraft},
		"the last probe is on its way":     {after(NotPasted, ProbeTyped), box(""), Idle, Wait},

		"a probe may have outlived us": {after(Pasted, ProbeUnsure), box(text), Idle, DoProbe},
		"or the last text's":           {after(NotPasted, ProbeUnsure), box(""), Idle, DoProbe},
		"and has shown":                {after(Pasted, ProbeUnsure), box(text + probe), Idle, DoEraseProbe},

		"the box is back for a draft":  {Attempt{WantsDraftBack: true}, box(""), Busy, DoUnstash},
		"its dialog is slow to close":  {Attempt{WantsDraftBack: true}, limitMenu, Busy, HoldDialog},
		"the person has begun another": {Attempt{WantsDraftBack: true}, box("mine"), Idle, HoldDraft},

		"the box shows only the end":    {after(Pasted, NotProbed), scrolled("aaa] hi"), Idle, DoClear},
		"or only the start":             {after(Pasted, NotProbed), ParseScreen("──────\n❯\u00a0[lark:aaa\n  aaa]"), Idle, DoClear},
		"or the end of an entered text": {after(Entered, NotProbed), scrolled("aaa] hi"), Idle, HoldTooTall},
		"or the end of a draft":         {after(Pasted, NotProbed), scrolled("mine"), Idle, HoldDraft},
		"a withdrawn paste may be late": {Attempt{Leftover: old, LeftoverMayCome: true, Steady: long}, box(""), Idle, DoProbe},
		"our prompt was put back":       {Attempt{Leftover: old}, box(old), Idle, DoClear},
		"someone has edited it":         {Attempt{Leftover: old}, box(old + "x"), Idle, HoldDraft},
	} {
		c.Attempt.Text = text
		if got := Next(c.Attempt, c.Screen, c.State); got != c.Move {
			t.Errorf("%s: move %d, want %d", name, got, c.Move)
		}
	}
}

func FuzzScreen(f *testing.F) {
	const text = "[lark:aaaaaa] hi "
	f.Add(drawBox("❯\u00a0\x1b[38;5;2m" + text + "\x1b[7m \x1b]8;;x\x07\x1b[0m"))
	f.Add(" ❯ \u00a0")
	for _, capture := range recorded(f) {
		f.Add(longRule.ReplaceAllString(capture, "$1"))
	}
	f.Fuzz(func(t *testing.T, capture string) {
		s := ParseScreen(capture)
		if d := s.Dialog; d.Selected >= max(1, len(d.Options)) || d.Text != "" && (s.HasBox || d.Options == nil) || !s.HasBox && s.Mode() != "" {
			t.Fatalf("%+v contradicts itself", s)
		}
		for _, stage := range []Stage{NotPasted, Pasted, Entered} {
			move := Next(Attempt{Text: text, Stage: stage, Since: time.Minute, Steady: time.Minute, Probe: ProbeErased}, s, Idle)
			ours := strings.HasPrefix(s.Box, "[") && strings.Contains(letters(s.Box), "larkaaaaaa")
			if move == DoEnter && (stage == NotPasted || !ours) || move == DoPaste && (stage == Entered || !s.HasBox || s.Box != "") {
				t.Fatalf("move %d at stage %d with %q in the box", move, stage, s.Box)
			}
		}
	})
}

// Claude has read the key that erases the probe, and cannot draw that. A restart makes us forget the key.
func TestAProbeIsNotErasedTwiceOnAnOutdatedScreen(t *testing.T) {
	const text = "[lark:aaaaaa] hello! "
	for name, c := range map[string]struct {
		probe     ProbePhase
		since     time.Duration
		isBlocked bool
		want      Move
	}{
		"it has just shown":           {probe: ProbeTyped, want: DoEraseProbe},
		"just after a restart":        {probe: NotProbed, want: Wait},
		"blocked since a restart":     {probe: ProbeUnsure, since: time.Minute, isBlocked: true, want: HoldStalled},
		"blocked since it was erased": {probe: ProbeErased, since: time.Minute, isBlocked: true, want: HoldStalled},
		"it stays on a live screen":   {probe: NotProbed, since: time.Minute, want: DoEraseProbe},
	} {
		screen := Screen{HasBox: true, Box: text + probe, IsOutputBlocked: c.isBlocked}
		attempt := Attempt{Text: text, Stage: Pasted, Probe: c.probe, Since: c.since}
		if got := Next(attempt, screen, Idle); got != c.want {
			t.Errorf("%s: the move is %d, want %d", name, got, c.want)
		}
	}
}
