package convstream

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/codex/recordings"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/turnqueue"
)

// codexRig projects recordings of Codex as if it were writing them.
type codexRig struct {
	*testing.T
	home  string
	store *Memory
	p     *projector
	// restartsOften has a new projector make each step, and readsByLine has each line of a file be a step.
	restartsOften, readsByLine bool
}

// inEachWay runs a test with and without restarts, and with files that come whole and line by line.
func inEachWay(t *testing.T, test func(r *codexRig)) {
	for name, r := range map[string]codexRig{
		"whole":              {},
		"by line":            {readsByLine: true},
		"whole, restarted":   {restartsOften: true},
		"by line, restarted": {readsByLine: true, restartsOften: true},
	} {
		t.Run(name, func(t *testing.T) {
			r.T = t
			r.home = t.TempDir()
			r.store = NewMemory(quiet)
			test(&r)
		})
	}
}

func messageWithTag(prompt string) chat.MessageID {
	tag, _ := turnqueue.CutTag(prompt)
	return chat.MessageID(tag)
}

func (r *codexRig) project(src Source) {
	r.Helper()
	if r.p == nil || r.restartsOften {
		r.p = &projector{store: r.store, log: quiet, conv: conv, messageOf: messageWithTag}
	}
	check(r, r.p.project(bg, src))
}

// install puts a recording in its place, without projecting it.
func (r *codexRig) install(name string) Source {
	r.Helper()
	path := recordings.Install(r, r.home, "31", name)
	const beforeThread, threadLength = len("rollout-2026-12-31T13-18-05-"), 36
	thread := filepath.Base(path)[beforeThread:][:threadLength]
	return Source{Format: rollout.Format{}, Session: transcript.SessionID(thread), Path: path, Branch: path}
}

// write has the recordings appear one after the other, and returns the source of the last.
func (r *codexRig) write(names ...string) (src Source) {
	r.Helper()
	for _, name := range names {
		src = r.install(name)
		if r.readsByLine {
			r.writeByLine(src, recordings.Read(r, name))
		}
		r.project(src)
	}
	return src
}

func (r *codexRig) writeByLine(src Source, whole []byte) {
	r.Helper()
	end := 0
	for line := range bytes.Lines(whole) {
		for _, size := range []int{end + len(line)/2, end + len(line)} {
			check(r, os.WriteFile(src.Path, whole[:size], 0o600))
			r.project(src)
		}
		end += len(line)
	}
}

// wantLog compares the log's prompts, and its truncations with the text of the last entry that they keep.
func (r *codexRig) wantLog(want string) {
	r.Helper()
	page, err := r.store.Read(bg, path1, Start, MaxReadLimit)
	check(r, err)
	shorten := strings.NewReplacer("Question ", "", "Answer to: ", "re").Replace
	textOf := map[transcript.ID]string{}
	var words []string
	for _, batch := range page.Batches {
		for _, record := range batch.Records {
			if record.Entry == nil {
				words = append(words, string(record.Reason)+"("+textOf[record.RewoundTo]+")")
				continue
			}
			textOf[record.Entry.ID] = shorten(record.Entry.Text)
			if record.Entry.Role == transcript.RoleUser {
				words = append(words, textOf[record.Entry.ID])
			}
		}
	}
	equal(r, strings.Join(words, " "), want)
}

func TestEachRewindOfCodexIsOneTruncation(t *testing.T) {
	inEachWay(t, func(r *codexRig) {
		r.write("rewinds.1", "rewinds.2", "rewinds.3", "rewinds.4", "rewinds.5")
		r.wantLog("W1 W2 W3 rewind(reW2) W4 W5 rewind(reW4) W6 rewind(reW1) W7 rewind() W8")
		equal(r, texts(load(r, r.store)), "Question W8 Answer to: Question W8")
	})
}

func TestCodexsRewindOrClearShowsBeforeTheNextPrompt(t *testing.T) {
	for next, want := range map[string]string{"rewinds.2": "rewind(reW2)", "rewinds.5": "rewind()", "clear.2": "clear()"} {
		inEachWay(t, func(r *codexRig) {
			r.write("rewinds.1")
			src := r.install(next)
			header, _, _ := bytes.Cut(recordings.Read(r, next), []byte("\n"))
			check(r, os.WriteFile(src.Path, append(header, '\n'), 0o600))
			r.project(src)
			r.project(src)
			r.wantLog("W1 W2 W3 " + want)
		})
	}
}

func TestCodexsMovesBetweenThreads(t *testing.T) {
	inEachWay(t, func(r *codexRig) {
		r.write("clear.1", "clear.2", "clear.3")
		r.project(r.install("clear.1"))
		r.wantLog("C1 clear() C2 clear() C3 resume() C1")
	})
	inEachWay(t, func(r *codexRig) {
		fork := r.write("fork.1", "fork.2")
		equal(r, load(r, r.store).Session, fork.Session)
		r.project(r.install("fork.1"))
		r.wantLog("F1 F2 resume(reF1)")
	})
}

func TestAStreamThatMissedRewindsOrWasLostHasThePathAsItStands(t *testing.T) {
	inEachWay(t, func(r *codexRig) {
		r.write("rewinds.1")
		r.install("rewinds.2")
		src := r.write("rewinds.3")
		r.wantLog("W1 W2 W3 rewind(reW2) W4 W6")

		before := load(r, r.store)
		check(r, r.store.Delete(bg, path1))
		check(r, r.p.rebuild(bg, src))
		r.wantLog("W1 W2 W4 W6")
		equal(r, load(r, r.store).Entries[7].ID, before.Entries[7].ID)
	})
}

func TestARolloutThatLacksItsEndCutsNothing(t *testing.T) {
	inEachWay(t, func(r *codexRig) {
		src := r.write("rewinds.1", "rewinds.2")
		whole := recordings.Read(r, "rewinds.2")
		src.End = int64(bytes.IndexByte(whole, '\n') + 1)
		r.project(src)

		src.End = 0
		r.p = nil
		check(r, os.WriteFile(src.Path, whole[:len(whole)/2], 0o600))
		r.project(src)
		r.wantLog("W1 W2 W3 rewind(reW2) W4 W5")
	})
}

func TestCodexsStepsAreCallsAndResultsOfTheirChatMessage(t *testing.T) {
	inEachWay(t, func(r *codexRig) {
		r.write("declined")
		page, err := r.store.Read(bg, path1, Start, MaxReadLimit)
		check(r, err)
		var got []string
		for _, batch := range page.Batches {
			for _, record := range batch.Records {
				got = append(got, string(batch.Submission.Message)+string(record.Entry.Role))
			}
		}
		const turn = "Nuser Nassistant Ntool Nassistant"
		want := strings.ReplaceAll(turn, "N", "[lark:tag001]") + " " + strings.ReplaceAll(turn, "N", "[lark:tag002]")
		equal(r, strings.Join(got, " "), want)

		entries := load(r, r.store).Entries
		call := entries[1].Tools[0]
		equal(r, call, transcript.Tool{ID: call.ID, Name: "exec_command", Input: `{"command":"touch made"}`})
		equal(r, entries[2].Tools[0], transcript.Tool{ID: call.ID, Output: transcript.Declined, Error: true})
	})
}
