package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

func hasButton(card larksim.Message, label string) bool {
	return slices.ContainsFunc(card.Buttons, func(b larksim.Button) bool { return b.Label == label })
}

// pressKey presses a key on the screen card, once that shows these words.
func (w *world) pressKey(shows, key string, fields form) {
	w.t.Helper()
	w.wait(fmt.Sprintf("the key %s to be pressed on %q", key, shows), func() bool {
		card := w.card("Refresh")
		return strings.Contains(card.Text, shows) && hasButton(card, key) && !w.tryPress(owner, card, key, fields).Refused
	})
}

func TestACommandTallerThanItsDialogIsShownWhole(t *testing.T) {
	t.Parallel()
	for _, executable := range []string{newClaude, oldClaude} {
		t.Run(versionOf(executable), func(t *testing.T) {
			w := start(t)
			thread := w.sitDownIn(usualPane, slices.Concat([]string{executable}, rig.ManualMode)...).adopt()
			command := "touch hidden" + strings.Repeat("\necho line", 61)
			w.play("run it", model.Bash(command))
			id := w.sayIn(thread, "run it")
			if card := w.press("Allow", nil); !strings.Contains(card.Text, command) {
				t.Errorf("the card shows %q", card.Text)
			}
			w.reply(id, "re: run it")
		})
	}
}

func TestWhatIsNotShownWholeCannotBeApproved(t *testing.T) {
	w := start(t)
	thread := w.sitDownIn(usualPane, slices.Concat([]string{newClaude}, rig.ManualMode)...).adopt()
	// Two commands that end alike: the dialog could be about either.
	end := strings.Repeat("\necho line", 61)
	w.play("run both", model.Reply{Calls: slices.Concat(model.Bash("touch one"+end).Calls, model.Bash("touch two"+end).Calls)})
	id := w.sayIn(thread, "run both")
	card := w.card("Refresh")
	if hasButton(card, "Enter") || !strings.Contains(card.Text, "not shown whole") {
		t.Errorf("the card has %v under %q", card.Buttons, card.Text)
	}
	w.pressKey("Do you want", "Esc", nil)
	w.reply(id, "interrupted")
	if w.exists("one") || w.exists("two") {
		t.Error("a command ran")
	}
}

func TestARequestThatMissedItsHookHasTheSameCard(t *testing.T) {
	w := start(t)
	asked := make(chan struct{})
	w.on("go", func(r model.Request) model.Reply {
		if r.Step > 0 {
			return model.Reply{Text: "went on after: " + strings.Join(r.Results, " ")}
		}
		<-asked
		return model.Bash("touch denied")
	})
	id := w.say("go")
	w.asked("go")
	d := w.attach(chat.Working)
	w.kill()
	close(asked)
	d.sees("Do you want")
	d.key("\x1b[200~my draft\x1b[201~")
	w.wait("the draft to defer the dialog", func() bool { return d.screen().Deferred })
	w.start()

	w.press("Deny", form{"reason": {"not today"}})
	w.reply(id, "not today")
	w.reply(id, "went on after")
	w.wait("the draft to come back", func() bool { return d.screen().Box == "my draft" })
	w.wantPosts(0, "interrupted")
}

func TestRequestsForFilesHaveTheirUsualCardsWithoutHooks(t *testing.T) {
	w := start(t)
	thread := w.sitDown("work", newClaude).adopt()
	outside := filepath.Join(w.Dir, "outside.txt")
	w.write(outside, "found outside")
	write := func(name, text string) model.Call {
		return model.Call{Name: "Write", Input: fmt.Sprintf(`{"file_path":%q,"content":%q}`, w.file(name), text)}
	}
	w.play("files",
		model.Reply{Calls: []model.Call{write("README.md", "A Bash command runs main.py"), write("main.py", "pass")}},
		model.Use("Read", `{"file_path":`+jsonText(outside)+`}`))
	id := w.sayIn(thread, "files")
	for _, step := range []struct{ label, shows string }{{"Allow", "README.md"}, {"Deny", "+ pass"}, {"Allow", outside}} {
		if card := w.press(step.label, nil); !strings.Contains(card.Text, step.shows) {
			t.Errorf("the card for %s is %q", step.shows, card.Text)
		}
	}
	w.reply(id, "found outside")
	if !w.exists("README.md") || w.exists("main.py") {
		t.Error("the wrong file was written")
	}
}

func TestADenyThatWasBegunBeforeStillHasItsReason(t *testing.T) {
	w := start(t)
	d := w.sitDown("work", newClaude)
	w.play("go", model.Bash("touch denied"))
	id := w.sayIn(d.adopt(), "go")
	w.card("Deny")
	d.key("\x1b[A")
	d.sees("❯ 4. No")
	d.key("\t")
	d.sees("tell Claude what to do")
	w.press("Deny", form{"reason": {"not today"}})
	if answer := w.reply(id, "re: go"); !strings.Contains(answer.Text, "not today") {
		t.Errorf("Claude got %q", answer.Text)
	}
}

