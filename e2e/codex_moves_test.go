package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// askToWrite has Codex add a file, and returns the message that asks for it.
func (w *world) askToWrite(name string) chat.MessageID {
	w.play("write "+name, model.Patch("*** Begin Patch\n*** Add File: "+name+"\n+x\n*** End Patch"))
	return w.say("write " + name)
}

func (w *world) wantToAskBeforeWriting(name string) {
	w.t.Helper()
	message := w.askToWrite(name)
	if first := w.reply(message, filepath.Base(name)); len(first.Buttons) == 0 {
		w.t.Fatalf("Codex has not asked: %s", first.Text)
	}
	w.press("Deny", nil)
	w.reply(message, "re: write")
}

func TestCodexKeepsItsPermissionsInAnotherThread(t *testing.T) {
	w := newCodexWorld(t)
	w.write(w.file("vault/keep"), "x")
	profile := `permissions.team={extends=":workspace",filesystem={` + strconv.Quote(w.file("vault")) + `="read"}}`
	w.Config["codex.args"] = rig.List("-c", profile, "-c", "default_permissions=team")
	w.start()
	w.reply(w.askToWrite("free"), "Success")
	w.reply(w.say("/clear"), "leared")
	w.wantToAskBeforeWriting("vault/after-clear")

	w.reply(w.say("/mode manual"), "manual")
	first := w.conversation(chat.Idle).Session
	w.attachToCodex("re: write").submit("/new")
	w.wait("another session", func() bool { return w.conversation(chat.Idle).Session != first })
	w.wantToAskBeforeWriting("after-new")
	w.wantWords(w.asked("after-new").Everything, "by way of botmux")

	w.reply(w.say("/mode edits"), "edits")
	w.reply(w.askToWrite("free-again"), "Success")
	w.wantToAskBeforeWriting("vault/after-mode")
}

func TestAResumedCodexGetsTheOperatorsPermissionsAndNotItsOld(t *testing.T) {
	w := newCodexWorld(t)
	w.Config["codex.args"] = rig.List("-c", "sandbox_mode=danger-full-access", "-c", "approval_policy=never")
	w.start()
	w.reply(w.askToWrite("../outside"), "Success")
	w.kill()

	delete(w.Config, "codex.args")
	w.start()
	w.reply(w.say("/restart"), "estart")
	w.wantToAskBeforeWriting("../outside-again")
	w.reply(w.askToWrite("inside"), "Success")
}

func TestTheTasksOfCodexOutliveAClear(t *testing.T) {
	w := startWithCodex(t)
	w.play("serve", model.Use("exec_command", `{"cmd":"sleep 600","yield_time_ms":250,"sandbox_permissions":"require_escalated","justification":"to serve"}`))
	serve := w.say("serve")
	w.press("Allow", nil)
	w.reply(serve, "re: serve")
	w.play("delegate", model.Use("collaboration.spawn_agent", `{"task_name":"audit","message":"check it"}`))
	w.play("check it", model.Bash("touch checked"))
	delegated := w.say("delegate")
	w.reply(delegated, "re: delegate")
	w.card("Allow")

	w.reply(w.say("/clear"), "leared")
	w.crash()
	w.talk("", "meanwhile")
	w.wantWords(w.reply(w.say("/status"), "audit").Text, "sleep 600")
	w.press("Allow", nil)
	w.reply(delegated, "re: check it")
	w.reply(w.say("/stop"), "sleep 600")
	w.conversation(chat.Idle)
}

func TestCodexIsStoppedRightAfterAMessage(t *testing.T) {
	w := startWithCodex(t)
	w.talk("", "first")
	for _, prompt := range []string{"one", "two", "three"} {
		w.hold(prompt)
		message := w.say(prompt)
		w.say("/stop")
		w.reply(message, "nterrupted")
	}
}

func TestCodexSaysWhyAMessageDoesNotRun(t *testing.T) {
	w := newCodexWorld(t)
	w.Config["claude.idle_timeout"] = `"2s"`
	w.start()
	damaged := larksim.File{Image: true, Data: png()[:20]}
	w.reply(w.Sim.Say(larksim.Say{From: owner, Text: "a damaged picture", Files: []larksim.File{damaged}}), "re: a damaged picture")

	session := w.conversation(chat.Asleep).Session
	other := w.sitDownAtCodex("desk", "--no-daemon", "resume", string(session))
	other.turn("at the desk")
	w.reply(w.say("from the chat"), "Another Codex has")
	other.submit("/quit")
	w.wait("Codex to end", func() bool { return w.DeskServer().Command(t.Context(), "has-session", "-t", "=desk").Run() != nil })
	w.press("Send again", nil)
	w.post("re: from the chat")
	w.wantPosts(0, "re: at the desk")

	w.conversation(chat.Asleep)
	w.check(os.RemoveAll(filepath.Join(w.Home, ".codex", "sessions")))
	w.talk("", "with no history")
	if history := w.asked("with no history").History; len(history) > 0 {
		t.Errorf("the history is %q", history)
	}
	w.post("no memory")
}

func TestEachAgentOfOneBotAnswersItsOwnThread(t *testing.T) {
	w := newWorldWith(t, rig.Options{Claude: newClaude, Codex: realCodex})
	w.start()
	withCodex, withClaude := w.say("/new codex who are you"), w.say("/new and you")
	w.reply(withCodex, "re: who are you")
	w.reply(withClaude, "re: and you")
	if codex, claude := w.asked("who are you").Model, w.asked("and you").Model; !strings.HasPrefix(codex, "gpt") || !strings.HasPrefix(claude, "claude") {
		t.Errorf("the models are %s and %s", codex, claude)
	}
}
