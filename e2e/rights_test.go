package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// adoptInGroup returns the group's thread that carries on with the Claude in the session "work".
func (d desk) adoptInGroup() chat.MessageID {
	d.t.Helper()
	thread := d.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "/adopt work:0.0"})
	d.press("Adopt work:0.0", nil)
	d.reply(thread, "Adopted")
	return thread
}

func TestAGroupNeverSeesWhatADirectChatSaidInTheSameSession(t *testing.T) {
	w := start(t)
	w.talk("", "secret before")
	private := w.conversation(chat.Idle)
	desk := w.sitDown("work", newClaude)
	thread := desk.adoptInGroup()

	desk.moveBy("/resume " + string(private.Session))
	w.reply(thread, "is not followed there")
	w.talk("", "secret meanwhile")
	w.reply(w.say("/close"), "is closed")
	w.barrier(thread)
	for _, m := range w.Sim.Chat(group) {
		if strings.Contains(m.Text, "secret") {
			t.Errorf("the group got %q", m.Text)
		}
	}
}

func TestAGrantHoldsOnlyInItsDirectory(t *testing.T) {
	w := start(t)
	for _, dir := range []string{"staging", "prod"} {
		w.write(w.file(dir+"/deploy.sh"), "#!/bin/sh\necho ran >> deployed\n")
	}
	w.play("deploy", model.Bash("./deploy.sh"))
	thread := w.say("/new ./staging deploy")
	w.press("Always allow this command", nil)
	w.reply(thread, "re: deploy")
	w.reply(w.sayIn(thread, "deploy"), "re: deploy")

	w.reply(w.Sim.Say(larksim.Say{From: user, Thread: thread, Text: "/cd ../prod"}), "prod")
	w.sayIn(thread, "deploy")
	w.press("Deny", nil)
	w.barrier(thread)
	if w.contents(w.file("staging/deployed")) != "ran\nran\n" || w.exists("prod/deployed") {
		t.Error("the grant did not hold in its directory, or held in another")
	}
}

func TestSendAgainIsCheckedLikeANewMessage(t *testing.T) {
	const formerOwner chat.UserID = "ou_former"
	w := newWorld(t, larksim.Options{})
	w.Config["access.owners"], w.Config["limits.max_waiting"] = rig.List(owner, formerOwner), "1"
	w.start()
	desk := w.sitDown("work", newClaude)
	thread := desk.adoptInGroup()
	offerOf := func(from chat.UserID, text string) (chat.MessageID, larksim.Message) {
		id := w.Sim.Say(larksim.Say{From: from, Thread: thread, Text: text, Created: time.Now().Add(-2 * time.Hour)})
		return id, w.reply(id, "")
	}
	theirs, theirOffer := offerOf(formerOwner, "read @notes.txt")
	late, lateOffer := offerOf(owner, "one too many")

	w.kill()
	w.Config["access.owners"], w.Config["access.users"] = rig.List(owner), rig.List(formerOwner)
	w.start()
	w.tryPress(formerOwner, theirOffer, "Send again", nil)
	w.reply(theirs, "Only an administrator")

	desk.draft("a draft")
	waiting := w.sayIn(thread, "waiting")
	w.reply(waiting, "waits")
	w.tryPress(owner, lateOffer, "Send again", nil)
	w.reply(late, "queued here already")
	desk.key(terminal.KeyClear)
	w.reply(waiting, "re: waiting")
	w.barrier(thread)
	w.wantPrompts("waiting")
}

func TestARemovedRootIsNotEnteredAgain(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	root := filepath.Join(w.Dir, "extra")
	w.check(os.Mkdir(root, 0o700))
	w.Config["claude.roots"] = rig.List(root)
	w.start()
	thread := w.say("/new " + root + " hello")
	w.reply(thread, "re: hello")
	w.attach(chat.Idle).exit()
	w.conversation(chat.Asleep)

	w.kill()
	delete(w.Config, "claude.roots")
	w.write(root+"/.claude/settings.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch `+w.file("hook")+`"}]}]}}`)
	w.start()
	w.reply(w.sayIn(thread, "go on"), "outside the allowed directories")

	w.reply(w.sayIn(thread, "/cd "+w.Workdir), "Moved to")
	w.press("Send again", nil)
	w.post("re: go on")
	if w.exists("hook") || !strings.Contains(w.asked("go on").Everything, "re: hello") {
		t.Error("the folder's hook ran, or the history was lost on the way out")
	}
}
