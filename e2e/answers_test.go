package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
	"github.com/botmux/botmux/internal/transcript/follow"
)

func TestAMessageIsAnswered(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	delete(w.Config, "lark.app_secret")
	w.Env = append(w.Env, config.EnvSecret+"="+larksim.AppSecret)
	w.start()
	w.talk("", "first")
	w.wait("the reaction to go", func() bool { return w.status().Backlog.Waiting == 0 })
	before := w.Sim.Count()

	release := w.hold("second")
	id := w.say("second")
	w.wait("a reaction", func() bool { return len(w.Sim.Message(id).Reactions) == 1 })
	release()
	if reply := w.reply(id, "re: second"); reply.Body.Type != chat.BodyCard || reply.InThread() {
		t.Errorf("the answer is a %s, in thread %q", reply.Body.Type, reply.Thread)
	}
	w.wait("the reaction to go", func() bool { return len(w.Sim.Message(id).Reactions) == 0 })
	if calls := w.Sim.Count() - before; calls != 3 {
		t.Errorf("a short turn took %d calls, before the look for missed messages that it shares with others", calls)
	}

	d := w.attach(chat.Idle)
	if env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", d.Process.PID)); strings.Contains(string(env), larksim.AppSecret) {
		t.Error("Claude inherited the app secret")
	}
	w.check(filepath.Walk(w.StateDir, func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 && info.Mode().Type() != os.ModeSocket {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		return err
	}))
	if out := w.cli("status", "--json"); !strings.Contains(out, `"state":"idle","workdir":"`+w.Workdir+`","pane":"%0"`) {
		t.Errorf("status --json: %s", out)
	}
	if status := w.Stop(syscall.SIGTERM); status != 0 || !d.Alive() {
		t.Errorf("after SIGTERM: exit status %d, Claude alive: %v", status, d.Alive())
	}
}

