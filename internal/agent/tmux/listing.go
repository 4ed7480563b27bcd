package tmux

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Listing describes a pane at one moment.
type Listing struct {
	Pane
	// PID is the pane's first process.
	PID int
	// Dead says that this process has ended.
	Dead bool
	// Attached says that someone has the pane's session open in a terminal.
	Attached bool

	Session, Window, WindowName, Index, Title string
}

// Address is the pane's place as tmux shows it, such as "work:0.1".
func (l Listing) Address() string { return l.Session + ":" + l.Window + "." + l.Index }

// Matches reports whether a target names this pane, its window or its session.
// tmux itself would also take a prefix, or fall back on another pane.
func (l Listing) Matches(target string) bool {
	windowByIndex := l.Session + ":" + l.Window
	windowByName := l.Session + ":" + l.WindowName
	names := []string{
		string(l.ID),
		l.Session,
		l.Session + ":",
		windowByIndex,
		windowByIndex + "." + l.Index,
		windowByName,
		windowByName + "." + l.Index,
	}
	return slices.Contains(names, target)
}

// listFormat describes a pane in one line. Tabs can separate the fields, since tmux allows none in a name or a title.
const listFormat = "#{pane_id}\t#{pane_pid}\t#{pane_dead}\t#{session_attached}\t" +
	"#{window_index}\t#{pane_index}\t#{session_name}\t#{window_name}\t#{pane_title}"

// The fields of listFormat, in order.
const (
	fieldID = iota
	fieldPID
	fieldDead
	fieldAttached
	fieldWindow
	fieldIndex
	fieldSession
	fieldWindowName
	fieldTitle
	fieldCount
)

// Panes lists the panes of all sessions. It fails if the server is not running.
func (s Server) Panes(ctx context.Context) ([]Listing, error) {
	out, err := s.run(ctx, "", "list-panes", "-a", "-F", listFormat)
	return s.parseListings(out), err
}

// parseListings reads lines in listFormat, and skips any others.
func (s Server) parseListings(out string) []Listing {
	var panes []Listing
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", fieldCount)
		if len(fields) < fieldCount {
			continue
		}
		pid, err := strconv.Atoi(fields[fieldPID])
		if err != nil {
			continue
		}
		panes = append(panes, Listing{
			Pane:       Pane{Server: s, ID: PaneID(fields[fieldID])},
			PID:        pid,
			Dead:       fields[fieldDead] == "1",
			Attached:   fields[fieldAttached] != "0",
			Session:    fields[fieldSession],
			Window:     fields[fieldWindow],
			WindowName: fields[fieldWindowName],
			Index:      fields[fieldIndex],
			Title:      fields[fieldTitle],
		})
	}
	return panes
}
