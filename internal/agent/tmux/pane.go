package tmux

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
)

// PaneID is a pane's name for as long as its server lives, such as "%7".
type PaneID string

// Pane is one pane of a server. It can be read and written to, but not closed or resized.
type Pane struct {
	Server Server `json:"server"`
	ID     PaneID `json:"id"`
}

// Capture returns the pane's screen with its colour codes, also in copy mode.
func (p Pane) Capture(ctx context.Context) (string, error) {
	return p.Server.run(ctx, "", "capture-pane", "-p", "-e", "-t", string(p.ID))
}

// Size is a pane's size, in cells.
type Size struct{ Columns, Rows int }

// Shot is a pane's screen, with how the pane stood at that moment.
type Shot struct {
	// Capture is as Pane.Capture returns it.
	Capture string
	Size    Size
	// Attached says that someone has the pane's session open in a terminal.
	Attached bool
	// TTY is the path of the pane's terminal device.
	TTY string
}

// Shoot captures the screen and describes the pane, with one call of tmux.
func (p Pane) Shoot(ctx context.Context) (Shot, error) {
	const format = "#{pane_width} #{pane_height} #{session_attached} #{pane_tty}"
	out, err := p.Server.run(ctx, "",
		"display-message", "-p", "-t", string(p.ID), format, ";",
		"capture-pane", "-p", "-e", "-t", string(p.ID))
	if err != nil {
		return Shot{}, err
	}
	description, capture, _ := strings.Cut(out, "\n")
	shot := Shot{Capture: capture}
	var clients int
	if _, err := fmt.Sscan(description, &shot.Size.Columns, &shot.Size.Rows, &clients, &shot.TTY); err != nil {
		return Shot{}, fmt.Errorf("tmux display-message: unexpected answer %q", description)
	}
	shot.Attached = clients > 0
	return shot, nil
}

// CaptureMore is Capture plus the last ten rows that have scrolled off the screen, as some do when a pane dies.
func (p Pane) CaptureMore(ctx context.Context) (string, error) {
	return p.Server.run(ctx, "", "capture-pane", "-p", "-e", "-S", "-10", "-t", string(p.ID))
}

// Write passes bytes unchanged to the pane's program, by way of a paste buffer.
//
// Unlike send-keys, this works in copy mode and never reaches synchronised panes. Loading the buffer
// also needs a live client, so a write that timed out does not arrive later, when a stalled server wakes up.
func (p Pane) Write(ctx context.Context, data string) error {
	buffer := "botmux-" + rand.Text()
	paste := fmt.Sprintf("paste-buffer -d -r -b %s -t %s", buffer, p.ID)
	if installed, _ := installedVersion(); installed.atLeast(escapesPastesSince) {
		paste += " -S"
	}
	// Before tmux 3.4, a paste into a pane whose process has ended crashes the server, and every other pane with it.
	paneIsAlive := fmt.Sprintf("#{==:#{pane_id} #{pane_dead},%s 0}", p.ID)
	refuse := "delete-buffer -b " + buffer + " ; display-message -p ended"
	out, err := p.Server.run(ctx, data,
		"load-buffer", "-b", buffer, "-", ";",
		"if-shell", "-F", "-t", string(p.ID), paneIsAlive, paste, refuse)
	if out != "" {
		return fmt.Errorf("tmux: pane %s has ended", p.ID)
	}
	return err
}
