package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
)

type form = map[string][]string

const (
	colour = `{"question":"Which colour?","header":"Colour","multiSelect":false,"options":[{"label":"Red","description":"warm"},{"label":"Blue","description":"cool"}]}`
	extras = `{"question":"Which extras?","header":"Extras","multiSelect":true,"options":[{"label":"Tests","description":"a"},{"label":"Docs","description":"b"}]}`
)

func TestCardsAnswerAManagedClaude(t *testing.T) { answerFromCards(start(t), "") }

func TestCardsAnswerAnAdoptedClaude(t *testing.T) {
	w := start(t)
	w.cli("hooks", "install")
	answerFromCards(w, w.sitDown("work", newClaude).adopt())
}

func answerFromCards(w *world, thread chat.MessageID) {
	t := w.t
	w.play("allow", model.Bash("touch allowed"))
	id := w.sayIn(thread, "allow")
	card := w.card("Allow")
	for _, who := range []chat.UserID{stranger, user} {
		if !w.tryPress(who, card, "Allow", nil).Refused || !strings.Contains(card.Text, "touch allowed") {
			t.Fatalf("%s may click on %q", who, card.Text)
		}
	}
	w.crash()
	if spent := w.press("Allow", nil); !strings.Contains(spent.Text, "chose: Allow") {
		t.Errorf("the card does not say who decided: %q", spent.Text)
	}
	w.reply(id, "re: allow")

	w.play("deny", model.Bash("touch denied"))
	id = w.sayIn(thread, "deny")
	w.card("Deny")
	if !w.tryPress(owner, card, "Allow", nil).Refused {
		t.Error("an old card's click counted")
	}
	card = w.press("Deny", form{"reason": {"not today"}})
	if !w.tryPress(owner, card, "Deny", nil).Refused {
		t.Error("a second click counted")
	}
	w.reply(id, "not today")
	id = w.sayIn(thread, "deny")
	w.card("Deny")
	w.sayIn(thread, "yes")
	w.reply(id, "re: deny: yes")
	if !w.exists("allowed") || w.exists("denied") {
		t.Error("a decision did not reach Claude")
	}

	w.play("one", model.Use("AskUserQuestion", `{"questions":[`+colour+`]}`))
	id = w.sayIn(thread, "one")
	w.press("Blue", nil)
	w.reply(id, `"Blue"`)
	w.play("two", model.Use("AskUserQuestion", `{"questions":[`+colour+`,`+extras+`]}`))
	id = w.sayIn(thread, "two")
	if !w.tryPress(owner, w.card("Send"), "Send", form{"own0": {"Teal"}}).Refused {
		t.Error("half a form was taken")
	}
	w.press("Send", form{"own0": {"Teal"}, "pick1": {"0", "1"}})
	if got := w.reply(id, "Teal").Text; !strings.Contains(got, "Tests, Docs") {
		t.Errorf("Claude got %q", got)
	}

	w.on("plan", func(r model.Request) model.Reply {
		if steps := model.Plan(r, "1. Do **it**"); r.Step < len(steps) {
			return steps[r.Step]
		}
		return model.Reply{Text: "re: plan: " + strings.Join(r.Results, " ")}
	})
	id = w.sayIn(thread, "plan")
	if card := w.press("Approve", nil); !strings.Contains(card.Text, "Do **it**") {
		t.Errorf("the plan is %q", card.Text)
	}
	w.reply(id, "approved")
	w.reply(w.sayIn(thread, "/status"), "manual mode") // approving a plan loosens nothing
	w.wantPosts(0, "asking at the terminal")
}

