package claude

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/support/wakeup"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

func TestADialogThatGoesBackAndForthReachesTheLimitOfRedraws(t *testing.T) {
	var a dialogAsker
	status := terminal.Status{Changed: time.Now()}
	for _, id := range []agent.QuestionID{"ticked", "ticked", "unticked", "unticked", "ticked"} {
		a.noteVersion(status, id)
	}
	if len(a.versions) != maxDialogVersions {
		t.Fatalf("three versions count as %q", a.versions)
	}
	a.noteVersion(status, "unticked")
	if len(a.versions) <= maxDialogVersions {
		t.Errorf("four versions count as %q", a.versions)
	}
}

func TestOnlyACommandThatWasGivenUpMayBeLeftInTheBox(t *testing.T) {
	compact := agent.Input{Key: "m1", Command: chat.Command{Verb: chat.VerbCompact}, Wording: "/compact ", Progress: agent.Submitted}
	for hasRun, want := range map[bool]string{true: "", false: "/compact "} {
		saved := &checkpoint{Pasted: compact.Wording}
		rd := &reader{saved: saved}
		rd.expect([]agent.Input{compact})
		if hasRun {
			rd.finishCommand(compact.Key, "")
		}
		rd.expect(nil)
		if leftover := (&typist{saved: saved, reader: rd}).abandoned(); leftover != want {
			t.Errorf("run %t: the leftover is %q", hasRun, leftover)
		}
	}
}

// Claude is killed just after a /clear, before the end of its last turn is on disk.
func TestATurnThatDiedWithClaudeIsNotReportedAsInterrupted(t *testing.T) {
	const before, after = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"
	dir := t.TempDir()
	path := filepath.Join(dir, before+".jsonl")
	prompt := `{"type":"user","uuid":"u1","timestamp":"2026-01-01T00:00:00Z","message":{"role":"user","content":"[lark:aaaaaa] hello"}}` + "\n"
	watcher, err := follow.NewWatcher()
	if err := errors.Join(err, os.WriteFile(path, []byte(prompt), 0o600)); err != nil {
		t.Fatal(err)
	}
	streams := convstream.NewProjections(nil, zap.NewNop(), nil) // they are never run
	a := New(Options{Watcher: watcher, Streams: streams, OnRotation: func(rotation.Rule) {}, Log: zap.NewNop()})
	dead := terminal.Instance{Process: proc.Process{PID: os.Getpid(), Started: "long ago"}, ConfigDir: dir}
	d := newDriver(a, "c1", checkpoint{
		Adopted:  true,
		Ready:    true,
		Terminal: terminal.Terminal{Pane: tmux.Pane{ID: "%1"}, Instance: dead},
		Trust:    rotation.Start(before),
		Cursor:   cursor{Session: before, Path: path},
	}, wakeup.New())
	a.withMailbox("c1", func(box *mailbox) { box.cleared = after })

	query := agent.Query{Given: []agent.Input{{Key: "m1", Tag: "aaaaaa", Wording: "[lark:aaaaaa] hello", Progress: agent.Submitted}}}
	first := d.Observe(t.Context(), time.Now(), query)
	if first.MovedTo != after || len(first.Events) != 1 || first.Events[0].Kind != agent.InputInTurn {
		t.Fatalf("before the move: %+v", first)
	}
	d.follow(agent.Follow{Session: first.MovedTo})
	if second := d.Observe(t.Context(), time.Now(), query); second.Process.State != agent.Exited || len(second.Events) > 0 {
		t.Errorf("after the move: %+v", second)
	}
}

func TestATextThatClaudeHasTakenAndStillDrawsIsNoDraft(t *testing.T) {
	taken := agent.Input{Key: "m1", Wording: "[lark:aaaaaa] hello ", Progress: agent.Queued}
	typist := typist{saved: &checkpoint{}, reader: &reader{given: []agent.Input{taken}}}
	for box, want := range map[string]agent.Obstacle{taken.Wording: agent.ObstacleUnreachable, "mine": agent.ObstacleDraft} {
		screen := terminal.ParseScreen("──────\n❯\u00a0" + box + "\n──────")
		if got, _ := typist.obstacleOf(terminal.HoldDraft, screen, terminal.Status{State: terminal.Busy}); got != want {
			t.Errorf("with %q in the box, the obstacle is %q", box, got)
		}
	}
}

