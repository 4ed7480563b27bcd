package e2e

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

func TestDeskAndPhoneShareOneClaude(t *testing.T) {
	w := start(t)
	w.check(os.Mkdir(w.file("sub"), 0o700))
	ours, other := w.sitDown("work", newClaude), w.sitDown("other", newClaude)
	ours.turn("ancient")
	ours.turn("latest")
	other.turn("theirs 1")
	first := ours.pidFile().Session

	thread := w.say("/adopt")
	w.press("Adopt work:0.0", nil)
	if preamble := w.reply(thread, "Adopted"); !preamble.InThread() || !strings.Contains(preamble.Text, "re: latest") {
		t.Errorf("the preamble is %q", preamble.Text)
	}
	want := []string{"re: latest"}
	both := func(name string) {
		t.Helper()
		ours.turn("desk " + name)
		other.turn("theirs " + name)
		if mirrored := w.reply(thread, "re: desk "+name); !strings.Contains(mirrored.Text, "❯ desk "+name) {
			t.Errorf("the prompt is not shown: %q", mirrored.Text)
		}
		w.talk(thread, "phone "+name)
		want = append(want, "re: desk "+name, "re: phone "+name)
	}
	both("at first")
	ours.moveBy("/clear")
	both("after clear")
	ours.moveBy("/resume " + string(first))
	both("after resume")
	ours.moveBy("/branch")
	both("after branch")
	ours.submit("/cd sub")
	ours.sees("Moved to")
	both("after cd")

	w.kill()
	ours.turn("while down")
	ours.moveBy("/clear")
	ours.turn("cleared meanwhile")
	w.start()
	w.barrier(thread)
	w.wantPosts(1, append(want, "re: while down", "re: cleared meanwhile")...)

	w.reply(w.sayIn(thread, "/restart"), "never stops or restarts")
	w.reply(w.sayIn(thread, "/detach"), "Disconnected")
	ours.turn("private")
	w.reply(w.sayIn(thread, "hello?"), "is over")
	w.wantPosts(0, "ancient", "theirs", "private")
	w.wantPosts(1, "Adopted")
}

func TestResumingANeighboursSession(t *testing.T) {
	w := start(t)
	ours, other := w.sitDown("work", newClaude), w.sitDown("other", newClaude)
	thread := ours.adopt()
	other.turn("theirs before")
	ours.moveBy("/resume " + string(other.pidFile().Session))
	w.talk(thread, "one")
	other.turn("theirs meanwhile")
	w.talk(thread, "two")

	release, id := w.hold("three"), w.sayIn(thread, "three")
	w.asked("three")
	other.turn("theirs in our turn")
	w.crash()
	release()
	w.reply(id, "re: three")
	w.barrier(thread)
	w.wantPosts(0, "theirs")
	if log := w.cli("log", string(w.conversation(chat.Idle).ID)); strings.Contains(log, "theirs meanwhile") || strings.Contains(log, "theirs in") {
		t.Errorf("the stream shows the other process:\n%s", log)
	}
}

func TestAStalePidFile(t *testing.T) {
	w := start(t)
	ours, other := w.sitDown("work", oldClaude), w.sitDown("other", oldClaude)
	ours.turn("before")
	thread := ours.adopt()
	w.talk(thread, "one")
	stale := ours.pidFile().Session
	other.turn("theirs 1")
	other.submit("/clear")
	ours.submit("/clear")
	ours.wait("the screen to clear", func() bool { return !strings.Contains(ours.screen().Text(), "re: one") })
	ours.turn("desk after clear")

	// Our prompt, tag and all, gets into the other's tool output before we look for it.
	release, id := w.hold("two"), w.sayIn(thread, "two")
	typed := w.asked("two").Prompt()
	w.kill()
	w.write(w.file("copy.txt"), typed)
	w.play("theirs 2", model.Use("Read", `{"file_path":`+jsonText(w.file("copy.txt"))+`}`), model.Reply{Text: "re: theirs 2"})
	other.turn("theirs 2")
	release()
	w.start()
	w.reply(id, "re: two")

	ours.turn("desk again")
	w.barrier(thread)
	w.wantPosts(1, "re: before", "re: one", "re: desk after clear", "re: two", "re: desk again")
	w.wantPosts(0, "theirs")
	if ours.pidFile().Session != stale || !strings.Contains(w.Log(), "exact_text") {
		t.Error("the pid file did not go stale, so the fingerprint was not put to the test")
	}
}

