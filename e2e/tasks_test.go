package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/transcript/follow"
)

func versionOf(executable string) string { return filepath.Base(filepath.Dir(executable)) }

var auditedParts = []string{"web", "api", "db"}

func subagent(description, prompt string) model.Call {
	return model.Call{Name: "Agent", Input: fmt.Sprintf(`{"description":%q,"prompt":%q,"subagent_type":"general-purpose"}`, description, prompt)}
}

// audit has Claude start a subagent for each of the parts. Each asks to make a file of its part's name.
func (w *world) audit(thread chat.MessageID) {
	var start model.Reply
	for _, part := range auditedParts {
		start.Calls = append(start.Calls, subagent("audit "+part, "check "+part))
		w.play("check "+part, model.Bash("touch "+part))
	}
	w.play("audit", start)
	w.sayIn(thread, "audit")
}

// requestOf waits for the card of a part's subagent.
func (w *world) requestOf(part string) larksim.Message {
	w.t.Helper()
	card := w.post("touch " + part)
	if !strings.Contains(card.Text, "Subagent “audit "+part+"”") {
		w.t.Errorf("the card does not name who asks: %q", card.Text)
	}
	return card
}

func (w *world) openRequests() []larksim.Message {
	return slices.DeleteFunc(w.Sim.Posts(), func(m larksim.Message) bool { return !hasButton(m, "Allow") })
}

func (w *world) madeFiles() []string {
	return slices.DeleteFunc(slices.Clone(auditedParts), func(part string) bool { return !w.exists(part) })
}

func TestThreeSubagentsAskAtOnce(t *testing.T) {
	w := start(t)
	w.audit("")
	web, api, db := w.requestOf("web"), w.requestOf("api"), w.requestOf("db")
	w.crash()
	w.tryPress(owner, api, "Deny", nil)
	w.tryPress(owner, db, "Allow", nil)
	w.wait("db to be made", func() bool { return w.exists("db") })
	w.barrier("")
	if open := w.openRequests(); len(open) != 1 || open[0].ID != web.ID {
		t.Fatalf("%d cards are open", len(open))
	}
	w.tryPress(owner, web, "Allow", nil)
	w.wait("web to be made", func() bool { return w.exists("web") })
	if w.exists("api") {
		t.Error("the denied command ran")
	}
	w.wantPosts(0, "Answered at the terminal")
}

// An older Claude shows a subagent's dialog while the hook runs.
func TestOneOfThreeSubagentsIsAnsweredAtTheDesk(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["claude.command"] = jsonText(oldClaude)
	w.start()
	w.cli("hooks", "install")
	d := w.sitDown("work", oldClaude)
	w.audit(d.adopt())
	w.wait("three cards", func() bool { return len(w.openRequests()) == len(auditedParts) })
	d.choose("Yes")
	spent := w.post("Answered at the terminal")
	w.wait("its file", func() bool { return len(w.madeFiles()) == 1 })
	if !strings.Contains(spent.Text, "touch "+w.madeFiles()[0]) {
		t.Errorf("%s was answered, and this card says so: %q", w.madeFiles(), spent.Text)
	}
	w.press("Allow", nil)
	w.press("Allow", nil)
	w.wait("all files", func() bool { return len(w.madeFiles()) == len(auditedParts) })
	w.wantPosts(1, "Answered at the terminal")
}

func TestSubagentsAskByDialog(t *testing.T) {
	t.Parallel()
	for name, isAttached := range map[string]bool{"with no hooks": false, "with someone at the terminal": true} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			if isAttached {
				w.cli("hooks", "install")
			}
			d := w.sitDown("work", newClaude)
			if isAttached {
				d.visit(usualPane)
			}
			w.audit(d.adopt())
			w.card("Allow")
			d.choose("Yes")
			w.post("Answered at the terminal")
			denied := w.press("Deny", nil)
			w.press("Allow", nil)
			w.wait("two files", func() bool { return len(w.madeFiles()) == 2 })
			for _, part := range auditedParts {
				if wasDenied := w.requestOf(part).ID == denied.ID; w.exists(part) == wasDenied {
					t.Errorf("%s: denied %t, and made %t", part, wasDenied, w.exists(part))
				}
			}
		})
	}
}

func TestBackgroundWorkIsNamedAndStopped(t *testing.T) {
	w := start(t)
	w.hold("think for ever")
	server := model.Call{Name: "Bash", Input: `{"command":"sleep 500","description":"Serve the site","run_in_background":true}`}
	w.play("start", model.Reply{Calls: []model.Call{subagent("slow audit", "think for ever"), server}})
	w.reply(w.say("start"), "re: start")
	names := func(text string) bool {
		return strings.Contains(text, "subagent: slow audit") && strings.Contains(text, "shell: Serve the site")
	}
	w.crash()
	if status := w.reply(w.say("/status"), "working in the background").Text; !names(status) {
		t.Errorf("the status is %q", status)
	}
	if progress := w.card("Stop").Text; !names(progress) {
		t.Errorf("the progress card is %q", progress)
	}

	w.hold("meanwhile")
	meanwhile := w.say("meanwhile")
	w.asked("meanwhile")
	w.reply(w.say("/stop"), "goes on in the background")
	w.reply(meanwhile, "interrupted")
	w.reply(w.say("/stop"), "Ending the background work")
	w.conversation(chat.Idle)
	w.talk("", "after")
	if status := w.reply(w.say("/status"), "State").Text; strings.Contains(status, "background") {
		t.Errorf("the status is %q", status)
	}
}

func TestAThreadIsToldThatItsHistoryIsGone(t *testing.T) {
	w := start(t)
	w.talk("", "remember the plum")
	w.killAgent(w.conversation(chat.Idle))
	w.conversation(chat.Asleep)
	for _, file := range follow.Changed(filepath.Join(w.Home, ".claude"), time.Time{}) {
		w.check(os.Remove(file.Path))
	}
	w.talk("", "which fruit")
	w.crash()
	w.barrier("")
	w.wantPosts(1, "starts with no memory")
}
