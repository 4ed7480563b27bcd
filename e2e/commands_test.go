package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
)

func TestCommands(t *testing.T) {
	w := start(t)
	w.check(os.Mkdir(w.file("my sub"), 0o700))
	w.check(os.Symlink(w.Home, w.file("out")))
	try := func(command, want string) { t.Helper(); w.reply(w.say(command), want) }
	try("/status", "no conversation yet")
	w.talk("", "before")
	try("　／ＨＥＬＰ ", "/compact")
	try(" /Status", "manual mode")
	try("/list", "idle · work")
	try("/screen", "re: before")
	try("/stop", "not working on anything")
	try("/detach", "nothing to disconnect")
	try("/clear the table", "nothing was done")
	try("/cd", "Name a directory")
	try("/cd out", "outside the allowed")
	try("/cd ..", "outside the allowed")
	try("/cd $(touch x)", "not a directory")
	try("/model --help", "Name one model")
	try("/cd my sub", "Moved to")
	try("/compact", "Compacted")
	try("/clear", "Context cleared")
	w.talk("", "after clear")

	pid := w.conversation(chat.Idle).PID
	try("/model haiku", "now uses the model haiku")
	w.talk("", "after model")
	try("/restart", "Restarting")
	w.talk("", "after restart")
	r, c := w.asked("after restart"), w.conversation(chat.Idle)
	if history := strings.Join(r.History, " "); !strings.Contains(r.Model, "haiku") || !strings.Contains(history, "after clear") || strings.Contains(history, "before") {
		t.Errorf("model %s, history %q", r.Model, history)
	}
	if c.PID == pid || c.Workdir != w.file("my sub") {
		t.Errorf("after /restart: %+v", c)
	}

	d := w.attach(chat.Idle)
	try("/close", "closed")
	w.talk("", "afresh")
	if len(w.asked("afresh").History) > 0 || d.Alive() {
		t.Error("the closed conversation lives on")
	}
	w.wantPosts(0, "Claude has exited.")
}

func TestNew(t *testing.T) {
	w := start(t)
	w.check(os.Mkdir(w.file("api"), 0o700))
	w.reply(w.say("/new /etc look"), "outside the allowed")
	thread := w.say("/new api fix the tests")
	if reply := w.reply(thread, "re: fix the tests"); !reply.InThread() || w.conversation(chat.Idle).Workdir != w.file("api") {
		t.Error("not in a thread and directory of its own")
	}
	w.reply(w.sayIn(thread, "/new"), "has a conversation already")
	w.reply(w.Sim.Say(larksim.Say{From: owner, Thread: thread, Mentions: []chat.Person{{ID: larksim.BotID, Name: "botmux"}},
		Body: chat.Body{Type: "post", Content: `{"content":[[{"tag":"at","user_id":"@_user_1"},{"tag":"text","text":" /status"}]]}`}}), "Directory")
	w.reply(w.sayIn(thread, "/close"), "closed")
	w.reply(w.sayIn(thread, "anyone?"), "is over")
	w.reply(w.say("/new"), "New conversation in "+w.Workdir)
	w.wantPrompts("fix the tests")
}

func TestStopOvertakes(t *testing.T) {
	w := start(t)
	w.hold("long")
	long := w.say("long")
	w.asked("long")
	compact := w.say("/clear")
	w.reply(compact, "waits until Claude has finished")
	next := w.say("next")
	w.reply(w.say("/stop"), "Stopping")
	w.reply(long, "interrupted")
	w.reply(compact, "cleared")
	w.reply(next, "re: next")
	w.wantPrompts("long", "next")
}

func TestAnIdleClaudeSleeps(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["claude.idle_timeout"] = `"2s"`
	w.start()
	adopted := w.sitDown("desk", newClaude)
	adopted.adopt()
	w.play("background", model.Use("Bash", `{"command":"sleep 600","run_in_background":true}`))
	w.reply(w.say("/new background"), "re: background")
	busy := w.attach(chat.Background)

	w.talk("", "remember")
	id := w.conversation(chat.Asleep).ID
	w.talk("", "again")
	if history := w.asked("again").History; len(history) != 1 {
		t.Errorf("the history is %q", history)
	}

	w.conversation(chat.Asleep)
	pane, err := w.Desk(t.Context(), "attach", botmux, "--config", w.ConfigPath, "attach", string(id))
	w.check(err)
	desk{w, terminal.Terminal{Pane: pane}}.sees("re: again")
	watched := w.attach(chat.Idle)
	w.reply(w.say("/new other"), "re: other")
	w.conversation(chat.Asleep)
	if !adopted.Alive() || !busy.Alive() || !watched.Alive() {
		t.Errorf("alive: adopted %v, with background work %v, attached %v", adopted.Alive(), busy.Alive(), watched.Alive())
	}
	w.wantPosts(0, "Claude has exited.")
}