func TestTypedWordsReachADialogWithoutHooks(t *testing.T) {
	w := start(t)
	thread := w.sitDown("work", newClaude).adopt()
	w.play("one", model.Use("AskUserQuestion", `{"questions":[`+colour+`]}`))
	id := w.sayIn(thread, "one")
	w.press("Type something else", form{"words2": {"Teal, and pay later"}})
	w.reply(id, "Teal, and pay later")

	w.play("many", model.Use("AskUserQuestion", `{"questions":[`+extras+`]}`))
	id = w.sayIn(thread, "many")
	w.pressKey("❯ 1. [ ] Tests", "Space", nil)
	w.pressKey("❯ 1. [✔] Tests", "↓", nil)
	w.pressKey("❯ 2.", "↓", nil)
	w.pressKey("❯ 3.", "Type the line", form{"line": {"Benchmarks"}})
	w.pressKey("Benchmarks", "↓", nil)
	w.pressKey("❯    Submit", "Enter", nil)
	w.reply(id, "Tests, Benchmarks")

	w.on("plan", func(r model.Request) model.Reply {
		steps := append(model.Plan(r, "1. Do **it**"), model.Use("ExitPlanMode", `{}`))
		if r.Step < len(steps) {
			return steps[r.Step]
		}
		return model.Reply{Text: "re: plan: " + strings.Join(r.Results, " ")}
	})
	id = w.sayIn(thread, "plan")
	w.press("Keep planning", form{"reason": {"shorter"}})
	w.press("Approve", nil)
	w.reply(id, "approved")
	w.talk(thread, "next")
	if !strings.Contains(w.asked("next").Everything, "shorter") {
		t.Error("what to change did not reach Claude")
	}
	w.reply(w.sayIn(thread, "/status"), "manual mode")
}

func TestAListOfServersIsAnsweredByKeys(t *testing.T) {
	w := start(t)
	w.write(w.file(".mcp.json"), `{"mcpServers":{"alpha":{"command":"touch","args":["alpha"]},"beta":{"command":"touch","args":["beta"]}}}`)
	id := w.say("hello")
	w.pressKey("❯ [✔] alpha", "Space", nil)
	w.pressKey("❯ [ ] alpha", "↓", nil)
	w.pressKey("❯ [✔] beta", "↓", nil)
	w.pressKey("❯    Enable selected", "Enter", nil)
	w.reply(id, "re: hello")
	w.wait("the chosen server to run", func() bool { return w.exists("beta") })
	if w.exists("alpha") {
		t.Error("the server that was not chosen ran")
	}
}

func TestANoticeWithNoOptionsIsAnsweredByKeys(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["claude.args"] = rig.List("--permission-mode", "auto")
	w.start()
	w.play("work", model.Bash("python3 -c 'print(6*7)' | tee /tmp/nothing-here/x"))
	id := w.say("work")
	if card := w.post("Auto mode"); !hasButton(card, "Refresh") || !hasButton(card, "Enter") {
		t.Errorf("the card has %v under %q", card.Buttons, card.Text)
	}
	w.pressKey("Auto mode", "Shift+Tab", nil)
	w.reply(id, "interrupted")
	w.reply(w.say("/status"), "accept edits")
}

func TestTheKeysBuyNothing(t *testing.T) {
	w := start(t)
	w.talk("", "warm up")
	w.play("work", model.Reply{LimitUntil: time.Now().Add(72 * time.Hour), Limit: "seven_day"})
	w.say("work")
	w.tryPress(owner, w.card("Use the keys"), "Use the keys", nil)
	w.pressKey("❯ 1.", "↓", nil)
	w.pressKey("❯ 2.", "↓", nil)
	if card := w.post("❯ 3. Upgrade"); hasButton(card, "Enter") || !strings.Contains(card.Text, "costs money") {
		t.Errorf("the card has %v under %q", card.Buttons, card.Text)
	}
}

func TestNoSecretOfTheEnvironmentIsPosted(t *testing.T) {
	const key, token = "sk-ant-api03-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", "ghp_9876543210zyxwvu"
	w := newWorld(t, larksim.Options{})
	w.Env = slices.DeleteFunc(w.Env, func(entry string) bool { return strings.HasPrefix(entry, "CLAUDE_CODE_OAUTH_TOKEN=") })
	w.Env = append(w.Env, "ANTHROPIC_API_KEY="+key)
	w.write(w.file(".claude/settings.local.json"), `{"env":{"GH_TOKEN":"`+token+`"}}`)
	w.start()
	w.play("leak", model.Bash("echo "+token+" | tee leaked"))
	id := w.say("leak")
	w.card("Yes")
	w.reply(w.say("/screen"), "use this API key")
	w.press("Yes", nil)
	w.press("Allow", nil)
	w.reply(id, "re: leak: ‹GH_TOKEN›")
	for _, post := range w.Sim.Posts() {
		if everything := fmt.Sprint(post); strings.Contains(everything, key[len(key)-8:]) || strings.Contains(everything, token) {
			t.Errorf("a secret is in %q", post.Text)
		}
	}
}
