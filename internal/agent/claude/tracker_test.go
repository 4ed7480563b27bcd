package claude

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

// writePrompt makes a session's transcript, with one prompt in it.
func writePrompt(t *testing.T, configDir string, session transcript.SessionID, text string, at time.Time) {
	t.Helper()
	record := fmt.Sprintf(`{"type":"user","uuid":"u","timestamp":%q,"message":{"content":%q}}`+"\n", at.Format(time.RFC3339Nano), text)
	path := filepath.Join(configDir, "projects", "p", string(session)+".jsonl")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(record), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// staleCheckpoint is that of a Claude whose pid file goes on naming the session "stale".
func staleCheckpoint(configDir string) *checkpoint {
	return &checkpoint{
		Cursor:   cursor{Session: "stale"},
		Terminal: terminal.Terminal{Instance: terminal.Instance{ConfigDir: configDir}},
		Trust:    rotation.Start("stale"),
	}
}

// Without a pid file, a trusted file that is newer leads to a move. But an ended Claude has no pid file either.
func TestAnEndedClaudeIsFollowedNowhere(t *testing.T) {
	dir := t.TempDir()
	earlier := filepath.Join(dir, "projects", "p", "earlier.jsonl")
	if err := errors.Join(os.MkdirAll(filepath.Dir(earlier), 0o700), os.WriteFile(earlier, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, exited := range []bool{false, true} {
		saved := &checkpoint{
			Ready:    true,
			Cursor:   cursor{Session: "current"},
			Terminal: terminal.Terminal{Instance: terminal.Instance{ConfigDir: dir}},
			Trust:    rotation.Trust{Sessions: []transcript.SessionID{"earlier", "current"}},
		}
		tracker := tracker{saved: saved, reader: &reader{file: follow.File{Modified: time.Now().Add(-time.Hour)}}}
		tracker.observe(&round{now: time.Now(), exited: exited}, "", time.Time{})
		if tracker.isLeaving() == exited {
			t.Errorf("exited %t: leaving for %+v", exited, tracker.move)
		}
	}
}

// With a stale pid file, only the text itself tells of a /clear. If it is not found, the message is typed again and runs twice.
func TestAPasteThatAPersonSubmittedAfterAClearIsFound(t *testing.T) {
	dir := t.TempDir()
	now := time.Now()
	pasted := agent.Input{Key: "m1", Tag: "aaaaaa", Wording: "[lark:aaaaaa] hello", Progress: agent.Staged, GivenAt: now.Add(-3 * time.Second)}
	writePrompt(t, dir, "cleared", pasted.Wording, now)
	for _, hasLeftBox := range []bool{false, true} {
		saved := staleCheckpoint(dir)
		saved.Probed = hasLeftBox
		tracker := tracker{saved: saved, reader: &reader{saved: saved}}
		tracker.reader.expect([]agent.Input{pasted})
		tracker.observe(&round{now: now, status: terminal.Status{Session: "stale"}}, "", time.Time{})
		if tracker.isLeaving() != hasLeftBox {
			t.Errorf("has left the box %t: leaving for %+v", hasLeftBox, tracker.move)
		}
	}
}

// Claude was cleared twice with a stale pid file, and each of the new sessions has one of our messages.
func TestTwoMessagesInTwoSessionsAreFollowedInTurn(t *testing.T) {
	dir := t.TempDir()
	now := time.Now()
	typedAt := now.Add(-3 * time.Second)
	given := []agent.Input{
		{Key: "lost", Tag: "aaaaaa", Wording: "[lark:aaaaaa] nowhere", Progress: agent.Submitted, GivenAt: typedAt},
		{Key: "earlier", Tag: "bbbbbb", Wording: "[lark:bbbbbb] one", Progress: agent.Submitted, GivenAt: typedAt},
		{Key: "later", Tag: "cccccc", Wording: "[lark:cccccc] two", Progress: agent.Submitted, GivenAt: typedAt},
	}
	for _, input := range given[1:] {
		writePrompt(t, dir, transcript.SessionID(input.Key), input.Wording, now)
	}
	saved := staleCheckpoint(dir)
	tracker := tracker{saved: saved, reader: &reader{saved: saved}}
	tracker.reader.expect(given)

	tracker.observe(&round{now: now, status: terminal.Status{Session: "stale"}}, "", time.Time{})

	if !tracker.isLeaving() || tracker.move.decision.To != "earlier" {
		t.Errorf("leaving for %+v, with the events %+v", tracker.move, tracker.reader.takeEvents())
	}
}

// With a stale pid file, background work that outlives a /clear reports back in a file that nothing else leads to.
func TestOnlyANewFileThatEndsOurTaskIsFollowed(t *testing.T) {
	now := time.Now()
	leftAt := now.Add(-time.Minute)
	for name, c := range map[string]struct {
		born time.Time
		task transcript.TaskID
		want bool
	}{
		"the session of the /clear":     {born: leftAt, task: "ours", want: true},
		"a neighbour's task":            {born: leftAt, task: "theirs"},
		"a neighbour's fork of our own": {born: leftAt.Add(-time.Hour), task: "ours"},
	} {
		dir := t.TempDir()
		notification := fmt.Sprintf("<task-notification><task-id>%s</task-id><status>completed</status></task-notification>", c.task)
		writePrompt(t, dir, "other", notification, c.born)
		saved := staleCheckpoint(dir)
		rd := &reader{saved: saved, file: follow.File{Modified: leftAt}, tasks: transcript.Tasks{Running: []transcript.Task{{ID: "ours"}}}}
		tracker := tracker{saved: saved, reader: rd}
		r := &round{now: now, status: terminal.Status{State: terminal.Idle, Session: "stale"}}

		tracker.observe(r, "", time.Time{})
		rd.observeTasks(r, tracker.isAboutToFollow())

		isTaskKept := len(saved.Tasks) > 0
		if tracker.isLeaving() != c.want || isTaskKept != c.want {
			t.Errorf("%s: leaving for %+v, with the tasks %v", name, tracker.move, saved.Tasks)
		}
	}
}

// Claude takes a queued /clear, names its next session, and blocks before it has written the last one's answer.
func TestASessionIsNotLeftWhileClaudeCannotWriteItsAnswer(t *testing.T) {
	clearedAt := time.Now()
	unblockedAt := clearedAt.Add(20 * time.Second)
	saved := &checkpoint{Cursor: cursor{Session: "old"}, Trust: rotation.Start("old")}
	rd := &reader{saved: saved, grewAt: clearedAt}
	rd.queue.Step(transcript.Record{Kind: transcript.KindPrompt, ID: "u1", Origin: transcript.OriginHuman, Time: clearedAt})
	tracker := tracker{saved: saved, reader: rd}
	typist := typist{reader: rd}

	now := clearedAt
	for range 1000 {
		r := &round{now: now, status: terminal.Status{State: terminal.Busy, Session: "new"}, statusSeenAt: clearedAt}
		r.look = func() (terminal.Screen, error) { return terminal.Screen{IsOutputBlocked: now.Before(unblockedAt)}, nil }
		typist.noteIfBlocked(r, tracker.isLeaving())
		tracker.observe(r, "", typist.lastStall)
		if r.report.MovedTo != "" {
			break
		}
		now = r.report.Wake
	}
	timeToWrite := now.Sub(unblockedAt)
	if timeToWrite < quietWithAnswer-shortestSlowPoll || timeToWrite > quietWithAnswer {
		t.Errorf("the session is left %v after Claude can draw again", timeToWrite)
	}
}

// Until the prompt is found, its request for a tool is only a dialog on the screen, whose No ends the turn.
func TestAPromptThatHasWaitedLongIsSearchedForOnceClaudeStartsToWork(t *testing.T) {
	lastSearch := time.Now()
	typedAt := lastSearch.Add(-time.Minute)
	missing := []turnqueue.Expected{{TypedAt: typedAt}}
	for name, c := range map[string]struct {
		statusChanged time.Time
		wantPause     time.Duration
	}{
		"nothing has changed":                {typedAt, longestSearchPause},
		"it has started since":               {lastSearch.Add(time.Second), time.Second + firstSearch},
		"it had only just started":           {lastSearch, firstSearch},
		"the last search was for that start": {lastSearch.Add(-firstSearch), longestSearchPause},
		"it starts as the pause ends":        {lastSearch.Add(longestSearchPause), longestSearchPause},
	} {
		tracker := tracker{lastSearch: lastSearch}
		due := tracker.nextSearch(missing, terminal.Status{State: terminal.Busy, Changed: c.statusChanged})
		if pause := due.Sub(lastSearch); pause != c.wantPause {
			t.Errorf("%s: the pause is %v, want %v", name, pause, c.wantPause)
		}
	}
}

// If it counted as resumed, a turn between the /clear and our noticing it would be taken for history.
func TestAFileBornJustBeforeThePidFileNamesItIsNew(t *testing.T) {
	confirmed := time.Now()
	noticed := confirmed.Add(2 * time.Second)
	if hasJustResumed(confirmed.Add(-150*time.Millisecond), confirmed, noticed) {
		t.Error("the file of a /clear counts as resumed")
	}
	if !hasJustResumed(confirmed.Add(-time.Hour), confirmed, noticed) {
		t.Error("an old file counts as new")
	}
}
