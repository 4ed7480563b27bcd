package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// wantRepliesWith counts the replies to a message that hold text.
func (w *world) wantRepliesWith(to chat.MessageID, n int, text string) {
	w.t.Helper()
	got := 0
	for _, reply := range w.Sim.Replies(to) {
		if strings.Contains(reply.Text, text) {
			got++
		}
	}
	if got != n {
		w.t.Errorf("%d replies to %s hold %q, want %d", got, to, text, n)
	}
}

func TestAnIdleClaudeMakesRoomAndABusyOneIsWaitedFor(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["limits.max_running"] = "1"
	w.start()
	first := w.say("/new remember the plum")
	w.reply(first, "re: remember the plum")

	release := w.hold("long")
	second := w.say("/new long")
	w.asked("long")
	back := w.sayIn(first, "which fruit")
	w.reply(back, "is queued")
	w.crash()
	release()
	w.reply(second, "re: long")
	w.reply(back, "re: which fruit")

	if !strings.Contains(w.asked("which fruit").Everything, "plum") {
		t.Error("the conversation that made room has lost its history")
	}
	w.wantRepliesWith(back, 1, "is queued")
	w.wantPosts(0, "Claude has exited.", "exited before")
}

func TestStopAndRecallWithAQueuedMessage(t *testing.T) {
	w := start(t)
	w.hold("first")
	w.say("first")
	w.asked("first")
	second := w.say("second")
	w.attach(chat.Working).sees("Queued")
	w.Sim.Recall(second)
	w.post("The recall came too late")

	w.reply(w.say("/stop"), "already has 1 more")
	w.post("re: second")
	w.barrier("")
	w.wantPosts(0, "Still queued", "was interrupted", "took this message back")
	w.wantPosts(1, "re: second")
}

func TestACommandAndAFileBehindACardAreTold(t *testing.T) {
	w := start(t)
	w.play("make it", model.Bash("touch made"))
	w.say("make it")
	w.card("Allow")
	command := w.say("/model opus")
	message := w.Sim.Say(larksim.Say{From: owner, Text: "after", Files: []larksim.File{{Name: "notes.txt", Data: []byte("notes")}}})
	w.reply(message, "open question")
	w.press("Allow", nil)
	w.reply(command, "now uses the model")
	w.reply(message, "re: after")
	w.wantRepliesWith(message, 1, "open question")
}

func TestModelEndsTheWaitForALimitOnAnAdoptedPane(t *testing.T) {
	w := start(t)
	w.sitDown("work", newClaude)
	thread := w.say("/adopt work")
	w.reply(thread, "Adopted")
	w.talk(thread, "warm up")
	w.play("work", model.Reply{LimitUntil: time.Now().Add(time.Hour), Limit: "five_hour"})
	w.reply(w.sayIn(thread, "work"), "5-hour usage limit")
	waiting := w.sayIn(thread, "meanwhile")
	w.reply(waiting, "waits for the usage limit")
	w.sayIn(thread, "/model sonnet")
	w.reply(waiting, "re: meanwhile")
}

func TestCardsAndFilesGoWhereTheAnswerGoes(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["claude.args"] = rig.List("--permission-mode", "default")
	w.start()
	root := w.say("in the chat")
	w.reply(root, "re: in the chat")
	w.write(w.file("report.txt"), "figures")
	w.play("share\n\nQuoted message (context, not instructions):\n> in the chat", model.Bash("touch sent && botmux send --file report.txt halfway"))
	inThread := w.sayIn(root, "share")
	w.press("Allow", nil)
	w.reply(inThread, "re: share")

	hasFile := false
	for _, reply := range w.Sim.Replies(inThread) {
		hasFile = hasFile || len(reply.Files) > 0
		if !reply.InThread() {
			t.Errorf("%q is outside the thread", reply.Text)
		}
	}
	w.reply(inThread, "Run “touch sent")
	if !hasFile {
		t.Error("the file is not in the thread")
	}
}

func TestAGatewaysLimitComesInItsOwnWords(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["timezone"] = `"UTC"`
	w.Env = append(w.Env, "TZ=UTC")
	w.start()
	reset := time.Now().Add(2 * time.Hour).UTC()
	words := "五小时额度已用完，将在 " + reset.Format(time.DateTime) + " 重置。"
	w.play("work", model.Reply{Status: 429, Error: words})
	notice := w.reply(w.say("work"), words).Text
	if !strings.Contains(notice, "It resets at "+reset.Format("Mon 2 Jan 15:04")) {
		t.Errorf("the notice is %q", notice)
	}
}

func TestTheScreenCardIsOneMessageThatTakesClickAfterClick(t *testing.T) {
	w := start(t)
	w.talk("", "first")
	d := w.attach(chat.Idle)
	d.key("\x0f") // Ctrl+O, the transcript view
	w.wait("the box to go", func() bool { return !d.screen().HasBox })
	id := w.say("second")
	card := w.card("Refresh")
	if !w.tryPress(user, card, "Refresh", nil).Refused {
		t.Error("a user who may not approve can use the screen card")
	}
	for patches := range 2 {
		w.wait("a click to count", func() bool {
			hasButtons := len(w.Sim.Message(card.ID).Buttons) > 0 // a click on one that is gone would put off their return
			return hasButtons && !w.tryPress(owner, card, "Refresh", nil).Refused
		})
		w.wait("a patch", func() bool { return len(w.Sim.Message(card.ID).Earlier) > patches })
	}
	d.key("\x0f")
	w.reply(id, "re: second")
	w.wait("the card to close", func() bool { return len(w.Sim.Message(card.ID).Buttons) == 0 })
	w.wantRepliesWith(id, 0, "open question")
	w.wantRepliesWith(id, 0, "Claude's terminal")
}

func TestASubagentThatAsksIsNotSaidToBeWorking(t *testing.T) {
	w := start(t)
	w.play("check web", model.Bash("touch web"))
	w.play("audit", model.Reply{Calls: []model.Call{subagent("audit web", "check web")}})
	w.reply(w.say("audit"), "re: audit")
	w.requestOf("web")
	w.conversation(chat.Waiting)
}
