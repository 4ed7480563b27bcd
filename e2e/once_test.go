package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// tripwire puts a tmux in the daemon's way that can kill it just before or after one of its writes to a pane.
func (w *world) tripwire() (arm func(when string, write int)) {
	tmux, err := exec.LookPath("tmux")
	w.check(err)
	dir := filepath.Join(w.Dir, "shim")
	w.write(filepath.Join(dir, "tmux"), fmt.Sprintf(`#!/bin/sh
case "$*" in *load-buffer*) ;; *) exec %[1]s "$@" ;; esac
echo >>%[2]s/count
n=$(($(wc -l <%[2]s/count)))
if rm %[2]s/before$n 2>/dev/null; then kill -9 $PPID; exit; fi
if rm %[2]s/swallow$n 2>/dev/null; then exit; fi
%[1]s "$@"
if rm %[2]s/after$n 2>/dev/null; then kill -9 $PPID; fi
`, tmux, dir))
	w.Env = append(w.Env, "PATH="+dir+":"+os.Getenv("PATH"))
	return func(when string, write int) {
		w.write(filepath.Join(dir, "count"), "")
		w.write(filepath.Join(dir, fmt.Sprint(when, write)), "")
	}
}

func TestKillAtEveryStep(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	arm := w.tripwire()
	w.start()
	const paste, enter = 1, 2
	tripped := func(when string, write int) func(string) chat.MessageID {
		return func(text string) chat.MessageID {
			arm(when, write)
			id := w.say(text)
			<-w.Exited()
			return id
		}
	}
	acked := func(text string) chat.MessageID {
		id := w.say(text)
		w.check(w.Sim.WaitAck(t.Context(), id))
		return id
	}
	steps := []struct {
		name  string
		reach func(text string) chat.MessageID
	}{
		{"after the first ack", acked},
		{"after the ack", acked},
		{"before the paste", tripped("before", paste)},
		{"after the paste", tripped("after", paste)},
		{"after\na\nlong\npaste", tripped("after", paste)},
		{"after\nanother\nlong\npaste", tripped("after", paste)},
		{"before Enter", tripped("before", enter)},
		{"after Enter", tripped("after", enter)},
		{"in mid-turn", func(text string) chat.MessageID {
			release, id := w.hold(text), w.say(text)
			w.asked(text)
			w.crash()
			release()
			return id
		}},
		{"as the turn ends", func(text string) chat.MessageID {
			release, id := w.hold(text), w.say(text)
			w.asked(text)
			d := w.attach(chat.Working)
			w.kill()
			release()
			d.written("re: " + text)
			return id
		}},
		{"with the post unconfirmed", func(text string) chat.MessageID {
			never := make(chan struct{})
			defer close(never)
			w.Sim.FailNext(larksim.APISend, larksim.Fault{After: never})
			id := w.say(text)
			w.reply(id, "re: ")
			w.kill()
			return id
		}},
	}
	var texts []string
	var ids []chat.MessageID
	for _, step := range steps {
		id := step.reach(step.name)
		w.crash()
		w.reply(id, "re: ")
		w.barrier("")
		w.conversation(chat.Idle)
		texts, ids = append(texts, step.name), append(ids, id)
	}
	w.wantPrompts(texts...)
	for i, id := range ids {
		if replies := w.replies(id); len(replies) != 1 {
			t.Errorf("killed %s: %d replies", texts[i], len(replies))
		}
	}
}

func TestALostEnterIsRepeatedAndALostMessageIsNot(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	arm := w.tripwire()
	w.start()
	arm("swallow", 2)
	w.talk("", "first")

	d := w.attach(chat.Idle)
	arm("before", 2)
	id := w.say("second")
	<-w.Exited()
	d.key("\x03")
	w.wait("an empty box", func() bool { return d.screen().Box == "" })
	w.start()
	w.reply(id, "may not have reached Claude")
	w.wantPrompts("first")
	w.press("Send again", nil)
	w.reply(id, "re: second")
}

