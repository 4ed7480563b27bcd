package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/model"
)

func TestATypoInTheConfigurationCutsNobodyOffFromTheDaemon(t *testing.T) {
	w := start(t)
	w.exits(0, w.Command("attach"), "no conversation yet")
	w.talk("", "hello")
	id := string(w.conversation(chat.Idle).ID)
	w.exits(0, w.Command("attach"), "CONVERSATION", id, "idle", w.Workdir, "botmux attach CONVERSATION")

	good := w.contents(w.ConfigPath)
	const warning = "mend this before botmux next starts"
	for _, typo := range []string{"lang = \"zh\"\n", "language = \"zh\n"} {
		w.write(w.ConfigPath, typo+good)
		w.exits(0, w.Command("status"), warning, id)
		w.exits(0, w.Command("attach"), warning, id)
		w.wait("log to print the answer", func() bool { return strings.Contains(w.exits(0, w.Command("log", id), warning), "re: hello") })
	}
	visitor, err := w.Desk(t.Context(), "visitor", w.Command("attach", id).Args...)
	w.check(err)
	w.wait("attach to show Claude", func() bool {
		screen, _ := visitor.Capture(t.Context())
		return strings.Contains(screen, "re: hello")
	})
	w.play("touch", model.Bash("touch x"))
	w.say("touch")
	w.press("Always allow this command", nil) // only a hook's card has this button
	w.post("re: touch")

	w.write(w.ConfigPath, strings.Replace(good, "state_dir", "state_dri", 1))
	w.exits(78, w.Command("log", id), "unknown key state_dri")
}

func TestOnlyThreadsThatHaveLostSomethingHearOfAShutdown(t *testing.T) {
	w := start(t)
	idle := w.say("/new idle")
	w.reply(idle, "re: idle")
	atTheDesk := w.say("/new at the desk")
	w.reply(atTheDesk, "re: at the desk")
	desk := w.attach(chat.Idle)
	w.hold("typed")
	desk.submit("typed")
	w.asked("typed")
	w.hold("running")
	running := w.say("/new running")
	w.asked("running")

	conversations := w.status().Conversations
	w.Stop(syscall.SIGTERM)
	for _, c := range conversations {
		claude, _ := proc.Identify(c.PID)
		w.killAgent(c)
		w.wait("Claude to end", func() bool { return !claude.Alive() })
	}
	w.check(tmux.Private(w.StateDir).End(t.Context()))
	w.start()

	w.reply(running, "exited before it answered")
	w.reply(atTheDesk, "Claude has exited.")
	w.barrier(idle)
	w.wantPosts(1, "Claude has exited.", "exited before")
}
