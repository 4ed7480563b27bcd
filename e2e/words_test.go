package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
)

func withText(text string, step model.Reply) model.Reply {
	step.Text = text
	return step
}

// isFolded reports whether a card has words only inside its folded panel.
func isFolded(card larksim.Message, words string) bool {
	panel := strings.Index(card.Body.Content, "collapsible_panel")
	return panel >= 0 && strings.Index(card.Body.Content, words) > panel
}

func TestEarlierTextTravelsWithTheAnswer(t *testing.T) {
	w := start(t)
	report := "The report: " + strings.Repeat("each part was read. ", 30)
	w.play("audit", withText("Let me look.", model.Bash("ls")), withText(report, model.Bash("pwd")), model.Reply{Text: "Done."})
	answer := w.reply(w.say("audit"), "Done.")
	w.wantWords(answer.Text, "The report", "Let me look.")
	if isFolded(answer, "The report") || !isFolded(answer, "Let me look.") {
		t.Errorf("the report should be open, and the remark folded: %s", answer.Body.Content)
	}
}

func TestTheTextBeforeARequestIsOnItsCard(t *testing.T) {
	w := start(t)
	w.play("clean", withText("The cache is stale, so it has to go.", model.Bash("rm -r cache")))
	w.play("paint", withText("Red is cheaper.", model.Use("AskUserQuestion", `{"questions":[`+colour+`]}`)))
	id := w.say("clean")
	w.post("Run “rm -r cache” in work?")
	w.wait("the text on the card", func() bool { return strings.Contains(w.card("Allow").Text, "The cache is stale") })
	w.press("Allow", nil)
	w.reply(id, "re: clean")
	w.say("paint")
	w.wait("the text on the card", func() bool { return strings.Contains(w.card("Red").Text, "Red is cheaper.") })
}

// writeSlowly has the model take a second over each line of its answer to "write". It is done once the last is out.
func (w *world) writeSlowly(lines int) (isDone *atomic.Bool) {
	isDone = &atomic.Bool{}
	var text strings.Builder
	for line := range lines {
		fmt.Fprintf(&text, "Line %d of the story.\n", line+1)
	}
	w.play("write", model.Reply{Text: text.String() + "The end.", LinePause: time.Second, Sent: func() { isDone.Store(true) }})
	return isDone
}

// callsOf counts the calls to Lark of a turn in a conversation that is under way.
func (w *world) callsOf(turn func()) int {
	w.t.Helper()
	settle := func() {
		w.conversation(chat.Idle)
		w.wait("the outbox to be empty", func() bool { return w.status().Backlog.Waiting == 0 })
	}
	w.barrier("")
	settle()
	calls := []larksim.API{larksim.APISend, larksim.APIPatch, larksim.APIReact, larksim.APIUnreact, larksim.APIUser, larksim.APIGet}
	before := w.Sim.Count(calls...)
	turn()
	settle()
	return w.Sim.Count(calls...) - before
}

func TestWordsShowAsTheyAreWritten(t *testing.T) {
	w := start(t)
	isDone := w.writeSlowly(20)
	calls := w.callsOf(func() {
		id := w.say("write")
		progress := w.reply(id, "Line 1 of the story.")
		if isDone.Load() {
			t.Error("the first line showed only once all was written")
		}
		w.wait("the card to fold", func() bool { return strings.HasPrefix(w.Sim.Message(progress.ID).Text, "Worked for") })
		w.wantWords(w.reply(id, "The end.").Text, "Line 1 of", "Line 20 of")
		w.wantPosts(1, "Line 1 of")
	})
	if calls > 10 {
		t.Errorf("the turn cost %d calls", calls)
	}
}

func TestQuietProgressShowsNoWords(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["progress"] = `"quiet"`
	w.start()
	w.writeSlowly(12)
	id := w.say("write")
	w.reply(id, "The end.")
	progress := w.reply(id, "Worked for")
	if versions := fmt.Sprint(progress.Earlier); strings.Contains(versions, "Line 1") {
		t.Errorf("the card showed %s", versions)
	}
}

func TestWithProgressOffATurnCostsOneCall(t *testing.T) {
	w := newWorld(t, larksim.Options{})
	w.Config["progress"] = `"off"`
	w.start()
	w.writeSlowly(12)
	if calls := w.callsOf(func() { w.reply(w.say("write"), "The end.") }); calls != 1 {
		t.Errorf("the turn cost %d calls", calls)
	}
}
