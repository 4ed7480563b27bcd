package codex

import (
	"context"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
)

const (
	// The terminal's title is read for titleLag after the server has told of another thread, every titlePause.
	titleLag   = 2 * time.Second
	titlePause = 100 * time.Millisecond
	// shortestTitle is how much of a thread's id a title has at least.
	shortestTitle = 29
	// reopenPause keeps a terminal UI that ends at once from being started without end.
	reopenPause = 10 * time.Second
)

// terminalUI is what a person attaches to, on a managed Codex. The turns go on without it. Its title
// is all that says which thread a person has gone to, by /new, /fork or /resume.
type terminalUI struct {
	// pane and process are as they were last seen. They are zero if there is no such pane.
	pane    tmux.PaneID
	process proc.Process
	// lastLookFailed says that tmux did not answer. The UI may well be running, with a person's draft in it.
	lastLookFailed bool
	// watchUntil is how long the title may be about to change, and reopenAt when the UI may be started again.
	watchUntil, reopenAt time.Time
	// watchedSince is since when the server has told of all that happens on it.
	watchedSince time.Time
	// shows is the other thread that it has gone to. It is zero while it shows the conversation's.
	shows appserver.Thread
}

// expectMove has the title read for a while.
func (t *terminalUI) expectMove(now time.Time) { t.watchUntil = now.Add(titleLag) }

func (t *terminalUI) mayMove(now time.Time) bool { return now.Before(t.watchUntil) }

func (t *terminalUI) hasMoved() bool { return t.shows.ID != "" }

// look reads the terminal's title. If tmux or the server does not answer, what is known stays as it was.
func (t *terminalUI) look(ctx context.Context, launcher Launcher, on server, through *connection) {
	listing, found, err := launcher.Panes.Find(ctx, terminalPane(on.Conversation))
	t.lastLookFailed = err != nil
	if err != nil {
		return
	}
	t.pane = listing.ID
	t.process = proc.Process{}
	if !found {
		return
	}
	if !listing.Dead {
		t.process, _ = proc.Identify(listing.PID) // it is zero if it has just ended
	}

	switch {
	case isTitleOf(through.view.root, listing.Title):
		t.shows = appserver.Thread{}
	case !isTitleOf(t.shows.ID, listing.Title):
		t.findShown(ctx, listing.Title, through)
	}
}

// findShown ignores the thread of a subagent, at which a person only takes a look.
func (t *terminalUI) findShown(ctx context.Context, title string, through *connection) {
	if len(title) < shortestTitle {
		return
	}
	loaded, _ := through.client.LoadedThreads(ctx) // the next look asks again
	for _, thread := range loaded {
		if thread.IsForPeople() && isTitleOf(thread.ID, title) {
			t.shows = thread
		}
	}
}

func isTitleOf(thread rollout.ThreadID, title string) bool {
	return len(title) >= shortestTitle && strings.HasPrefix(string(thread), title[:shortestTitle])
}

// isToBeReopened reports whether the UI has ended, as it does on /quit, and may be started again.
func (t *terminalUI) isToBeReopened(now time.Time) bool {
	hasEnded := !t.lastLookFailed && !t.process.Alive()
	return hasEnded && !t.hasMoved() && !now.Before(t.reopenAt)
}
