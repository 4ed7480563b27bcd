package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
)

func (w *world) writing(name string) model.Reply {
	return model.Use("Write", `{"file_path":`+jsonText(w.file(name))+`,"content":"text"}`)
}

// playPlan has the model, which is in plan mode, put a plan up for approval and then take these steps.
func (w *world) playPlan(prompt string, steps ...model.Reply) {
	w.on(prompt, func(r model.Request) model.Reply {
		all := append(model.Plan(r, "1. Do **it**")[1:], steps...)
		if r.Step < len(all) {
			return all[r.Step]
		}
		return model.Reply{Text: "re: " + prompt + ": " + strings.Join(r.Results, " ")}
	})
}

func TestAPlanOfFifteenStepsTakesTwoTaps(t *testing.T) {
	w := start(t)
	w.write(w.file("package.json"), `{"scripts":{"test":"true"}}`)
	var steps []model.Reply
	for part := range 5 {
		name := fmt.Sprint("part", part)
		steps = append(steps, w.writing(name+".js"), w.writing(name+".test.js"), model.Bash("npm test -- "+name))
	}
	w.playPlan("build the cart", steps...)
	id := w.say("/plan build the cart")
	w.press("Approve and accept edits", nil)
	spent := w.press("Always allow npm test *", nil)
	w.reply(id, "re: build the cart")
	if !w.exists("part4.test.js") {
		t.Error("the plan was not carried out")
	}
	w.wantPosts(2, " chose: ")
	if lines := strings.Count(spent.Text, "\n"); lines > 0 && !strings.Contains(spent.Body.Content, "collapsible_panel") {
		t.Errorf("the spent card is not folded: %q", spent.Text)
	}
}

func TestARuleLastsForItsConversationAlone(t *testing.T) {
	w := start(t)
	w.write(w.file("package.json"), `{"scripts":{"test":"true"}}`)
	for _, part := range []string{"one", "two", "three", "elsewhere"} {
		w.play(part, model.Bash("npm test -- "+part))
	}
	id := w.say("one")
	w.press("Always allow npm test *", nil)
	w.reply(id, "re: one")
	w.reply(w.say("/clear"), "cleared")
	w.talk("", "two")
	w.reply(w.say("/restart"), "Restarting")
	w.talk("", "three")

	w.say("/new elsewhere")
	w.card("Always allow npm test *")
	if saved, _ := filepath.Glob(w.file(".claude/settings*")); saved != nil {
		t.Errorf("the rule was saved in %s", saved)
	}
}

func TestTheModeSurvivesSleepAndRestarts(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["claude.idle_timeout"] = `"2s"`
	w.start()
	w.play("one", w.writing("one.txt"))
	w.play("two", w.writing("two.txt"))
	w.play("three", w.writing("three.txt"))
	w.talk("", "hello")
	w.say("/mode")
	w.press("accept edits", nil)
	w.post("Switched to accept edits")
	w.talk("", "one")
	w.conversation(chat.Asleep)
	w.crash()
	w.talk("", "two")
	w.reply(w.say("/mode manual"), "Switched to manual mode")
	w.say("three")
	w.card("Allow")
	if !w.exists("one.txt") || !w.exists("two.txt") || w.exists("three.txt") {
		t.Error("the mode did not decide what is asked")
	}
}

func TestOnlyThoseWhoMayApproveLoosenTheModeAndNobodyToBypass(t *testing.T) {
	w := start(t)
	w.reply(w.userSays("hello"), "re: hello")
	w.reply(w.userSays("/mode edits"), "Only an administrator may switch")
	w.reply(w.userSays("/mode plan"), "Switched to plan mode")
	w.reply(w.say("/mode bypassPermissions"), "cannot be turned off")
	w.reply(w.userSays("/status"), "plan mode")
}

func TestWordsOnAndUnderAPlanReachClaude(t *testing.T) {
	w := start(t)
	w.playPlan("first")
	id := w.say("/plan first")
	w.card("Approve")
	w.say("yes, but use SQLite")
	w.wantWords(w.reply(id, "re: first").Text, "yes, but use SQLite")
	w.post("Not approved, since")
	w.reply(w.say("/status"), "plan mode")

	w.playPlan("second")
	id = w.say("second")
	w.press("Approve", form{"reason": {"and add tests"}})
	w.wantWords(w.reply(id, "re: second").Text, "approved", "and add tests")
	w.reply(w.say("/status"), "manual mode")
}

func TestWordsAnswerAQuestion(t *testing.T) {
	w := start(t)
	w.play("paint", model.Use("AskUserQuestion", `{"questions":[`+colour+`]}`))
	id := w.say("paint")
	w.card("Blue")
	w.say("teal, please")
	w.reply(id, `"teal, please"`)
	w.post("answered: teal, please")

	id = w.say("paint")
	w.press("Blue", form{"own0": {"but pale"}})
	w.reply(id, `"Blue, but pale"`)
	w.wantPrompts("paint", "paint")
}

func TestPlanAsPeopleWriteIt(t *testing.T) {
	w := start(t)
	w.reply(w.say("/plan修复登录"), "re: 修复登录")
	w.reply(w.say("/status"), "plan mode")
	root := w.say("/new /Plan think")
	w.reply(root, "re: think")
	w.reply(w.sayIn(root, "/status"), "plan mode")
}