func TestBackgroundWorkIsPostedAfterAnUnseenClear(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", oldClaude)
	d.turn("before")
	thread := d.adopt()
	release := w.hold("take your time")
	inBackground := model.Call{Name: "Agent", Input: `{"description":"audit","prompt":"take your time","run_in_background":true}`}
	w.play("start", model.Reply{Calls: []model.Call{inBackground}})
	w.reply(w.sayIn(thread, "start"), "re: start")
	w.asked("take your time")

	d.submit("/clear")
	d.wait("the screen to clear", func() bool { return !strings.Contains(d.screen().Text(), "re: before") })
	release()
	w.post("Background work finished")
}

func TestAManagedOldClaudeFollowsClear(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["claude.command"] = jsonText(oldClaude)
	w.start()
	w.talk("", "before")
	w.reply(w.say("/clear"), "cleared")
	w.talk("", "after")
	if history := w.asked("after").History; len(history) > 0 || !strings.Contains(w.Log(), `"rule": "hook"`) {
		t.Errorf("the hook was not followed, or there is history: %q", history)
	}
}

func TestAnAnswerIsPostedBeforeItsFileIsLeft(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", newClaude)
	release := w.hold("in flight")
	d.submit("in flight")
	w.asked("in flight")
	thread := d.adopt()
	d.submit("/clear")
	after := w.sayIn(thread, "after")
	d.sees("] after")
	release()
	w.reply(after, "re: after")
	if w.post("re: in flight").Arrived.After(w.post("re: after").Arrived) {
		t.Error("the answers are out of order")
	}
	w.wantPosts(0, "interrupted")
}

func TestAdoptUnderAShell(t *testing.T) {
	w := start(t)
	pane, err := w.Desk(t.Context(), "my work", "bash", "--norc")
	w.check(err)
	w.check(pane.Write(t.Context(), "sh -c '"+newClaude+" "+strings.Join(rig.ManualMode, " ")+"; true'\r"))
	d := w.at(pane)

	inGroup := func(from chat.UserID, text string) chat.MessageID {
		return w.Sim.Say(larksim.Say{From: from, Group: group, AtBot: true, Text: text})
	}
	w.reply(inGroup(user, "/adopt my work"), "Only an administrator")
	w.reply(inGroup(owner, "/adopt"), "say where it runs")
	w.reply(inGroup(owner, "/adopt my"), "No Claude runs in my")
	thread := inGroup(owner, "/adopt my work:0.0")
	if card := w.reply(thread, "mirrored here"); !w.tryPress(user, card, "Adopt my work:0.0", nil).Refused {
		t.Error("a user confirmed the adoption")
	}
	w.check(w.Sim.WaitAck(t.Context(), w.sayIn(thread, "not for Claude")))
	w.reply(w.say("/list"), "No conversation")
	w.press("Adopt my work:0.0", nil)
	w.reply(thread, "Adopted")
	w.reply(w.say("/adopt my work"), "belongs to conversation")
	w.reply(w.Sim.Say(larksim.Say{From: user, Thread: thread, Text: "me too"}), "Only an administrator")
	w.talk(thread, "hello")
	w.wantPrompts("hello")

	w.kill()
	d.exit()
	id := w.Sim.Say(larksim.Say{From: owner, Thread: thread, Text: "; touch typed", Unpushed: true})
	w.start()
	w.post("has exited at the terminal")
	w.reply(id, "did not get this message")
	if strings.Contains(d.screen().Text(), "touch typed") || w.exists("typed") {
		t.Error("the message was typed into the shell")
	}
}

