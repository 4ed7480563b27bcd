package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

var (
	usualPane = tmux.Size{Columns: 80, Rows: 24}
	tinyPane  = tmux.Size{Columns: 20, Rows: 8}
)

// shapes are texts that an input box draws in different ways.
var shapes = []struct{ name, text string }{
	{"short", "hi"},
	{"tall", strings.Repeat("letter ", 85) + "end"},
	{"folded", "one\ntwo\nthree\nfour\nfive"},
	{"Chinese", strings.Repeat("请检查这段代码，", 37) + "谢谢"},
	{"mixed", "修复 bug 🙂 in `a_b`:\n第二行 z" + strings.Repeat("\u0316\u0317", 8) + " end"},
}

// sendEachShape has each of the shapes answered, and wants the model to have got each once and whole.
func (w *world) sendEachShape(thread chat.MessageID) {
	w.t.Helper()
	before := w.prompts()
	var want []string
	for _, shape := range shapes {
		w.reply(w.sayIn(thread, shape.text), "re: ")
		want = append(want, shape.text)
	}
	w.wantPrompts(append(before, want...)...)
}

func TestAManagedPaneGetsItsSizeBackAfterAVisit(t *testing.T) {
	w := start(t)
	w.talk("", "first")
	d := w.attach(chat.Idle)
	leave := d.visit(usualPane)
	w.sendEachShape("")
	if size := d.screen().Size; size.Columns != usualPane.Columns {
		t.Errorf("the visitor's pane was resized to %v", size)
	}
	leave()
	w.talk("", "after")
	if size := d.screen().Size; size != tmux.StartSize {
		t.Errorf("the pane has stayed at %v", size)
	}
	d.visit(tinyPane) // the next visitor still gets their own size
	w.wantPosts(0, "too small", "cannot read", "draft", "has to be answered", "open question", "cannot tell why")
}

func TestAPaneThatCannotBeReadSaysSoAndItsMessageCanBeRecalled(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	d.check(d.Pane.Server.Command(t.Context(), "resize-window", "-t", string(d.Pane.ID), "-x", "12", "-y", "2").Run())
	w.wait("the box to go", func() bool { return !d.screen().HasBox })
	id := w.sayIn(thread, "never mind")
	w.reply(id, "too small")
	w.Sim.Recall(id)
	w.post("recalled message was dropped")
	d.resize(usualPane)
	w.talk(thread, "next")
	w.wantPrompts("next")
	w.wantPosts(0, "draft", "open question")
}

// A pane that shrinks and grows again while Claude is stalled loses rows in the same way.
func TestAWipedScreenIsDrawnAnew(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	d.check(d.Pane.Server.Command(t.Context(), "send-keys", "-R", "-t", string(d.Pane.ID)).Run())
	w.talk(thread, "hello")
}

// meddle puts a tmux in the daemon's way that runs a shell command just before one of its writes to a pane.
// In the command, "$tmux" is the real tmux on the desk's server, and "$@" are the daemon's arguments.
func (w *world) meddle() (before func(write int, command string)) {
	realTmux, err := exec.LookPath("tmux")
	w.check(err)
	dir := filepath.Join(w.Dir, "shim")
	w.write(filepath.Join(dir, "tmux"), fmt.Sprintf(`#!/bin/sh
case "$*" in *load-buffer*) ;; *) exec %[1]s "$@" ;; esac
echo >>%[2]s/count
step=%[2]s/before$(($(wc -l <%[2]s/count)))
tmux="%[1]s -S %[3]s"
if mv $step $step.done 2>/dev/null; then . $step.done; fi
exec %[1]s "$@"
`, realTmux, dir, w.DeskServer()))
	w.Env = append(w.Env, "PATH="+dir+":"+os.Getenv("PATH"))
	return func(write int, command string) {
		w.write(filepath.Join(dir, "count"), "")
		w.write(filepath.Join(dir, fmt.Sprint("before", write)), command)
	}
}

func TestAStalledClaudeGetsAMessageOnce(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	before := w.meddle()
	w.start()
	d := w.sitDownIn(usualPane, slices.Concat([]string{"sh", "-c", `"$@"; exit`, "sh", newClaude}, rig.ManualMode)...)
	thread := d.adopt()
	stop := fmt.Sprint("kill -STOP ", d.Instance.PID)
	const paste, enter = 1, 2
	for _, write := range []int{paste, enter} {
		text := fmt.Sprint("stalled at write ", write)
		before(write, stop)
		id := w.sayIn(thread, text)
		w.reply(id, "does not respond")
		d.check(syscall.Kill(d.Instance.PID, syscall.SIGCONT))
		w.reply(id, "re: "+text)
	}

	before(paste, stop)
	recalled := w.sayIn(thread, "never mind")
	w.wait("the paste to wait in the terminal", func() bool { return d.screen().IsBehind })
	w.Sim.Recall(recalled)
	w.post("recalled message was dropped")
	d.check(syscall.Kill(d.Instance.PID, syscall.SIGCONT))
	w.barrier(thread)
	w.wantPrompts("stalled at write 1", "stalled at write 2")
}

// late is a command for meddle. It keeps a write back until the daemon's next one, as a Claude does that has read it and is slow.
const late = `cat >$step.kept; echo "{ cat $step.kept; cat; } | $tmux load-buffer -b late - \; paste-buffer -d -r -b late; exit" >$(dirname $step)/before$(($(wc -l <$(dirname $step)/count) + 1)); exit`

