package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/transcript/follow"
)

func startWithHTTP(t *testing.T) *world {
	w := newWorld(t, larksim.Options{})
	w.Config["http.listen"], w.Config["http.token"] = `"127.0.0.1:0"`, `"stream-token"`
	w.start()
	w.waitForHealth(http.StatusOK)
	return w
}

func (w *world) waitForHealth(want int) {
	w.t.Helper()
	site := w.site()
	w.wait("/healthz to say "+http.StatusText(want), func() bool {
		response, err := http.Get(site + "/healthz")
		w.check(err)
		w.check(response.Body.Close())
		return response.StatusCode == want
	})
}

func (w *world) wantUnhealthy(cause string) {
	w.t.Helper()
	w.waitForHealth(http.StatusServiceUnavailable)
	status, _ := w.Command("status").CombinedOutput()
	w.wantWords(string(status), "Unhealthy", cause)
	w.exits(1, w.Command("doctor"), cause)
}

func (w *world) removeDatabase(name string) {
	w.t.Helper()
	for _, suffix := range []string{"", "-wal", "-shm"} {
		w.check(os.RemoveAll(filepath.Join(w.StateDir, name+suffix)))
	}
}

func TestADaemonThatCannotCommitIsUnhealthy(t *testing.T) {
	w := startWithHTTP(t)
	release, id := w.hold("slow"), w.say("slow")
	w.asked("slow")
	limitFileSize := func(bytes uint64) {
		w.check(unix.Prlimit(w.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	limitFileSize(0)
	release()
	w.wantUnhealthy("cannot be written")

	limitFileSize(unix.RLIM_INFINITY)
	w.reply(id, "re: slow")
	w.waitForHealth(http.StatusOK)
}

func TestADaemonWhoseDatabaseIsDeletedIsUnhealthy(t *testing.T) {
	w := startWithHTTP(t)
	w.removeDatabase("botmux.db")
	w.wantUnhealthy("botmux.db was deleted")
}

func TestStartingAfreshRunsNothingAgainAndLeavesNoClaude(t *testing.T) {
	w := start(t)
	before := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "before"})
	w.reply(before, "re: before")
	claude, _ := proc.Identify(w.conversation(chat.Idle).PID)
	w.kill()
	w.removeDatabase("botmux.db")
	w.start()
	w.wait("the old Claude to end", func() bool { return !claude.Alive() })

	// The next mention makes the group a place to catch up on, and a reconnection lists it.
	w.reply(w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "after"}), "re: after")
	missed := w.Sim.Say(larksim.Say{From: owner, Group: group, AtBot: true, Text: "missed", Unpushed: true})
	w.Sim.DropConnections()
	w.reply(missed, "re: missed")
	if open := w.status().Conversations; len(open) != 2 {
		t.Errorf("%d conversations are open", len(open))
	}
	w.wantPrompts("before", "after", "missed")
}

func TestAConversationGetsOutOfADirectoryThatIsGone(t *testing.T) {
	w := start(t)
	w.check(os.Mkdir(w.file("tmp"), 0o700))
	w.talk("", "one")
	w.reply(w.say("/cd tmp"), "tmp")
	w.check(os.Remove(w.file("tmp")))
	w.say("/restart")
	w.post("tmp is gone")

	w.reply(w.say("/cd "+w.Workdir), "Moved to")
	w.talk("", "two")
	if !strings.Contains(w.asked("two").Everything, "re: one") {
		t.Error("the history was lost")
	}
}

func TestAMessageThatHasWaitedLongStillGetsItsDownloadRetried(t *testing.T) {
	w := start(t)
	w.Sim.FailNext(larksim.APIDownload, larksim.Fault{Status: 503})
	file := larksim.File{Name: "notes.txt", Data: []byte("notes")}
	id := w.Sim.Say(larksim.Say{From: owner, Text: "read this", Files: []larksim.File{file}, Created: time.Now().Add(-11 * time.Minute)})
	w.reply(id, "re: read this")
	if prompt := w.asked("read this").Prompt(); !strings.Contains(prompt, "notes.txt") || len(w.replies(id)) != 1 {
		t.Errorf("the model got %q", prompt)
	}
}

func TestASessionIsGivenUpOnlyIfClaudeCannotResumeIt(t *testing.T) {
	w := start(t)
	killClaude := func() {
		w.killAgent(w.conversation(chat.Idle))
		w.conversation(chat.Asleep)
	}
	w.play("grep", model.Reply{Text: "The log says:\n\nNo conversation found"})
	w.reply(w.say("grep"), "The log says")
	killClaude()
	w.talk("", "two")
	if !strings.Contains(w.asked("two").Everything, "The log says") {
		t.Fatal("the history was lost")
	}

	killClaude()
	for _, file := range follow.Changed(filepath.Join(w.Home, ".claude"), time.Time{}) {
		w.check(os.Truncate(file.Path, 0))
	}
	w.reply(w.say("three"), "No conversation found")
	w.press("Send again", nil)
	w.post("re: three")
}
