package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// doSelfTestSteps is an owner who does all that the self-test asks. It returns the code that they replied with.
func (w *world) doSelfTestSteps() (code string) {
	w.t.Helper()
	w.press("Press me", nil)
	w.post("Fill in this form")
	w.press("Send", map[string][]string{"select": {"1"}, "multiselect": {"0", "2"}, "input": {"my own word"}})
	request := w.post("with the number")
	code = regexp.MustCompile(`\d{6}`).FindString(request.Text)
	reply := w.sayIn(request.Root, code)
	w.post("recall that reply")
	w.Sim.Recall(reply)
	return code
}

func TestSelfTestOnLarkPassesAndNothingOfItReachesClaude(t *testing.T) {
	w := start(t)
	w.talk("", "hello")
	screen := filepath.Join(w.Dir, "screen")
	test := w.spawn(w.Command("selftest", "lark"), screen)
	code := w.doSelfTestSteps()
	if w.exit(test) != 0 || w.Sim.Connects() != 1 {
		t.Fatalf("with %d connections:\n%s", w.Sim.Connects(), w.contents(screen))
	}
	report := w.contents(screen)
	w.wantWords(report, "ok    uuid", "note  reply", "2 min", "Lark passed all 23 checks")
	for _, private := range []string{larksim.AppSecret, larksim.AppID, string(owner), w.Sim.URL(), w.Home, code, "my own word", "hello"} {
		if strings.Contains(report, private) {
			t.Errorf("the report holds %q", private)
		}
	}

	// What comes late is found by a daemon that knows of the test only from its disk.
	root := w.post("All 23 checks passed").ID
	w.kill()
	missed := []chat.MessageID{
		w.Sim.Say(larksim.Say{From: owner, Thread: root, Text: "late, and also to the chat", AlsoToChat: true, Unpushed: true}),
		w.Sim.Say(larksim.Say{From: owner, Text: code, Unpushed: true}),
	}
	w.start()
	for _, late := range append(missed, w.sayIn(root, "/new later still")) {
		w.reply(late, "Claude has not seen it")
	}
	if toast := w.tryPress(owner, w.card("Allow"), "Allow", nil); !toast.Refused {
		t.Errorf("a sample's button got %+v", toast)
	}
	w.talk("", "still there")
	w.wantPrompts("hello", "still there")
	if conversations := w.status().Conversations; len(conversations) != 1 {
		t.Errorf("conversations: %+v", conversations)
	}
}

func TestSelfTestOnLarkNeedsADaemonAndAPersonAndCanBeInterrupted(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["claude.args"] = rig.List("--permission-mode", "default", "--allowedTools", "Bash")
	w.check(w.WriteConfig())
	w.exits(1, w.Command("selftest", "lark"), "uses the daemon's connection", "botmux run")
	w.exits(1, w.Command("selftest", "lark", "--wait", "0"), "--wait")
	if calls := w.Sim.Count(); calls > 0 {
		t.Fatalf("with no daemon it made %d calls", calls)
	}

	w.start()
	w.exits(1, w.Command("selftest", "lark", "--owner", string(user)), "not among access.owners")
	w.play("test Lark", model.Bash("botmux selftest lark"))
	w.reply(w.say("test Lark"), "cannot be done from within a conversation")
	w.wantPosts(0, "Open this message's thread")

	screen := filepath.Join(w.Dir, "screen")
	test := w.spawn(w.Command("selftest", "lark"), screen)
	request := w.card("Press me")
	w.check(test.Process.Signal(os.Interrupt))
	if w.exit(test) != 1 || !strings.Contains(w.contents(screen), "was interrupted") {
		t.Fatal(w.contents(screen))
	}
	w.wait("the cards to be closed", func() bool {
		return len(w.Sim.Message(request.ID).Buttons) == 0 && strings.Contains(w.Sim.Message(request.Root).Text, "was stopped")
	})
}

func TestSetupInASmallTerminalEndsInTheSelfTest(t *testing.T) {
	w := newcomer(t, larksim.Options{})
	// The shell waits until the window has its size, and keeps it open at the end.
	pane, err := w.Desk(t.Context(), "setup", "sh", "-c", `read -r _; "$0" setup --domain "$1"; echo "status $?"; read -r _`, w.Botmux, w.Sim.URL())
	w.check(err)
	run := func(command string, args ...string) {
		w.check(pane.Server.Command(t.Context(), append([]string{command, "-t", string(pane.ID)}, args...)...).Run())
	}
	resize := func(size tmux.Size) {
		run("resize-window", "-x", strconv.Itoa(size.Columns), "-y", strconv.Itoa(size.Rows))
	}
	sees := func(pattern string) {
		t.Helper()
		w.wait(pattern, func() bool {
			capture, err := pane.Capture(t.Context())
			w.check(err)
			return regexp.MustCompile(pattern).MatchString(terminal.ParseScreen(capture).Text())
		})
	}
	resize(tmux.Size{Columns: 80, Rows: 24})
	run("send-keys", "Enter", "Enter", "Enter")
	const sextant = `[\x{1FB00}-\x{1FB3B}]`
	sees(`(?m)^█` + sextant + `{3}.*\n.*Scan this with.*(\n[█▌` + sextant[1:] + `.*){21}`) // from the corners at its top to its foot
	resize(tmux.Size{Columns: 80, Rows: 40})
	sees(`(?m)^██ ▄▄▄▄▄ █`)

	w.Sim.Scan(larksim.Scan{Brand: "feishu", By: owner})
	sees(`Try the bot on Lark now`)
	run("send-keys", "Enter")
	w.doSelfTestSteps()
	sees(`(?s)Lark passed all 23 checks.*Next: .botmux run.*status 0`)
	w.wait("the daemon to have gone", func() bool { return w.Sim.Connections() == 0 })
	w.exits(1, w.typed("", "status"), "not running")
}