func TestALatePasteOrEnterIsNotRepeated(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	before := w.meddle()
	w.start()
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	before(1, late)
	w.talk(thread, "a late paste")

	// The person submits a prompt of their own just as ours is pasted.
	before(1, "$tmux send-keys mine; sleep 0.3; $tmux send-keys Enter; sleep 0.3; "+late)
	w.talk(thread, "behind the desk")

	d.draft("half typed")
	id := w.sayIn(thread, "a late Enter")
	w.card("Set the draft aside and send")
	const enterAfterStashAndPaste = 3
	before(enterAfterStashAndPaste, late)
	w.press("Set the draft aside and send", nil)
	w.reply(id, "re: a late Enter")
	w.wait("the draft to come back", func() bool { return d.screen().Box == "half typed" })
	d.key(terminal.KeyClear)
	w.barrier(thread)
	w.wantPrompts("a late paste", "mine", "behind the desk", "a late Enter")
}

func TestAFoldedDraftIsNeitherSubmittedNorErased(t *testing.T) {
	const draft = "private\nfour line\ndraft at\nthe desk"
	w := start(t)
	slowHook := `{"hooks":{"UserPromptSubmit":[{"hooks":[{"type":"command","command":"sleep 3"}]}]}}`
	w.write(filepath.Join(w.Home, ".claude", "settings.json"), slowHook)
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	d.draft(draft)
	id := w.sayIn(thread, "a\nb\nc\nd")
	w.press("Set the draft aside and send", nil)
	w.reply(id, "re: a")
	d.key(terminal.KeyClear)
	w.wait("an empty box", func() bool { return d.screen().Box == "" })

	// Claude puts a stopped prompt back. The person replaces it with one of their own that folds alike.
	w.hold("e\nf\ng\nh")
	id = w.sayIn(thread, "e\nf\ng\nh")
	w.asked("e\nf")
	w.sayIn(thread, "/stop")
	w.reply(id, "interrupted")
	w.reply(w.sayIn(thread, "/screen"), "❯")
	d.check(d.Erase(t.Context(), "e\nf\ng\nh with its tag"))
	w.wait("an empty box", func() bool { return d.screen().Box == "" })
	d.draft(draft)
	w.reply(w.sayIn(thread, "next"), "there is a draft")
	w.wantPrompts("a\nb\nc\nd", "e\nf\ng\nh")
}

func TestAnEarlierStashIsNotOverwritten(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	d.draft("first draft")
	d.check(d.Perform(t.Context(), keymap.Stash))
	w.wait("an empty box", func() bool { return d.screen().Box == "" })
	d.draft("second draft")
	if notice := w.reply(w.sayIn(thread, "hello"), "would erase an earlier one"); len(notice.Buttons) > 0 {
		t.Errorf("the notice offers %v", notice.Buttons)
	}
}

// typeOneKey has a person type a character, and waits until it shows: a busy Claude may drop a key that comes with a paste.
const typeOneKey = `$tmux send-keys -l =; until $tmux capture-pane -p | grep -q '❯.*='; do sleep 0.02; done`

func TestAPasteThatAPersonEditsAndSubmitsRunsOnce(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	before := w.meddle()
	w.start()
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	before(1, typeOneKey)
	id := w.sayIn(thread, "deploy it")
	w.reply(id, "there is a draft")
	w.check(syscall.Kill(w.PID(), syscall.SIGSTOP)) // it would paste anew into a box that stays empty for a second
	d.key(terminal.KeyClear)
	w.wait("an empty box", func() bool { return d.screen().Box == "" })
	d.turn("deploy it, please")
	w.check(syscall.Kill(w.PID(), syscall.SIGCONT))

	w.reply(id, "It may have run")
	w.barrier(thread)
	w.wantPrompts("deploy it, please")
}

// The old Claude's pid file does not tell of the /clear, so only the message's own text leads to its session.
func TestAPasteThatAPersonSubmitsAfterAnUnseenClearRunsOnce(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	before := w.meddle()
	w.start()
	d := w.sitDown("work", oldClaude)
	d.turn("before")
	thread := d.adopt()
	d.submit("/clear")
	d.wait("the end of the /clear", func() bool { return strings.Contains(d.screen().Text(), "(no content)") })
	before(1, typeOneKey)
	id := w.sayIn(thread, "deploy it")
	w.reply(id, "there is a draft")
	w.check(syscall.Kill(w.PID(), syscall.SIGSTOP)) // it would submit the text itself, once that is alone in the box
	const home, deleteForward = "\x1b[H", "\x1b[3~"
	d.check(d.Pane.Write(t.Context(), home+deleteForward))
	w.wait("the message alone", func() bool { return strings.HasPrefix(d.screen().Box, "[lark:") })
	d.key(terminal.KeyEnter)
	w.asked("deploy it")
	w.check(syscall.Kill(w.PID(), syscall.SIGCONT))

	w.reply(id, "re: deploy it")
	w.barrier(thread)
	w.wantPrompts("before", "deploy it")
}

func TestKeysThatCannotSubmitAreNamed(t *testing.T) {
	w := start(t)
	keys := filepath.Join(w.Home, ".claude", "keybindings.json")
	w.write(keys, `{"bindings":[{"context":"Chat","bindings":{"enter":"chat:newline","ctrl+x enter":null}}]}`)
	id := w.say("hello")
	w.reply(id, "chat:submit in keybindings.json")
	if out, _ := w.Command("doctor").CombinedOutput(); !strings.Contains(string(out), "keybindings.json leaves chat:submit without a key") {
		t.Errorf("doctor says\n%s", out)
	}
	w.check(os.Remove(keys))
	w.reply(id, "re: hello")
}
