package e2e

import (
	"bytes"

	"os"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
)

// attachment waits for a reply to a message that is a file or a picture.
func (w *world) attachment(to chat.MessageID) (file larksim.File) {
	w.t.Helper()
	w.wait("a file", func() bool {
		replies := w.Sim.Replies(to)
		i := slices.IndexFunc(replies, func(m larksim.Message) bool { return len(m.Files) > 0 })
		if i >= 0 {
			file = replies[i].Files[0]
		}
		return i >= 0
	})
	return file
}

func TestDiff(t *testing.T) {
	w := start(t)
	w.talk("", "hello")
	w.reply(w.say("/diff"), "not in a git repository")
	w.repository(w.Workdir)
	w.reply(w.say("/diff"), "Nothing has changed")

	w.write(w.file("cart.js"), "one\n2\n")
	w.write(w.file("新.js"), "new\n")
	w.write(w.file(".env"), "KEY=hunter2\n")
	summary := w.reply(w.say("/diff"), "Changed files: 3")
	w.wantWords(summary.Text, "cart.js  +1 −1", "新.js  +1", "-two\n+2", "may hold secrets")

	w.write(w.file("long.txt"), strings.Repeat("a line\n", 20_000))
	w.wantWords(string(w.attachment(w.say("/diff")).Data), "+a line", "-two")
	w.write(w.file("huge.txt"), strings.Repeat(strings.Repeat("x", 999)+"\n", 40_000))
	w.reply(w.say("/diff"), "too large to send")
	w.reply(w.say("/diff cart.js"), "Changed files: 1")
	w.barrier("")
	w.wantPosts(0, "hunter2")
	if staged := w.git(w.Workdir, "diff", "--cached", "--name-only"); staged != "" {
		t.Errorf("/diff has staged %s", staged)
	}
}

func TestGetStaysInTheConversationsDirectory(t *testing.T) {
	w := start(t)
	w.write(w.file("app/my notes.txt"), "the notes")
	w.write(w.file("app/.env"), "KEY=hunter2")
	w.write(w.file("other.txt"), "not theirs")
	w.check(os.Symlink("../other.txt", w.file("app/link.txt")))
	root := w.say("/new app hello")
	if got := w.attachment(w.sayIn(root, "/get my notes.txt")); got.Name != "my notes.txt" || string(got.Data) != "the notes" {
		t.Errorf("got %s with %q", got.Name, got.Data)
	}
	for path, want := range map[string]string{
		"../other.txt":      "outside this conversation's directory",
		w.file("other.txt"): "outside this conversation's directory",
		"link.txt":          "outside this conversation's directory",
		".env":              "may hold keys",
		"none.txt":          "There is no file",
	} {
		w.reply(w.sayIn(root, "/get "+path), want)
	}
	w.barrier(root)
}

func TestThePicturesOfAnAnswerArriveAsPictures(t *testing.T) {
	w := start(t)
	w.write(w.file("app/chart.png"), string(png()))
	w.write(w.file("outside.png"), string(png())+"outside")
	w.play("show", model.Reply{Text: "Here: ![another](../outside.png) ![the chart](chart.png)"})
	root := w.say("/new app show")
	if got := w.attachment(root); !got.Image || !bytes.Equal(got.Data, png()) {
		t.Errorf("got %+v", got)
	}
	w.barrier(root)
	if uploads := w.Sim.Count(larksim.APIUpload); uploads != 1 {
		t.Errorf("%d pictures were uploaded", uploads)
	}
}

func TestBotmuxSendNeedsNoApproval(t *testing.T) {
	w := start(t)
	w.write(w.file("report.txt"), "the report")
	w.play("send", model.Bash("botmux send --file report.txt"))
	w.play("more", model.Bash("botmux send --file report.txt && touch more"))
	if got := w.attachment(w.say("send")); string(got.Data) != "the report" {
		t.Errorf("got %q", got.Data)
	}
	w.post("re: send")
	w.say("more")
	w.card("Allow")
}