func TestAllowForThisConversation(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["access.users_approve"] = "true"
	w.start()
	w.cli("hooks", "install") // beside those of --settings, they must not ask twice
	w.write(w.file("a.txt"), "one\ntwo\n")
	path := jsonText(w.file("a.txt"))
	w.play("work", model.Bash("touch x"), model.Bash("touch x"), model.Use("Read", `{"file_path":`+path+`}`),
		model.Use("Edit", `{"file_path":`+path+`,"old_string":"one\ntwo","new_string":"one\n2"}`))
	id := w.say("work")
	if toast := w.tryPress(user, w.card("Allow"), "Always allow this command", nil); toast.Refused {
		t.Fatal(toast.Text)
	}
	if card := w.post("Edit a.txt in work?"); !strings.Contains(card.Text, "  one\n- two\n+ 2") {
		t.Errorf("the diff is %q", card.Text)
	}
	w.press("Allow", nil)
	w.reply(id, "re: work")
	w.wantPosts(1, "Run “touch x”")
}

func TestTheDeskAnswersFirst(t *testing.T) {
	w := start(t)
	settings := filepath.Join(w.Home, ".claude", "settings.json")
	const mine = "{\n  \"theme\": \"dark\",\n  \"env\": {\n    \"A\": \"<&>\"\n  }\n}\n"
	w.write(settings, mine)
	w.cli("hooks", "install")
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	w.play("two things", model.Bash("touch first"), model.Bash("touch second"))
	id := w.sayIn(thread, "two things")
	first := w.card("Allow")
	d.choose("Yes")
	w.post("touch second")
	if toast := w.tryPress(owner, first, "Allow", nil); !strings.Contains(toast.Text, "already answered") {
		t.Errorf("the late click got %q", toast.Text)
	}
	w.press("Deny", nil)
	w.reply(id, "re: two things")
	w.wantPosts(1, "Answered at the terminal")

	w.kill()
	w.play("alone", model.Bash("touch alone"), model.Reply{Text: "re: alone"})
	d.submit("alone")
	d.sees("touch alone")
	d.choose("Yes")
	d.written("re: alone")
	if !w.exists("first") || w.exists("second") || !w.exists("alone") {
		t.Error("the wrong commands ran")
	}
	w.cli("hooks", "uninstall")
	if after, _ := os.ReadFile(settings); string(after) != mine {
		t.Errorf("the settings are now %s", after)
	}
}

func TestDialogsWithoutHooks(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", newClaude)
	thread := d.adopt()
	w.play("three things", model.Bash("touch first"), model.Bash("touch second"), model.Bash("touch third"))
	id := w.sayIn(thread, "three things")
	first := w.card("Allow")
	d.choose("Yes")
	w.post("touch second")
	if !w.tryPress(owner, first, "Allow", nil).Refused {
		t.Error("the card of a dialog that is gone still counts")
	}
	w.press("Allow", nil)
	w.post("touch third")
	w.press("Deny", nil)
	w.reply(id, "re: three things")
	if !w.exists("second") || w.exists("third") {
		t.Error("the wrong option was chosen")
	}
}

func TestADialogIsAnsweredInItsFirstInstant(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	untrusted := t.TempDir()
	// The sandbox of another test's Codex makes /tmp/.git for a moment. Claude must not take that for this folder's repository.
	w.must(untrusted, "git", "init")
	pane, err := w.Desk(t.Context(), "work", "env", "-C", untrusted, newClaude)
	w.check(err)
	panes, err := pane.Server.Panes(t.Context())
	w.check(err)
	d := desk{w, terminal.Terminal{Pane: pane}}
	d.Process, _ = proc.Identify(panes[0].PID) // Claude has no pid file yet
	w.wait("the trust dialog", func() bool { return d.screen().Dialog.Text != "" })

	dialog := d.screen().Dialog
	yes, _ := dialog.Trust()
	w.check(d.Chooser().Choose(t.Context(), dialog.Text, yes))
	w.wait("the input box", func() bool { return d.screen().HasBox })
}

func TestADialogAtTheStart(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.write(filepath.Join(w.Home, ".claude", "settings.json"), `{"permissions":{"defaultMode":"default"}}`)
	w.Config["claude.args"] = `["--add-dir", ` + jsonText(w.Home) + `]`
	w.start()
	id := w.say("hello")
	w.press("No, start without it", nil)
	w.press("No, keep manual mode", nil)
	w.reply(id, "re: hello")
}
