package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// newCodexWorld is newWorld on a machine that has Codex, and no Claude.
func newCodexWorld(t *testing.T) *world {
	return newWorldWith(t, rig.Options{Codex: realCodex})
}

func startWithCodex(t *testing.T) *world {
	w := newCodexWorld(t)
	w.start()
	return w
}

// codexDesk is a person's hands on the terminal UI of a Codex.
type codexDesk struct {
	*world
	pane tmux.Pane
}

const emptyCodexBox = "Ask Codex to do anything"

// sitDownAtCodex starts a Codex in the person's own tmux.
func (w *world) sitDownAtCodex(session string, flags ...string) codexDesk {
	w.t.Helper()
	pane, err := w.Desk(w.t.Context(), session, slices.Concat([]string{realCodex}, flags)...)
	w.check(err)
	d := codexDesk{w, pane}
	d.sees("default · ")
	return d
}

// attachToCodex puts a person at the newest conversation's terminal, once that shows a text.
func (w *world) attachToCodex(text string) codexDesk {
	w.t.Helper()
	var conversation control.Conversation
	w.wait("the conversation to have a pane", func() bool {
		all := w.status().Conversations
		conversation = all[len(all)-1]
		return conversation.Pane != ""
	})
	d := codexDesk{w, tmux.Pane{Server: conversation.Socket, ID: conversation.Pane}}
	d.sees(text)
	return d
}

func (d codexDesk) capture() (string, error) {
	text, err := d.pane.Server.Command(d.t.Context(), "capture-pane", "-p", "-t", string(d.pane.ID)).Output()
	return string(text), err
}

func (d codexDesk) screen() string {
	d.t.Helper()
	text, err := d.capture()
	d.check(err)
	return text
}

func (d codexDesk) sees(text string) {
	d.t.Helper()
	d.wait("the screen to show "+text, func() bool { return strings.Contains(d.screen(), text) })
}

func (d codexDesk) press(keys string) {
	d.t.Helper()
	d.check(d.pane.Write(d.t.Context(), keys))
}

// showsOpenTurn reports whether the last turn on a screen has yet to end. For a moment
// it has its answer and no sign of work, but lacks the "Worked for" that marks its end.
func showsOpenTurn(screen string) bool {
	history, _, _ := strings.Cut(screen, "› "+emptyCodexBox)
	turns := strings.Split(history, "› ")
	last := turns[len(turns)-1]
	isAboutToEnd := strings.Contains(last, "• re: ") && !strings.Contains(last, "Worked for")
	return isAboutToEnd || strings.Contains(screen, "esc to interrupt")
}

// awaitIdle waits until the terminal knows that no turn runs. It can learn that after botmux has,
// and after it has shown the answer. Until then it refuses most commands, and takes Esc for an interrupt.
func (d codexDesk) awaitIdle() {
	d.t.Helper()
	d.wait("an idle terminal with an empty box", func() bool {
		screen := d.screen()
		return strings.Contains(screen, emptyCodexBox) && !showsOpenTurn(screen)
	})
}

func (d codexDesk) submit(text string) {
	d.t.Helper()
	d.awaitIdle()
	d.press("\x1b[200~" + text + "\x1b[201~")
	inBox := "─\n› " + text + "\n─"
	d.sees(inBox)

	// Codex drops an Enter that comes while it changes its thread.
	const enterPause = time.Second
	var pressed time.Time
	d.wait("Codex to take "+text, func() bool {
		screen, _ := d.capture() // the pane is gone after /quit
		isTaken := !strings.Contains(screen, inBox)
		if !isTaken && time.Since(pressed) > enterPause {
			pressed = time.Now()
			_ = d.pane.Write(d.t.Context(), "\r") // so it may be here
		}
		return isTaken
	})
}

// turn submits a prompt, and waits for the model's usual answer.
func (d codexDesk) turn(text string) {
	d.t.Helper()
	d.submit(text)
	d.sees("re: " + text)
}

// rewind takes back the last turn, and empties the box that its prompt is put into.
func (d codexDesk) rewind() {
	d.t.Helper()
	const escape = "\x1b[27u" // a bare one would join the next key
	d.awaitIdle()
	d.press(escape)
	d.sees("esc again")
	d.press(escape)
	d.sees("rewind")
	d.press("\r")
	d.sees("Conversation reverted")
	d.press("\x15")
}

// adopt has the owner adopt the one thread that the person has open, and returns the thread in the chat.
func (d codexDesk) adopt() chat.MessageID {
	d.t.Helper()
	thread := d.say("/adopt work")
	d.reply(thread, d.Workdir)
	return thread
}