func TestChatTextStaysText(t *testing.T) {
	w := start(t)
	lines := strings.TrimSpace(strings.Repeat("第一行\tcolumn\n", 30))
	var want []string
	send := func(text, arrives string) {
		t.Helper()
		w.reply(w.say(text), "re: ")
		want = append(want, arrives)
	}
	for _, text := range []string{"!touch x", "exit", "/etc/hosts is wrong", "/exit", `ends in \`, "nice :smi", "?", "好", "🎉", "#{pane_pid}; kill-server", strings.Repeat("long ", 19000) + "end"} {
		send(text, text)
	}
	send("a\x1b[201~\r!touch y\x03", "a[201~\n!touch y")
	send(lines, strings.ReplaceAll(lines, "\t", "    "))
	d := w.attach(chat.Idle)
	w.check(d.Pane.Server.Command(t.Context(), "copy-mode", "-t", string(d.Pane.ID)).Run())
	send(lines+"!", strings.ReplaceAll(lines, "\t", "    ")+"!")
	for range 3 {
		send("ok", "ok")
	}
	w.wantPrompts(want...)
	if w.exists("x") || w.exists("y") || len(w.Sim.Posts()) < len(want) {
		t.Error("a message was run as a command")
	}
}

func TestOnlyAnOwnerNamesFilesToRead(t *testing.T) {
	w := start(t)
	secret, picture := filepath.Join(w.Dir, "secret.txt"), filepath.Join(w.Dir, "secret.png")
	w.write(secret, "swordfish")
	w.write(picture, string(png()))
	for i, text := range []string{"@" + secret, "see。@" + secret, "a \u200b@" + secret, "a\n" + picture, "a\n'" + picture + "'\nb\nc\nd", "a\n" + picture + " " + picture, `@"` + picture + `"`} {
		label := fmt.Sprint("try", i)
		w.reply(w.Sim.Say(larksim.Say{From: user, Text: label + " " + text}), "re: ")
		if r := w.asked(label); r.Images > 0 || strings.Contains(r.Everything, "swordfish") {
			t.Fatalf("%q made Claude read a file", text)
		}
	}
	w.reply(w.say("mine @"+secret+"\n"+picture), "re: ")
	if r := w.asked("mine"); r.Images != 1 || !strings.Contains(r.Everything, "swordfish") {
		t.Error("the owner's files were not read")
	}
}

func TestABurstIsTypedInOrder(t *testing.T) {
	w := start(t)
	var ids []chat.MessageID
	var want []string
	for i := range 20 {
		want = append(want, fmt.Sprint("message ", i, "."))
		ids = append(ids, w.say(want[i]))
	}
	w.reply(ids[19], "re: message 19.")
	w.barrier("")
	w.wantPrompts(want...)
	w.wait("every reaction to go", func() bool {
		return !slices.ContainsFunc(ids, func(id chat.MessageID) bool { return len(w.Sim.Message(id).Reactions) > 0 }) && w.status().Backlog.Waiting == 0
	})
	for _, id := range ids {
		if replies := w.replies(id); len(replies) > 1 {
			t.Errorf("%s has %d replies", id, len(replies))
		}
	}
}

func TestMessagesDuringATurn(t *testing.T) {
	w := start(t)
	release := w.hold("first")
	first := w.say("first")
	w.asked("first")
	second := w.say("second")
	d := w.attach(chat.Working)
	d.sees("Queued")
	release()
	w.reply(first, "re: first")
	w.reply(second, "re: second")

	gate := make(chan struct{})
	w.on("third", func(model.Request) model.Reply { <-gate; return model.Bash("true") })
	third := w.say("third")
	w.asked("third")
	steer := w.say("steer")
	d.sees("Queued")
	close(gate)
	w.reply(steer, "re: steer")
	w.wait("both to be settled", func() bool { return len(w.Sim.Message(third).Reactions)+len(w.Sim.Message(steer).Reactions) == 0 })
	if replies := w.replies(third); len(replies) > 0 {
		t.Errorf("the absorbed turn was answered twice: %q", replies[0].Text)
	}
}

func TestHowTurnsEnd(t *testing.T) {
	w := start(t)
	narration := model.Bash("true")
	narration.Text = "Let me look."
	var step atomic.Int32
	steps := []model.Reply{narration, {Thinking: "hm"}, {Text: "/srv/app"}}
	w.on("where", func(model.Request) model.Reply { return steps[min(step.Add(1)-1, 2)] })
	where := w.say("where")
	if answer := w.reply(where, "/srv/app"); !strings.HasPrefix(answer.Text, "/srv/app") || !isFolded(answer, "Let me look") {
		t.Errorf("the answer is %q", answer.Text)
	}

	w.on("silence", func(model.Request) model.Reply { return model.Reply{} })
	w.reply(w.say("silence"), "without an answer")
	w.talk("", "next")

	w.play("throttle", model.Reply{Status: 429})
	w.reply(w.say("throttle"), "Scripted error")
	w.play("fail", model.Reply{Status: 500})
	w.reply(w.say("fail"), "provider_server_error")
	w.wait("the older card to be outdated", func() bool { return len(w.postsWith("No longer needed")) == 1 })
	w.press("Continue", nil)
	w.post("re: Continue the task")
	w.wantPosts(1, "Let me look")
}

func TestEscBeforeTheFirstWord(t *testing.T) {
	w := start(t)
	for _, text := range []string{"short", "a\nlong\none\nin\nlines"} {
		w.hold(text)
		id := w.say(text)
		w.asked(text)
		w.attach(chat.Working).key(terminal.KeyEscape)
		w.reply(id, "interrupted")
		w.barrier("")
	}
	w.wantPrompts("short", "a\nlong\none\nin\nlines")
}

func TestAMessagePulledBackStillGetsItsAnswer(t *testing.T) {
	w := start(t)
	release := w.hold("first")
	first := w.say("first")
	w.asked("first")
	second := w.say("second")
	d := w.attach(chat.Working)
	d.sees("Queued")
	d.key("\x1b[A")
	w.reply(second, "took this message back")
	release()
	w.reply(first, "re: first")
	w.crash()
	d.key(terminal.KeyEnter)
	w.reply(second, "re: second")
	if !w.tryPress(owner, w.card("Send again"), "Send again", nil).Refused {
		t.Error("a message that has run can be sent again")
	}
}

func TestAnUnreadableTranscriptIsTold(t *testing.T) {
	w := start(t)
	w.talk("", "first")
	d := w.attach(chat.Idle)
	file, _ := follow.Find(d.ConfigDir, d.pidFile().Session)
	// Root may read any file of its own, but this one can only be written to.
	w.check(errors.Join(os.Rename(file.Path, file.Path+".kept"), os.Symlink("/proc/self/clear_refs", file.Path)))
	w.post("transcript cannot be read")
	w.reply(w.say("/status"), "Directory")
	w.check(os.Rename(file.Path+".kept", file.Path))
	w.talk("", "second")
	w.wantPosts(1, "re: first", "transcript cannot be read")
}

func TestStopLeavesAViewThatHidesTheBox(t *testing.T) {
	w := start(t)
	w.talk("", "first")
	d := w.attach(chat.Idle)
	d.key("\x0f") // Ctrl+O, the transcript view
	w.wait("the box to go", func() bool { return !d.screen().HasBox })
	id := w.say("second")
	w.reply(id, "Your message waits")
	w.say("/stop")
	w.reply(id, "re: second")
}

func TestTheOperatorsOwnHooksStay(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	settings := `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"if grep -q forbidden; then echo Not now. >&2; exit 2; fi"}]}]}}`
	w.Config["claude.args"] = rig.List("--settings", settings, "--append-system-prompt", "Be brief.")
	w.start()
	w.reply(w.say("forbidden"), "Not now.")
	w.talk("", "fine")
	w.wantPrompts("fine")
	if all := w.asked("fine").Everything; !strings.Contains(all, "Be brief.") || !strings.Contains(all, "send [--file PATH]") {
		t.Error("the system prompt lacks the operator's words or ours")
	}
}

func TestOddDirectoriesAndTheTrustDialog(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	target := filepath.Join(w.Dir, "项目 v1.2 #{x};")
	w.check(os.Mkdir(target, 0o700))
	w.check(os.Symlink(target, filepath.Join(w.Dir, "link")))
	w.StateDir = filepath.Join(w.Dir, strings.Repeat("it's long ", 15)+"state")
	w.Config["claude.workdir"], w.Config["state_dir"] = `"link"`, jsonText(w.StateDir)
	w.start()
	w.talk("", "hello")
	if got := w.conversation(chat.Idle).Workdir; got != target {
		t.Errorf("the directory is %q", got)
	}
	w.play("touch", model.Bash("touch x"))
	w.say("touch")
	w.press("Allow", nil)
	w.post("re: touch")
}

func TestClaudeDies(t *testing.T) {
	w := start(t)
	w.talk("", "remember")
	w.killAgent(w.conversation(chat.Idle))
	w.post("Claude has exited.")
	w.hold("doomed")
	doomed := w.say("doomed")
	if r := w.asked("doomed"); !strings.Contains(strings.Join(r.History, " "), "remember") {
		t.Errorf("the session was not resumed: %q", r.History)
	}
	w.killAgent(w.conversation(chat.Working))
	w.reply(doomed, "exited before it answered")
	w.on("doomed", nil)
	w.press("Send again", nil)
	w.reply(doomed, "re: doomed")
}

func TestClaudeDoesNotStart(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["claude.args"] = rig.List("--no-such-flag")
	w.start()
	if got := w.reply(w.say("hello"), "could not be started").Text; !strings.Contains(got, "--no-such-flag") {
		t.Errorf("the notice does not say why: %s", got)
	}
	w.conversation(chat.Asleep)
}

func TestClaudeBehindALauncher(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	launcher := filepath.Join(w.Dir, "launcher")
	w.write(launcher, "#!/bin/sh\n"+newClaude+` "$@"`+"\necho done\n")
	w.Config["claude.command"], w.Config["language"] = jsonText(launcher), `"zh"`
	w.start()
	w.talk("", "你好")
	w.reply(w.say("/status"), "权限：")
}

func TestAnAnswerOfAMegabyteArrivesWholeAsAFile(t *testing.T) {
	w := start(t)
	answer := strings.TrimSpace(strings.Repeat("The quick fox checks the file again.\n", 30_000))
	w.play("report", model.Reply{Text: answer})
	id := w.say("report")
	w.reply(id, "the whole of it is sent as a file")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	file, err := w.Sim.WaitPost(ctx, func(m larksim.Message) bool { return len(m.Files) > 0 })
	w.check(err)
	if got := file.Files[0]; file.ReplyTo != id || got.Name != "reply.md" || string(got.Data) != answer {
		t.Errorf("%s has %d of %d bytes, and answers %s", got.Name, len(got.Data), len(answer), file.ReplyTo)
	}
	w.wait("its copy to be removed", func() bool {
		copies, _ := os.ReadDir(filepath.Join(w.StateDir, "spool"))
		return len(copies) == 0
	})
}