func TestLarkFalters(t *testing.T) {
	w := start(t)
	faults := []larksim.Fault{{Status: 500}, {Status: 429, Code: 99991400, Wait: time.Second}, {Lose: true}}
	var want []string
	for i := range 9 {
		want = append(want, fmt.Sprint("question ", i, "."))
		w.Sim.FailNext(larksim.APISend, faults[i%3], faults[i/3])
		if i == 4 {
			w.Sim.ExpireTokens()
		}
		w.talk("", want[i])
	}
	w.barrier("")
	w.wantPrompts(want...)
	w.wantPosts(1, want...)

	release, id := w.hold("outage"), w.say("outage")
	w.asked("outage")
	w.Sim.SetDown(true)
	release()
	w.wait("the status to tell", func() bool { s := w.status(); return !s.Connection.Connected && s.Backlog.Waiting > 0 })
	w.kill()
	w.Sim.Advance(10 * time.Minute)
	w.Sim.SetDown(false)
	w.start()
	w.reply(id, "re: outage")
	w.barrier("")
	w.wantPosts(1, "re: outage")
}

func TestCatchUpAndLatePushes(t *testing.T) {
	w := start(t)
	root := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "root"})
	w.reply(root, "re: root")
	w.wait("the outbox to finish", func() bool { return w.status().Backlog.Waiting == 0 })
	w.Sim.Say(larksim.Say{From: stranger, Thread: root, Text: "intruder", Unpushed: true})
	missed := w.Sim.Say(larksim.Say{From: owner, Thread: root, Text: "missed", Unpushed: true})
	w.Sim.DropConnections()
	w.reply(missed, "re: missed")

	w.Stop(syscall.SIGTERM)
	down := w.Sim.Say(larksim.Say{From: owner, Thread: root, Text: "while down", Unpushed: true})
	w.start()
	w.reply(down, "re: while down")
	for _, id := range []chat.MessageID{root, missed, down} {
		w.Sim.Push(id)
		w.check(w.Sim.WaitAck(t.Context(), id))
	}
	w.barrier(root)
	w.wantPrompts("root", "missed", "while down")
}

func TestCatchUpFindsTheRepliesInAThreadThatIsNewToIt(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["access.chats"] = rig.List(group)
	w.start()
	w.Stop(syscall.SIGTERM)
	root := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "root", Unpushed: true})
	reply := w.Sim.Say(larksim.Say{From: owner, Thread: root, Text: "and this", Unpushed: true})
	w.start()
	w.reply(reply, "re: and this")
	w.wantPrompts("root", "and this")
}

func TestFetchingIsPatientAndHoldsUpNoAnswer(t *testing.T) {
	w := start(t)
	var refusals atomic.Int32
	w.Sim.Intercept(func(c larksim.Call) larksim.Fault {
		if c.API == larksim.APIDownload && refusals.Add(1) <= 2 {
			return larksim.Fault{Status: 503}
		}
		return larksim.Fault{}
	})
	w.reply(w.Sim.Say(larksim.Say{From: owner, Files: []larksim.File{{Image: true, Data: png()}}}), "re: ")
	if w.asked("Attached").Images != 1 {
		t.Error("the image did not reach the model")
	}

	release, earlier := w.hold("earlier"), w.say("earlier")
	w.asked("earlier")
	slow := make(chan struct{})
	w.Sim.FailNext(larksim.APIDownload, larksim.Fault{Before: slow})
	id := w.Sim.Say(larksim.Say{From: owner, Text: "slow", Files: []larksim.File{{Name: "a.txt", Data: []byte("x")}}})
	w.wait("the download to begin", func() bool { return w.Sim.Count(larksim.APIDownload) == 4 })
	release()
	w.reply(earlier, "re: earlier")
	close(slow)
	w.reply(id, "re: slow")
}
