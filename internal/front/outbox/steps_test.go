package outbox

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func TestEachRefusalStepsDownAndNoFormNotifiesAnyone(t *testing.T) {
	const text = "Hi <at id=all></at>, `<at id=all></at>`\n\n```\n<at user_id=\"all\"></at>\n```"
	for refusals, want := range []chat.BodyType{chat.BodyCard, chat.BodyText, chat.BodyFile, chat.BodyText} {
		f := start(t, unpaced)
		to := f.thread("oc_1")
		f.FailNext(larksim.APISend, slices.Repeat([]larksim.Fault{cardRefused}, refusals)...)
		f.answer(to, text)
		f.answer(to, "next")
		m := f.wantPosts([]string{"Hi <at id=all></at>", "Hi <at id=all></at>", "", "could not be delivered"}[refusals], "next")[0]
		if m.Body.Type != want || len(m.Notified) > 0 || want == chat.BodyFile && string(m.Files[0].Data) != text {
			t.Errorf("after %d refusals: %+v", refusals, m)
		}
		seen := map[string]bool{}
		for _, call := range f.Calls(larksim.APISend) {
			if seen[call.UUID] || seen[call.Body.Content] {
				t.Errorf("after %d refusals: a uuid or a body is used again: %+v", refusals, call)
			}
			seen[call.UUID], seen[call.Body.Content] = true, true
		}
	}
}

func TestAReplyRefusedInEveryFormBlocksNothing(t *testing.T) {
	f := start(t, unpaced)
	to := f.thread("oc_1")
	f.FailNext(larksim.APISend, cardRefused, cardRefused, cardRefused, cardRefused)
	f.answer(to, "refused")
	f.answer(to, "next")
	f.wantPosts("next")
	if b := f.backlog(); b.Failed != 1 {
		t.Errorf("backlog: %+v", b)
	}
}

func TestAPanicGivesUpOnlyItsOwnPost(t *testing.T) {
	f := start(t, unpaced)
	f.stop()
	f.zone = nil // Rendering a time now panics.
	f.run()
	to := f.thread("oc_1")
	panicking := f.draft(chat.OpSend, to, "")
	panicking.Reply.Title = chat.SayVerbatim.With(chat.Arg{Time: time.Now()})
	panicking.Reply.File = chat.File{Path: filepath.Join(f.dir, "copy"), Name: "a.log"}
	f.check(os.WriteFile(panicking.Reply.File.Path, []byte("x"), 0o600))
	f.put(panicking, change(panicking, chat.OpPatch, "patched"), f.draft(chat.OpSend, to, "next"))

	f.wantPosts("next")
	if b := f.backlog(); b.Failed != 1 {
		t.Errorf("backlog: %+v", b)
	}
	progress, err := f.store.Front().PostProgress(panicking.Key)
	f.check(err)
	if !strings.Contains(progress.Loss, "panic") || strings.Contains(progress.Loss, "\n") {
		t.Errorf("the reason is %q, want one line that names the panic", progress.Loss)
	}
	if n := f.logs.FilterMessageSnippet("panicked").Len(); n != 1 {
		t.Errorf("the panic was logged %d times", n)
	}
	if _, err := os.Stat(panicking.Reply.File.Path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the copy of its file is still there: %v", err)
	}
}

func TestARestartGoesOnWithTheSimplerForm(t *testing.T) {
	f := start(t, unpaced)
	held, release := hold()
	f.FailNext(larksim.APISend, cardRefused, larksim.Fault{After: held})
	f.answer(f.thread("oc_1"), "done")
	f.untilPosts(1)
	f.stop()
	release()
	f.run()
	f.wantPosts("done")
}

func TestManyTablesAndLocalImagesNeedNoRefusal(t *testing.T) {
	f := start(t, unpaced)
	f.answer(f.thread("oc_1"), lines("| t%d |\n|---|\n| x |\n", 7)+"![plot](./out.png)")
	f.wantPosts("t2", "t5", "[plot](./out.png)")
	f.wantCalls(larksim.APISend, 3)
}

func TestOddWebAddressesNeedNoRefusal(t *testing.T) {
	f := start(t, unpaced)
	f.answer(f.thread("oc_1"), "打开 http://localhost:3000，然后 GET http://host/{id} 和 https://a.example/?a=1&region=eu")
	if m := f.wantPosts("然后 GET http://host/{id} 和")[0]; strings.Contains(m.Text, "®") {
		t.Errorf("it shows %q", m.Text)
	}
	f.wantCalls(larksim.APISend, 1)
}