func TestNoDraftIsToldWhileOurLastTextIsUnaccountedFor(t *testing.T) {
	entered := agent.Input{Key: "m1", Wording: "[lark:aaaaaa] hello ", Progress: agent.Submitted}
	typist := typist{saved: &checkpoint{}, reader: &reader{given: []agent.Input{entered}}}
	screen := terminal.ParseScreen("──────\n❯\u00a0#13]\n──────")
	if got, _ := typist.obstacleOf(terminal.HoldDraft, screen, terminal.Status{State: terminal.Idle}); got != "" {
		t.Errorf("the obstacle is %q", got)
	}
}

func TestAProbeIsRememberedBeforeItIsTyped(t *testing.T) {
	before := newTypist(&checkpoint{}, nil, nil)
	before.stepToPrepare(&round{}, terminal.DoProbe, agent.Input{})
	saved, err := decodeCheckpoint(before.saved.encode())
	if after := newTypist(&saved, nil, nil); err != nil || !after.probe.MayBeOnItsWay() {
		t.Errorf("after a restart the probe's phase is %d (%v)", after.probe, err)
	}
}

func TestAClaudeThatDrawsLateGetsTimeToDrawAPersonsKey(t *testing.T) {
	pasted := time.Now()
	for took, want := range map[time.Duration]time.Duration{
		30 * time.Millisecond:  0,
		200 * time.Millisecond: 200 * time.Millisecond,
		7 * time.Second:        redrawTime,
	} {
		shown := pasted.Add(took)
		if got := submitAt(pasted, shown).Sub(shown); got != want {
			t.Errorf("a paste that took %v waits %v", took, got)
		}
	}
}

func TestATurnIsNotEndedWhileClaudeIsStalled(t *testing.T) {
	now := time.Now()
	longAgo := now.Add(-time.Minute)
	for lastStall, wantEnded := range map[time.Time]bool{longAgo: true, now: false} {
		rd := reader{saved: &checkpoint{}, grewAt: longAgo}
		rd.queue.Step(transcript.Record{Kind: transcript.KindPrompt, ID: "u1", Origin: transcript.OriginHuman, Time: longAgo})
		rd.endSilentTurn(&round{now: now, status: terminal.Status{State: terminal.Idle, Changed: longAgo}, statusSeenAt: longAgo}, time.Time{}, lastStall)
		if rd.hasEvent(agent.TurnEnded) != wantEnded {
			t.Errorf("stalled %v ago: ended %t", now.Sub(lastStall), !wantEnded)
		}
	}
}

// Claude says "idle", and then its terminal blocks before it has written the answer.
func TestATurnIsNotEndedWhileClaudeCannotDraw(t *testing.T) {
	idleAt := time.Now()
	unblockedAt := idleAt.Add(5*quietWithoutAnswer - time.Millisecond)
	rd := &reader{saved: &checkpoint{}, grewAt: idleAt}
	rd.queue.Step(transcript.Record{Kind: transcript.KindPrompt, ID: "u1", Origin: transcript.OriginHuman, Time: idleAt})
	typist := typist{reader: rd}

	now := idleAt
	for range 1000 {
		r := &round{now: now, status: terminal.Status{State: terminal.Idle}, statusSeenAt: idleAt}
		r.look = func() (terminal.Screen, error) {
			if now.Equal(idleAt) {
				t.Error("an answer that comes at once would wait for tmux")
			}
			return terminal.Screen{IsOutputBlocked: now.Before(unblockedAt)}, nil
		}
		typist.noteIfBlocked(r, false)
		rd.endSilentTurn(r, time.Time{}, typist.lastStall)
		if rd.hasEvent(agent.TurnEnded) {
			break
		}
		now = r.report.Wake
	}
	timeToWrite := now.Sub(unblockedAt)
	if timeToWrite < quietWithoutAnswer-shortestSlowPoll || timeToWrite > quietWithoutAnswer {
		t.Errorf("the turn is ended %v after Claude can draw again", timeToWrite)
	}
}

