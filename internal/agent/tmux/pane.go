package tmux

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// PaneID is a pane's name for as long as its server lives, such as "%7".
type PaneID string

// Pane can be read and written to, and nothing more.
type Pane struct {
	Server Server `json:"server"`
	ID     PaneID `json:"id"`
}

// Capture returns the pane's screen with its colour codes, also in copy mode.
func (p Pane) Capture(ctx context.Context) (string, error) {
	return p.Server.run(ctx, "", "capture-pane", "-p", "-e", "-t", string(p.ID))
}

// CaptureMore is Capture with the last rows that have scrolled off, as some do when a pane dies.
func (p Pane) CaptureMore(ctx context.Context) (string, error) {
	return p.Server.run(ctx, "", "capture-pane", "-p", "-e", "-S", "-10", "-t", string(p.ID))
}

// Write hands bytes to the pane's program as they are. Unlike send-keys, that
// works in copy mode and never reaches synchronised panes. It also needs its
// client alive, so a write that timed out does not land when a stalled server wakes.
func (p Pane) Write(ctx context.Context, data string) error {
	buffer := "botmux-" + rand.Text()
	paste := fmt.Sprintf("paste-buffer -d -r -b %s -t %s", buffer, p.ID)
	if n, _ := release(); n >= 307 { // which otherwise spells out escape bytes
		paste += " -S"
	}
	// Before tmux 3.4, a paste into a pane whose process has ended crashes the server, and every other pane with it.
	lives := fmt.Sprintf("#{==:#{pane_id} #{pane_dead},%s 0}", p.ID)
	out, err := p.Server.run(ctx, data, "load-buffer", "-b", buffer, "-", ";",
		"if-shell", "-F", "-t", string(p.ID), lives, paste, "delete-buffer -b "+buffer+" ; display-message -p ended")
	if out != "" {
		return fmt.Errorf("tmux: pane %s has ended", p.ID)
	}
	return err
}

// Listing describes a pane at one moment.
type Listing struct {
	Pane
	// PID is the pane's first process.
	PID            int
	Dead, Attached bool

	Session, Window, WindowName, Index, Title string
}

// Address is the pane's place as tmux shows it, such as "work:0.1".
func (l Listing) Address() string { return l.Session + ":" + l.Window + "." + l.Index }

// Matches reports whether a target names this pane, its window or its session.
// tmux itself would also take a prefix, or fall back on another pane.
func (l Listing) Matches(target string) bool {
	window, named := l.Session+":"+l.Window, l.Session+":"+l.WindowName
	return slices.Contains([]string{string(l.ID), l.Session, l.Session + ":", window, named, l.Address(), named + "." + l.Index}, target)
}

// tmux lets no tab into a name or a title.
const listFormat = "#{pane_id}\t#{pane_pid}\t#{pane_dead}\t#{session_attached}\t#{window_index}\t#{pane_index}\t#{session_name}\t#{window_name}\t#{pane_title}"

// Panes lists the panes of all sessions. It fails if the server is not running.
func (s Server) Panes(ctx context.Context) ([]Listing, error) {
	out, err := s.run(ctx, "", "list-panes", "-a", "-F", listFormat)
	return s.parse(out), err
}

func (s Server) parse(out string) (panes []Listing) {
	for line := range strings.Lines(out) {
		f := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 9)
		if len(f) < 9 {
			continue
		}
		if pid, err := strconv.Atoi(f[1]); err == nil {
			panes = append(panes, Listing{
				Pane: Pane{s, PaneID(f[0])}, PID: pid, Dead: f[2] == "1", Attached: f[3] != "0",
				Window: f[4], Index: f[5], Session: f[6], WindowName: f[7], Title: f[8],
			})
		}
	}
	return panes
}