func TestTheAuditGetsAMaskedCopyThatSaysSo(t *testing.T) {
	f := start(t, larksim.Options{Audit: true})
	to := f.thread("oc_1")
	f.answer(to, "Write to ann@b.example")
	f.answer(to, "next")
	if m := f.wantPosts("Write to ann[at]b.example", "next")[0]; !strings.Contains(m.Text, "masked") {
		t.Errorf("it does not say so: %q", m.Text)
	}

	f.FailNext(larksim.APISend, larksim.Fault{Code: 230022}, larksim.Fault{Code: 230022})
	f.answer(to, "forbidden")
	f.wantPosts("ann[at]", "next", "could not be delivered")
	f.wantCalls(larksim.APIUpload, 0)
}

func TestALostAnchorNeverWidensTheAudience(t *testing.T) {
	f := start(t, unpaced)
	to := f.thread("oc_1")
	to.ReplyTo = f.Say(larksim.Say{From: "ou_ann", Thread: to.Root, Text: "more"})
	f.Recall(to.ReplyTo)
	f.answer(to, "under the root")
	f.answer(chat.Target{Chat: to.Chat, Root: to.Root}, "to no message")
	for _, m := range f.wantPosts("under the root", "to no message") {
		if !m.InThread() || m.Root != to.Root {
			t.Errorf("outside the thread: %+v", m)
		}
	}

	f.Recall(to.Root)
	f.answer(to, "nowhere")
	direct := chat.Target{Chat: larksim.DirectChat("ou_ann"), Direct: true, ReplyTo: f.Say(larksim.Say{From: "ou_ann", Text: "hi"})}
	f.Recall(direct.ReplyTo)
	f.answer(direct, "in the direct chat")
	f.wantPosts("under the root", "to no message", "in the direct chat")
	if b := f.backlog(); b.Failed != 1 {
		t.Errorf("backlog: %+v", b)
	}
}

func TestAGroupWithoutThreadsGetsAQuotingReply(t *testing.T) {
	f := start(t, unpaced)
	to := f.thread("oc_1")
	f.FailNext(larksim.APISend, larksim.Fault{Code: 230071})
	f.answer(to, "done")
	if m := f.wantPosts("done")[0]; m.InThread() || m.ReplyTo != to.ReplyTo || m.Body.Type != chat.BodyCard {
		t.Errorf("%+v", m)
	}
}

// handOver posts a note with a file, and returns the path of the file's copy.
func (f *fixture) handOver(to chat.Target, data []byte, image bool) string {
	p := f.draft(chat.OpSend, to, "note")
	p.Reply.File = chat.File{Path: filepath.Join(f.dir, "copy"), Name: "plot.png", Image: image}
	if data != nil {
		f.check(os.WriteFile(p.Reply.File.Path, data, 0o600))
	}
	f.put(p)
	return p.Reply.File.Path
}

func TestAFileArrivesOnceAndItsCopyIsRemoved(t *testing.T) {
	for data, isImage := range map[string]bool{"\x89PNG\r\n\x1a\n\x00\xff": true, "no image after all": false} {
		f := start(t, unpaced)
		f.FailNext(larksim.APISend, pass, lost)
		path := f.handOver(f.thread("oc_1"), []byte(data), true)
		if got := f.wantPosts("note", "")[1].Files[0]; !bytes.Equal(got.Data, []byte(data)) || got.Image != isImage {
			t.Errorf("got %+v", got)
		}
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the copy is still there: %v", err)
		}
	}
}

func TestAFileThatCannotBeSentIsNamedAndBlocksNothing(t *testing.T) {
	for name, c := range map[string]struct {
		data    []byte
		without []string
	}{"gone": {}, "empty": {data: []byte{}}, "no scope": {[]byte("x"), []string{"im:resource"}}} {
		t.Run(name, func(t *testing.T) {
			f := start(t, larksim.Options{MissingScopes: c.without})
			to := f.thread("oc_1")
			f.handOver(to, c.data, false)
			f.answer(to, "next")
			f.wantPosts("note", "plot.png could not be delivered", "next")
		})
	}
}

func TestLarkTakesACardWithEveryControl(t *testing.T) {
	f := start(t, unpaced)
	button := []chat.Button{{Label: chat.Verbatim("Go"), Card: "k", Choice: "go"}}
	p := f.draft(chat.OpSend, f.thread("oc_1"), "")
	p.Reply = chat.Reply{
		Title:   chat.Verbatim("Which?"),
		Blocks:  []chat.Block{{Phrase: chat.SayVerbatim.With(chat.Arg{Person: "ou_ann"}), Buttons: button}, {Code: "ls"}},
		Fields:  []chat.Field{{Name: "why"}, {Name: "one", Options: []string{"a"}}, {Name: "many", Options: []string{"a", "b"}, Multi: true}},
		Buttons: button,
	}
	f.put(p)
	if m := f.wantPosts("Which?")[0]; len(m.Buttons) != 2 || len(m.Notified) > 0 {
		t.Errorf("%+v", m)
	}
}