func TestOnlyWhatAPersonSubmitsWhileOurPasteIsInTheBoxMayBeThatPaste(t *testing.T) {
	pasted := agent.Input{Key: "m1", GivenAt: time.Now()}
	after := pasted.GivenAt.Add
	prompt := func(source string, at time.Time) string {
		const line = `{"type":"user","uuid":"u1","origin":{"kind":"human"},"promptSource":%q,"timestamp":%q,"message":{"content":"mine"}}`
		return fmt.Sprintf(line, source, at.Format(time.RFC3339Nano))
	}
	enqueued := func(at time.Time) string {
		return fmt.Sprintf(`{"type":"queue-operation","operation":"enqueue","timestamp":%q,"content":"mine"}`, at.Format(time.RFC3339Nano))
	}
	for name, c := range map[string]struct {
		lines     []string
		clearedAt time.Time
		want      bool
	}{
		"typed after the paste":       {lines: []string{prompt("typed", after(time.Second))}, want: true},
		"queued after the paste":      {lines: []string{enqueued(after(time.Second))}, want: true},
		"queued before and run after": {lines: []string{enqueued(after(-time.Second)), prompt("queued", after(time.Second))}},
		"typed before we cleared it":  {lines: []string{prompt("typed", after(time.Second))}, clearedAt: after(2 * time.Second)},
		"typed after we cleared it":   {lines: []string{prompt("typed", after(time.Minute))}, clearedAt: after(time.Second), want: true},
	} {
		saved := &checkpoint{}
		rd := reader{saved: saved}
		for _, line := range c.lines {
			record, err := transcript.Decode([]byte(line))
			if err != nil {
				t.Fatal(err)
			}
			rd.noteDeskInput(record, nil)
		}
		typist := typist{saved: saved, lastClear: c.clearedAt}
		if got := typist.mayHaveBeenTakenAtDesk(pasted); got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}

// A Claude whose terminal blocks writes its status late, with the time at which it meant to. Its answer follows.
func TestATurnIsNotEndedByAnOldStatusThatHasJustBeenWritten(t *testing.T) {
	now := time.Now()
	longAgo := now.Add(-time.Minute)
	idle := terminal.Status{State: terminal.Idle, Changed: longAgo.Add(time.Second)}
	d := driver{reader: &reader{saved: &checkpoint{}, grewAt: longAgo}}
	d.reader.queue.Step(transcript.Record{Kind: transcript.KindPrompt, ID: "u1", Origin: transcript.OriginHuman, Time: longAgo})
	d.noteStatus(longAgo, terminal.Status{State: terminal.Busy, Changed: longAgo})
	isEndedAt := func(at time.Time) bool {
		d.noteStatus(at, idle)
		d.reader.endSilentTurn(&round{now: at, status: idle, statusSeenAt: d.statusSeenAt}, time.Time{}, time.Time{})
		return d.reader.hasEvent(agent.TurnEnded)
	}

	if isEndedAt(now) {
		t.Error("the turn is ended before its answer can have been written")
	}
	if !isEndedAt(now.Add(quietWithoutAnswer)) {
		t.Error("the turn is not ended after the quiet")
	}
}

func TestAnotherSessionsTaskIsNoTurnThoughItsAnswerIsWrittenFirst(t *testing.T) {
	const records = `{"type":"assistant","uuid":"a","parentUuid":"p","timestamp":"2026-01-01T00:00:02Z","message":{"content":"private"}}
{"type":"system","subtype":"turn_duration","uuid":"e","parentUuid":"a","timestamp":"2026-01-01T00:00:03Z"}
{"type":"system","subtype":"scheduled_task_fire","uuid":"f","timestamp":"2026-01-01T00:00:00Z"}
{"type":"user","isMeta":true,"uuid":"p","parentUuid":"f","timestamp":"2026-01-01T00:00:01Z","message":{"content":"private job"}}
`
	path := filepath.Join(t.TempDir(), "s.jsonl")
	if err := os.WriteFile(path, []byte(records), 0o600); err != nil {
		t.Fatal(err)
	}
	rd := reader{saved: &checkpoint{Cursor: cursor{Session: "s"}}}
	if _, err := rd.readRecords(path); err != nil {
		t.Fatal(err)
	}
	rd.endTurn()
	if events := rd.takeEvents(); len(events) > 0 {
		t.Errorf("the thread would get %+v", events[0].Turn)
	}
}