func TestAPaneThatIsGoneIsNotMistaken(t *testing.T) {
	w := start(t)
	gone := w.sitDown("work", newClaude)
	thread := w.say("/adopt")
	w.card("Adopt work:0.0")
	w.check(gone.Pane.Server.Command(t.Context(), "kill-server").Run())
	w.wait("Claude to end", func() bool { return !gone.Alive() })
	if heir := w.sitDown("work", newClaude); heir.Pane != gone.Pane {
		t.Fatalf("the new pane is %v, not a namesake", heir.Pane)
	}
	w.press("Adopt work:0.0", nil)
	w.reply(thread, "no longer runs there")
	w.reply(w.say("/adopt work:3.1"), "No Claude runs")
}

func TestADraftIsLeftAlone(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	d.draft("half typed")
	id := w.sayIn(thread, "waits")
	w.reply(id, "there is a draft")
	recalled := w.sayIn(thread, "never mind")
	w.reply(recalled, "there is a draft")
	w.Sim.Recall(recalled)
	w.post("recalled message was dropped")
	if box := d.screen().Box; box != "half typed" {
		t.Errorf("the box holds %q", box)
	}
	w.press("Set the draft aside and send", nil)
	w.reply(id, "re: waits")
	w.wait("the draft to come back", func() bool { return d.screen().Box == "half typed" })

	next := w.sayIn(thread, "next")
	w.reply(next, "there is a draft")
	d.key(terminal.KeyClear)
	w.reply(next, "re: next")
	w.post("No longer waiting")
	w.wantPrompts("waits", "next")
}

func TestAStalledTmuxIsNotDead(t *testing.T) {
	w := start(t)
	w.talk("", "before")
	d := w.attach(chat.Idle)
	out, err := d.Pane.Server.Command(t.Context(), "display-message", "-p", "#{pid}").Output()
	w.check(err)
	server, err := strconv.Atoi(strings.TrimSpace(string(out)))
	w.check(err)
	w.check(syscall.Kill(server, syscall.SIGSTOP))
	defer syscall.Kill(server, syscall.SIGCONT) //nolint:errcheck // for when the test fails first
	id := w.say("stalled")
	w.reply(id, "does not respond")
	w.check(syscall.Kill(server, syscall.SIGCONT))
	w.reply(id, "re: stalled")
	w.wantPrompts("before", "stalled")
	if !d.Alive() {
		t.Error("Claude was torn down")
	}
}

func TestAClaudeThatOursStartsIsNotFollowed(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["claude.args"] = rig.List("--permission-mode", "default", "--allowedTools", "Bash")
	w.start()
	w.cli("hooks", "install")
	const session = "0b6f0a52-7c1e-4f0e-9d55-3a3f6f1c2d10"
	for i, nested := range []string{newClaude + " -p --session-id " + session, newClaude + " -p --resume " + session, oldClaude + " -p"} {
		prompt := "delegate " + strconv.Itoa(i)
		w.play(prompt, model.Bash("CLAUDE_CODE_OAUTH_TOKEN=dummy "+nested+" 'theirs "+strconv.Itoa(i)+"' </dev/null >/dev/null"))
		w.reply(w.say(prompt), "re: "+prompt)
		w.asked("theirs " + strconv.Itoa(i))
	}
	w.barrier("")
	w.wantPosts(0, "theirs")
	if strings.Contains(w.Log(), "another session") {
		t.Error("the thread left its session")
	}
}

func TestASessionBelongsToOneConversation(t *testing.T) {
	w := start(t)
	managed := w.say("/new managed")
	w.reply(managed, "re: managed")
	session := w.conversation(chat.Idle).Session
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	d.moveBy("/resume " + string(session))
	id := w.sayIn(thread, "held")
	w.reply(id, "session of another conversation")
	w.reply(w.sayIn(managed, "/close"), "closed")
	w.reply(id, "re: held")
	w.wantPosts(1, "re: managed", "is not followed there")
}
