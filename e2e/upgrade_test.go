package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
)

// The hooks of a running Claude name an executable by its path. After an upgrade
// that is either the new program, or still the old one.
func TestAnUpgradeReplacesTheExecutable(t *testing.T) {
	upgradeInTheMidstOfWork(t, func(w *world) {
		w.check(os.Remove(w.Botmux))
		w.install(botmux, w.Botmux)
	})
}

func TestAnUpgradeLeavesTheOldExecutable(t *testing.T) {
	upgradeInTheMidstOfWork(t, func(w *world) { w.Botmux = botmux })
}

func (w *world) install(executable, path string) {
	w.t.Helper()
	w.write(path, w.contents(executable))
}

func upgradeInTheMidstOfWork(t *testing.T, upgrade func(*world)) {
	w := newWorld(t, larksim.Options{})
	w.Config["http.listen"], w.Config["http.token"] = `"127.0.0.1:0"`, `"stream-token"`
	w.Botmux = filepath.Join(w.Dir, "bin", "botmux")
	w.install(releasedBotmux, w.Botmux)
	w.start()
	w.cli("hooks", "install")

	// The direct chat has a stream with a reader, a grant, a turn in flight and a message queued behind it.
	w.play("grant", model.Bash("touch granted"))
	granted := w.say("grant")
	w.tryPress(owner, w.card("Allow"), "Allow for this conversation", nil) // Lark undoes the old release's patch
	w.reply(granted, "re: grant")
	reader := streamReader{world: w, id: w.firstConversationByCLI(), offset: "-1"}
	w.talk("", "read")
	reader.readUntil("re: read")
	reader.seen = nil
	releaseInFlight, inFlight := w.hold("in flight"), w.say("in flight")
	w.asked("in flight")
	queued := w.say("queued")

	// One thread has an open approval card.
	w.play("approve", model.Bash("touch approved"))
	asking := w.say("/new approve")
	approval := w.post("touch approved")

	// One has an adopted pane, and a reply that Lark does not take.
	desk := w.sitDown("work", newClaude)
	adopted := desk.adopt()
	releaseUndelivered, undelivered := w.hold("undelivered"), w.sayIn(adopted, "undelivered")
	w.asked("undelivered")
	w.Sim.Intercept(func(larksim.Call) larksim.Fault { return larksim.Fault{Status: 503} })
	releaseUndelivered()
	desk.written("re: undelivered")
	w.wait("the reply to be stored", func() bool { return w.countRows("outbox WHERE finished = 0 AND doc LIKE '%re: undelivered%'") == 1 })

	w.Stop(syscall.SIGTERM)
	upgrade(w)
	w.Sim.Intercept(nil)
	w.start()

	w.reply(undelivered, "re: undelivered")
	if spent := w.press("Allow", nil); spent.ID != approval.ID {
		t.Errorf("the request got a second card: %q", spent.Text)
	}
	w.reply(asking, "re: approve")
	releaseInFlight()
	w.reply(inFlight, "re: in flight")
	w.reply(queued, "re: queued")
	reader.readUntil("re: queued")
	if want := []string{"in flight", "re: in flight", "queued", "re: queued"}; !slices.Equal(reader.seen, want) {
		t.Errorf("the reader went on with %q, want %q", reader.seen, want)
	}

	// The Claudes that the old release set up go on calling its hooks.
	w.reply(w.say("grant"), "re: grant")
	desk.turn("at the desk")
	w.reply(adopted, "re: at the desk")
	for name, thread := range map[string]chat.MessageID{"managed": asking, "adopted": adopted} {
		w.play(name, model.Bash("touch "+name))
		id := w.sayIn(thread, name)
		w.post("touch " + name)
		w.press("Always allow this command", nil) // only a hook's card has this button
		w.reply(id, "re: "+name)
	}
	if !w.exists("approved") || !w.exists("managed") || !w.exists("adopted") {
		t.Error("a command that was allowed did not run")
	}
	w.wantPosts(1, "re: in flight", "re: queued", "re: approve", "re: undelivered", "re: read", "Adopted")
	w.wantPosts(4, "```bash")
	w.wantPosts(0, "may not have reached")
	w.diagnose("")
}

// firstConversationByCLI asks with the daemon's own executable, which works for any release.
func (w *world) firstConversationByCLI() chat.ConversationID {
	w.t.Helper()
	var status control.Status
	w.check(json.Unmarshal([]byte(w.cli("status", "--json")), &status))
	return status.Conversations[0].ID
}

func (w *world) countRows(from string) (count int) {
	w.t.Helper()
	db := w.openDatabase("botmux.db")
	defer db.Close() //nolint:errcheck // it was only read
	w.check(db.QueryRow("SELECT count(*) FROM " + from).Scan(&count))
	return count
}

func TestADaemonOfTheFirstReleaseIsSeenToBeOld(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Botmux = releasedBotmux
	w.start()
	w.wait("the daemon to know that it is connected", func() bool { return w.status().Connection.Connected })
	w.Botmux = botmux
	const old = "an older release that reports no version"
	w.wantWords(w.cli("status"), "Daemon: "+old, "stop it and start it again", "Lark: connected")
	w.diagnose("", "warn  version      the daemon runs "+old)
	w.wantWords(w.cli("reload"), "too old to say")
	w.sighting(w.LogPath, "reloaded")
}
