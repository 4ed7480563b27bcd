package e2e

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/rig"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// desk is a person's hands on a Claude's terminal.
type desk struct {
	*world
	terminal.Terminal
}

// sitDown starts a Claude in the person's own tmux.
func (w *world) sitDown(session, executable string) desk {
	w.t.Helper()
	pane, err := w.Desk(w.t.Context(), session, slices.Concat([]string{executable}, rig.ManualMode)...)
	w.check(err)
	return w.at(pane)
}

// sitDownIn is sitDown in a pane of this size. argv is Claude with its flags.
func (w *world) sitDownIn(size tmux.Size, argv ...string) desk {
	w.t.Helper()
	pane, err := w.Desk(w.t.Context(), "work", argv...)
	w.check(err)
	d := w.at(pane)
	d.resize(size)
	return d
}

// resize is what a smaller terminal does to a pane. It waits until Claude has drawn itself anew.
func (d desk) resize(size tmux.Size) {
	d.t.Helper()
	columns, rows := strconv.Itoa(size.Columns), strconv.Itoa(size.Rows)
	d.check(d.Pane.Server.Command(d.t.Context(), "resize-window", "-t", string(d.Pane.ID), "-x", columns, "-y", rows).Run())
	d.wait("the box at the new size", func() bool {
		screen := d.screen()
		return screen.Size == size && screen.HasBox && slices.Contains(screen.Lines, strings.Repeat("─", size.Columns))
	})
}

// visit attaches a terminal of this size to the pane's session, until leave is called.
func (d desk) visit(size tmux.Size) (leave func()) {
	d.t.Helper()
	const visitor = "visitor"
	server := d.Pane.Server
	client := []string{"env", "-u", "TMUX", "tmux", "-S", string(server), "attach", "-t", string(d.Pane.ID)}
	session := []string{"new-session", "-d", "-s", visitor, "-x", strconv.Itoa(size.Columns), "-y", strconv.Itoa(size.Rows), "--"}
	d.check(server.Command(d.t.Context(), append(session, client...)...).Run())
	d.wait("the visitor's size", func() bool { s := d.screen(); return s.Attached && s.Size.Columns == size.Columns })
	return func() {
		d.check(server.Kill(d.t.Context(), visitor))
		d.wait("the visitor to go", func() bool { return !d.screen().Attached })
	}
}

// at waits until the Claude in a pane is ready.
func (w *world) at(pane tmux.Pane) desk {
	w.t.Helper()
	d := desk{w, terminal.Terminal{Pane: pane}}
	w.wait("Claude to start", func() (found bool) {
		panes, _ := pane.Server.Panes(w.t.Context())
		for _, p := range panes {
			if p.Pane == pane {
				d.Instance, found = terminal.Find(proc.Snapshot(), p.PID)
			}
		}
		return found && d.pidFile().State != "" && d.screen().HasBox
	})
	return d
}

// attach puts a person at the newest conversation's terminal.
func (w *world) attach(state chat.State) desk {
	w.t.Helper()
	c := w.conversation(state)
	return w.at(tmux.Pane{Server: c.Socket, ID: c.Pane})
}

func (d desk) pidFile() terminal.Status {
	status, _ := d.Status()
	return status
}

func (d desk) screen() terminal.Screen {
	d.t.Helper()
	screen, err := d.Look(d.t.Context())
	d.check(err)
	return screen
}

func (d desk) sees(text string) {
	d.t.Helper()
	d.wait("the screen to show "+text, func() bool { return strings.Contains(d.screen().Text(), text) })
}

func (d desk) key(key terminal.Key) {
	d.t.Helper()
	d.check(d.Press(d.t.Context(), key))
}

func (d desk) draft(text string) {
	d.t.Helper()
	d.check(d.Paste(d.t.Context(), text+" "))
	d.wait("the box to hold "+text, func() bool { return d.screen().Holds(text) })
}

func (d desk) submit(text string) {
	d.t.Helper()
	d.draft(text)
	d.key(terminal.KeyEnter)
	d.wait("the box to empty", func() bool { return !d.screen().Holds(text) })
}

// exit ends Claude, and with it perhaps its pane.
func (d desk) exit() {
	d.t.Helper()
	d.draft("/exit")
	d.key(terminal.KeyEnter)
	d.wait("Claude to exit", func() bool { return !d.Alive() })
}

// turn has an exchange at the terminal, and waits until it is on disk.
func (d desk) turn(text string) {
	d.t.Helper()
	d.submit(text)
	d.written("re: " + text)
}

// written waits until some transcript has this answer, and Claude is at rest.
func (d desk) written(answer string) {
	d.t.Helper()
	d.wait(answer+" on disk", func() (found bool) {
		for _, f := range follow.Changed(d.ConfigDir, time.Time{}) {
			_, _ = follow.Read(f.Path, 0, func(r transcript.Record) bool {
				found = found || r.Kind == transcript.KindReply && r.Text == answer
				return !found
			})
		}
		return found && d.pidFile().State.AtRest()
	})
}

// moveBy types a command that takes Claude to another session.
func (d desk) moveBy(command string) {
	d.t.Helper()
	before := d.pidFile().Session
	d.submit(command)
	d.wait("another session", func() bool { s := d.pidFile(); return s.Session != before && s.State.AtRest() && d.screen().HasBox })
}

// choose answers the dialog that has an option starting with these words.
func (d desk) choose(words string) {
	d.t.Helper()
	has := func(dialog terminal.Dialog) int {
		return slices.IndexFunc(dialog.Options, func(o string) bool { return strings.HasPrefix(bare(o), words) })
	}
	d.wait("a dialog with "+words, func() bool { return has(d.screen().Dialog) >= 0 })
	dialog := d.screen().Dialog
	var pressed time.Time
	d.wait("the dialog to go", func() bool {
		if time.Since(pressed) > time.Second { // Claude ignores an Enter in a dialog's first instant
			pressed = time.Now()
			_ = d.Chooser().Choose(d.t.Context(), dialog.Text, has(dialog)) // which refuses once the dialog has changed
		}
		return d.screen().Dialog.Text != dialog.Text
	})
}

// adopt returns the thread that carries on with this Claude.
func (d desk) adopt() chat.MessageID {
	d.t.Helper()
	thread := d.say("/adopt " + string(d.Pane.ID))
	d.reply(thread, "Adopted")
	return thread
}
