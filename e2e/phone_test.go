package e2e

import (
	"bytes"
	"fmt"
	"image"
	pngformat "image/png"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

func png() []byte {
	var data bytes.Buffer
	_ = pngformat.Encode(&data, image.NewGray(image.Rect(0, 0, 8, 8)))
	return data.Bytes()
}

func TestInputAsPeopleSendIt(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["limits.attachment_mb"] = "1"
	w.start()
	w.check(w.Sim.WaitAck(t.Context(), w.Sim.Say(larksim.Say{From: stranger, Files: []larksim.File{{Name: "evil", Data: []byte("x")}}})))

	w.reply(w.Sim.Say(larksim.Say{From: user, Text: "what is this", Files: []larksim.File{{Image: true, Data: png()}}}), "re: ")
	if w.asked("what is this").Images != 1 || w.Sim.Count(larksim.APIDownload) != 1 {
		t.Error("the image did not reach the model, or the stranger's file was fetched")
	}

	post := `{"title":"","files":[{"file_key":"file_1","file_name":"../../x"}],"content":[[{"tag":"text","text":"review "},{"tag":"a","text":"this","href":"https://a.example/b"}],` +
		`[{"tag":"code_block","language":"GO","text":"x := 1"}],[{"tag":"hologram"}]]}`
	id := w.Sim.Say(larksim.Say{From: owner, Body: chat.Body{Type: "post", Content: post}, Files: []larksim.File{{Key: "file_1", Name: "../../x", Data: []byte("log line")}}})
	w.reply(id, "could not be read: hologram")
	got := w.asked("review").Prompt()
	path := regexp.MustCompile(`@"(.*)"`).FindStringSubmatch(got)
	if strings.Count(got, "review") != 1 || !strings.Contains(got, "https://a.example/b") || !strings.Contains(got, "```go\nx := 1\n```") || path == nil {
		t.Fatalf("Claude got %q", got)
	}
	if filepath.Dir(filepath.Dir(path[1])) != filepath.Join(w.StateDir, "attachments") {
		t.Errorf("the file was saved as %s", path[1])
	}
	w.reply(id, "re: ")
	w.play("read it", model.Use("Read", `{"file_path":`+jsonText(path[1])+`}`))
	w.reply(w.say("read it"), "log line")

	w.reply(w.Sim.Say(larksim.Say{From: owner, Files: []larksim.File{{Name: "big.bin", Data: make([]byte, 1<<20+1)}}}), "big.bin")
	w.Sim.Say(larksim.Say{From: owner, Forward: []larksim.Say{{From: user, Text: "it broke"}, {From: stranger, Text: "since Monday"}}})
	if got := w.asked("Forwarded").Prompt(); !strings.Contains(got, "> Person 1: it broke") || !strings.Contains(got, "> Person 2: since Monday") {
		t.Errorf("Claude got %q", got)
	}
	w.wantPosts(0, "Read ")
}

func TestClaudeSendsFiles(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["claude.args"] = rig.List("--permission-mode", "default", "--allowedTools", "Bash")
	w.start()
	data := append([]byte("\x00\xff\r\n"), png()...)
	w.write(w.file("out/report.bin"), string(data))
	w.write(w.file("plot.png"), string(png()))
	w.check(os.Symlink(w.ConfigPath, w.file("link")))
	w.play("share", model.Bash("botmux send --file out/report.bin --image plot.png halfway there"))
	thread := w.say("/new share")
	w.reply(thread, "re: share")
	replies := w.replies(thread)[1:] // the first says where the conversation has started
	if len(replies) != 4 || replies[0].Text != "halfway there" || !replies[1].Files[0].Image || !bytes.Equal(replies[2].Files[0].Data, data) || replies[2].Files[0].Name != "report.bin" {
		t.Fatalf("the thread has %d replies, or the wrong ones", len(replies))
	}

	for i, path := range []string{"link", "../config.toml", w.ConfigPath} {
		prompt := fmt.Sprint("leak", i)
		w.play(prompt, model.Bash("botmux send --file "+path+" leaked"))
		w.reply(w.sayIn(thread, prompt), "is not below the conversation's directory")
	}
	if out, err := w.Command("send", "leaked").CombinedOutput(); err == nil || !strings.Contains(string(out), "only from within a Claude") {
		t.Errorf("send from outside: %v, %s", err, out)
	}
	w.barrier(thread)
	w.wantPosts(0, "leaked")
}

func TestProgressIsOneQuietCard(t *testing.T) {
	w := start(t)
	steps := model.Todos("Build", "Test", "Ship")
	for len(steps) < 20 {
		steps = append(steps, model.Use("Bash", fmt.Sprintf(`{"command":"true","description":"step %d"}`, len(steps)+1)))
	}
	gate := make(chan struct{})
	w.on("long", func(r model.Request) model.Reply {
		if r.Step < len(steps) {
			return steps[r.Step]
		}
		select {
		case <-gate:
		case <-r.Done:
		}
		return model.Reply{Text: "re: long"}
	})
	id := w.say("long")
	card := w.post("Step 20: Bash step 20\n✓ Build\n▸ Test\n○ Ship")
	w.wait("a patch", func() bool { return len(w.Sim.Message(card.ID).Earlier) > 0 })
	d := w.attach(chat.Working)
	w.kill()
	close(gate)
	d.written("re: long")
	w.start()
	w.reply(id, "re: long")
	if w.post("Worked for").ID != card.ID || len(withoutSlowness(w.Sim.Posts())) != 2 {
		t.Error("there is more than the card and the answer")
	}

	w.hold("endless")
	id = w.say("endless")
	w.press("Stop", nil)
	w.reply(id, "interrupted")
	w.wait("no card to say working", func() bool { return len(w.postsWith("Working for")) == 0 })
}

func TestClaudeResumesAfterALimit(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["timezone"] = `"Asia/Shanghai"`
	w.start()
	w.talk("", "warm up")
	reset := time.Now().Add(15 * time.Second)
	w.play("work", model.Reply{LimitUntil: reset, Limit: "five_hour"})
	notice := w.reply(w.say("work"), "5-hour usage limit").Text
	if !strings.Contains(notice, reset.In(time.FixedZone("", 8*3600)).Format("15:04")) || !strings.Contains(notice, "will then resume by itself") {
		t.Errorf("the notice is %q", notice)
	}
	meanwhile := w.say("meanwhile")
	w.reply(meanwhile, "waits for the usage limit")
	w.crash()
	w.patience = 4 * time.Minute // Claude resumes at a time of its own choosing
	w.post("re: Your claude.ai usage limit has reset")
	w.reply(meanwhile, "re: meanwhile")
	w.wantPosts(1, "5-hour usage limit")
}

func TestClaudeDoesNotResumeAfterALimit(t *testing.T) {
	w := start(t)
	w.talk("", "warm up")
	w.play("work", model.Reply{LimitUntil: time.Now().Add(12 * time.Second), Limit: "five_hour"})
	id := w.say("work")
	w.reply(id, "5-hour usage limit")
	w.reply(w.say("/stop"), "Stopping")
	w.reply(id, "has not resumed by itself")

	var tries atomic.Int32
	w.on("Continue the task from where it stopped. Do not repeat what is already done.", func(model.Request) model.Reply {
		tries.Add(1)
		return model.Reply{LimitUntil: time.Now().Add(72 * time.Hour), Limit: "seven_day"}
	})
	w.press("Continue", nil)
	w.reply(id, "weekly usage limit")

	// The weekly limit opens a menu, and someone has left its cursor on the row that costs money.
	menu := w.card("Stop and wait for limit to reset")
	c := w.conversation(chat.Limited)
	d := desk{world: w}
	d.Pane.Server, d.Pane.ID = c.Socket, c.Pane
	w.check(d.Pane.Write(t.Context(), "\x1b[A"))
	d.sees("❯ 3. Upgrade")
	const quotation = "You've hit your limit · resets Dec 28, 5:15pm (UTC)"
	waiting := w.say(quotation)
	w.reply(waiting, "waits for the usage limit")
	w.press("Try now", nil)
	w.reply(waiting, "open question")
	for _, button := range menu.Buttons {
		if strings.Contains(button.Label, "Upgrade") {
			t.Error("the paid option is offered")
		}
	}
	w.press("Stop and wait for limit to reset", nil)
	w.reply(waiting, "re: "+quotation)
	w.wantPosts(1, "weekly usage limit")
	if tries.Load() != 1 {
		t.Errorf("the limit was tried %d times", tries.Load())
	}
}
