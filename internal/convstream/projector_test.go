package convstream

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// session writes a transcript in which each record's text is its id.
type session struct {
	t failer
	Source
}

func newSession(t failer, dir string, id transcript.SessionID) *session {
	project := filepath.Join(dir, "projects", "p")
	check(t, os.MkdirAll(project, 0o700))
	return &session{t, Source{Format: follow.Format{}, Session: id, Path: filepath.Join(project, string(id)+".jsonl")}}
}

// line makes a record of the kind that the id's first letter names. m is a
// prompt from the chat, p one from the terminal, and q a message that joins a turn.
func line(id, parent string, at time.Time) string {
	body := map[byte]string{
		'm': `"type":"user","message":{"content":%q}`,
		'p': `"type":"user","message":{"content":%q}`,
		'q': `"type":"attachment","attachment":{"type":"queued_command","prompt":%q}`,
		'a': `"type":"assistant","message":{"content":%q}`,
		't': `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q}]}`,
		'x': `"type":"attachment","note":%q`,
		'/': `"type":"user","message":{"content":"<command-name>/clear</command-name>"},"note":%q`,
	}[id[0]]
	return fmt.Sprintf(`{"uuid":%q,"parentUuid":%q,"timestamp":%q,`+body+"}\n", id, parent, at.Format(time.RFC3339Nano), id)
}

func (s *session) raw(text string) {
	f, err := os.OpenFile(s.Path, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(s.t, err)
	_, err = f.WriteString(text)
	check(s.t, errors.Join(err, f.Close()))
}

// chain appends records, each the child of the one before.
func (s *session) chain(parent, ids string) {
	var text strings.Builder
	for id := range strings.FieldsSeq(ids) {
		text.WriteString(line(id, parent, time.Now()))
		parent = id
	}
	s.raw(text.String())
}

func ownerOf(prompt string) chat.MessageID {
	if prompt[0] == 'm' || prompt[0] == 'q' {
		return chat.MessageID("om_" + prompt)
	}
	return ""
}

func newProjector(s Store) *projector {
	return &projector{store: s, log: quiet, conv: conv, messageOf: ownerOf}
}

func load(t failer, s Store) Fold {
	t.Helper()
	f, err := Load(bg, s, quiet, path1)
	check(t, err)
	return f
}

func texts(f Fold) string {
	var all []string
	for _, e := range f.Entries {
		all = append(all, e.Text)
	}
	return strings.Join(all, " ")
}

// logOf shows the batches between bars, each with its chat message.
func logOf(t failer, s Store) string {
	t.Helper()
	page, err := s.Read(bg, path1, Start, MaxReadLimit)
	check(t, err)
	var words []string
	for _, b := range page.Batches {
		for _, r := range b.Records {
			if r.Kind == KindEntry {
				words = append(words, string(r.Entry.ID))
			} else {
				words = append(words, fmt.Sprintf("%s(%s>%s)", r.Reason, r.RewoundTo, r.NewLeaf))
			}
		}
		words = append(words, string(b.Submission.Message)+"|")
	}
	return strings.Join(words, " ")
}

var errDisk = errors.New("disk trouble")

// flaky asks fail before and after each write. A failure after it is an unknown outcome.
type flaky struct {
	Store
	fail func(step string) error
}

func (f flaky) Acquire(ctx context.Context, path Path, producer ProducerID) (Claim, error) {
	if err := f.fail("before acquire"); err != nil {
		return Claim{}, err
	}
	claim, err := f.Store.Acquire(ctx, path, producer)
	return claim, errors.Join(err, f.fail("after acquire"))
}

func (f flaky) Append(ctx context.Context, path Path, claim Claim, sub Submission, records []Record) (Offset, error) {
	if err := f.fail("before append"); err != nil {
		return Offset{}, err
	}
	at, err := f.Store.Append(ctx, path, claim, sub, records)
	return at, errors.Join(err, f.fail("after append"))
}

// rig is a projector that has written the turns m1 and m2 of session s1.
type rig struct {
	*testing.T
	dir   string
	store *Memory
	file  *session
	p     *projector
	// on runs once, at the step of a write that it names.
	on map[string]func() error
}

const opening = "m1 a1 om_m1| m2 a2 om_m2|"

func newRig(t *testing.T) *rig {
	r := &rig{T: t, dir: t.TempDir(), store: NewMemory(quiet), on: map[string]func() error{}}
	r.file = newSession(t, r.dir, "s1")
	r.file.chain("", "m1 x1 a1 m2 a2")
	r.restart()
	r.wantAdded(r.file, "")
	return r
}

func (r *rig) restart() {
	r.p = newProjector(flaky{r.store, func(step string) error {
		if f := r.on[step]; f != nil {
			delete(r.on, step)
			return f()
		}
		return nil
	}})
}

func (r *rig) wantAdded(s *session, want string) {
	r.Helper()
	check(r, r.p.project(bg, s.Source))
	equal(r, logOf(r, r.store), strings.TrimSpace(opening+" "+want))
}

func (r *rig) claim() Claim { return (&subject{T: r.T, store: r.store}).meta().Claim }

func TestOnlyARewindOpensAnEpoch(t *testing.T) {
	r := newRig(t)
	r.wantAdded(r.file, "")
	r.file.chain("a2", "p3 a3")
	r.wantAdded(r.file, "p3 a3 |")
	equal(t, r.claim().Epoch, 1)
	r.file.chain("a1", "m4 a4")
	r.wantAdded(r.file, "p3 a3 | rewind(a1>a4) m4 a4 om_m4|")
	equal(t, [2]int64{r.claim().Epoch, r.claim().Sequence}, [2]int64{2, 1})
}

func TestATurnKeepsItsSubmissionThroughARestart(t *testing.T) {
	r := newRig(t)
	r.file.chain("a2", "t2 q3")
	r.wantAdded(r.file, "t2 om_m2| q3 om_q3|")
	r.restart()
	r.file.chain("q3", "a3")
	r.wantAdded(r.file, "t2 om_m2| q3 om_q3| a3 om_q3|")
}

func TestARewindIsWrittenOnceWhateverFails(t *testing.T) {
	for _, step := range []string{"before acquire", "after acquire", "before append", "after append"} {
		for _, crash := range []bool{false, true} {
			r := newRig(t)
			r.file.chain("a1", "m3")
			r.on[step] = func() error { return errDisk }
			wantError(t, r.p.project(bg, r.file.Source), errDisk)
			if crash {
				r.restart()
			}
			r.wantAdded(r.file, "rewind(a1>m3) m3 om_m3|")
		}
	}
}

func TestStartUpFoldsWhatTheOldWriterSlippedIn(t *testing.T) {
	r := newRig(t)
	old := r.p
	r.file.chain("a2", "m3")
	r.restart()
	r.on["before acquire"] = func() error { return old.project(bg, r.file.Source) }
	r.wantAdded(r.file, "m3 om_m3|")
}

func TestAStaleWriterCannotComeBack(t *testing.T) {
	for _, parent := range []string{"a2", "a1"} {
		r := newRig(t)
		check(t, newProjector(r.store).project(bg, r.file.Source))
		before := r.claim()
		r.file.chain(parent, "m3")
		wantError(t, r.p.project(bg, r.file.Source), ErrFenced)
		equal(t, r.claim(), before)
	}
	r := newRig(t)
	r.file.chain("a1", "m3")
	r.on["before acquire"] = func() error { return newProjector(r.store).project(bg, r.file.Source) }
	wantError(t, r.p.project(bg, r.file.Source), ErrFenced)
	equal(t, logOf(t, r.store), opening+" rewind(a1>m3) m3 om_m3|")
}

func TestAConflictStartsTheProjectorAgain(t *testing.T) {
	r := newRig(t)
	stray := entries("z")
	stray[0].Session = "s1"
	_, err := r.store.Append(bg, path1, r.claim(), Submission{}, stray)
	check(t, err)
	r.file.chain("a2", "m3")
	wantError(t, r.p.project(bg, r.file.Source), ErrSequenceConflict)
	r.wantAdded(r.file, "z | rewind(a2>m3) m3 om_m3|")

	check(t, r.store.Delete(bg, path1))
	r.file.chain("m3", "a3")
	wantError(t, r.p.project(bg, r.file.Source), ErrNotFound)
	check(t, r.store.Create(bg, path1, conv))
	wantError(t, r.p.project(bg, r.file.Source), ErrIncarnationMismatch)
	r.wantAdded(r.file, "m3 a3 om_m3|")
}

func TestMissingEvidenceIsNoRewind(t *testing.T) {
	r := newRig(t)
	whole := string(readFile(t, r.file.Path))
	next := line("m3", "a2", time.Now())
	r.file.raw(next[:20])
	r.wantAdded(r.file, "")

	check(t, os.Remove(r.file.Path))
	r.wantAdded(r.file, "")
	r.file.raw(whole[:len(whole)/2+40])
	wantError(t, r.p.project(bg, r.file.Source), transcript.ErrRewritten)
	r.wantAdded(r.file, "")
	r.file.raw(whole[len(whole)/2+40:] + "not JSON\n" + next)
	r.wantAdded(r.file, "m3 om_m3|")
}

func TestASessionThatStartsOverIsFollowed(t *testing.T) {
	r := newRig(t)
	check(t, os.Remove(r.file.Path))
	r.file.chain("", "m3")
	r.restart()
	r.wantAdded(r.file, "rewind(>m3) m3 om_m3|")
}

func TestRotationKeepsTheEndOfTheOldFile(t *testing.T) {
	for _, crash := range []bool{false, true} {
		r := newRig(t)
		r.file.chain("a2", "a3")
		if crash {
			r.file.chain("a3", "p9 a9") // someone else has resumed it since
			r.restart()
		}
		second := newSession(t, r.dir, "s2")
		r.wantAdded(second, "a3 om_m2|")
		second.chain("", "x2 /c")
		r.wantAdded(second, "a3 om_m2| clear(>/c) /c |")
		r.restart()
		r.wantAdded(second, "a3 om_m2| clear(>/c) /c |")
		equal(t, load(t, r.store).Session, "s2")
	}
}

func TestComingBackToASessionWhoseEndFailedToBeWritten(t *testing.T) {
	r := newRig(t)
	r.file.chain("a2", "a3 p4")
	r.restart()
	r.on["before append"] = func() error { return errDisk }
	wantError(t, r.p.project(bg, newSession(t, r.dir, "s2").Source), errDisk)
	r.wantAdded(r.file, "a3 om_m2| p4 |")
}

func TestReasonsForARotation(t *testing.T) {
	dir := t.TempDir()
	older, first, second, given := newSession(t, dir, "s0"), newSession(t, dir, "s1"), newSession(t, dir, "s2"), newSession(t, dir, "s3")
	older.chain("", "/0")
	first.chain("", "p1")
	second.chain("", "/2")
	given.chain("", "/3")
	given.Reason = "branch"
	store := NewMemory(quiet)
	p := newProjector(store)
	for _, s := range []*session{first, second, first, second, older, given} {
		check(t, p.project(bg, s.Source))
	}
	equal(t, logOf(t, store), "p1 | clear(>/2) /2 | resume(>p1) p1 | resume(>/2) /2 | resume(>/0) /0 | branch(>/3) /3 |")
}

func TestForksAndMoves(t *testing.T) {
	r := newRig(t)
	fork := newSession(t, r.dir, "s2")
	whole := string(readFile(t, r.file.Path))
	fork.raw(whole[:len(whole)-5])
	r.wantAdded(fork, "")
	fork.raw(whole[len(whole)-5:])
	fork.chain("a2", "p3")
	r.wantAdded(fork, "p3 |")

	moved := fork.Path + ".moved"
	check(t, os.Rename(fork.Path, moved))
	fork.Path = moved
	fork.chain("p3", "a3")
	r.wantAdded(fork, "p3 | a3 |")
	r.wantAdded(r.file, "p3 | a3 | resume(a2>a2) om_m2|")
}

func TestAnotherWritersTurnsDoNotShow(t *testing.T) {
	r := newRig(t)
	r.file.chain("a2", "p3")
	r.wantAdded(r.file, "p3 |")
	r.file.Foreign = true
	r.file.chain("a2", "p8 a8")
	r.file.chain("p3", "a3")
	r.wantAdded(r.file, "p3 | a3 |")
	r.restart()
	r.file.chain("a3", "m4")
	r.file.chain("a8", "p9 a9")
	r.file.chain("m4", "a4")
	r.wantAdded(r.file, "p3 | a3 | m4 a4 om_m4|")
	r.file.Foreign = false
	r.wantAdded(r.file, "p3 | a3 | m4 a4 om_m4|")
	r.restart()
	r.wantAdded(r.file, "p3 | a3 | m4 a4 om_m4|")
}

func TestRecordingsLineByLine(t *testing.T) {
	for files, want := range map[string]string{
		"rewind": "rewind", "clear.1 clear.2": "clear", "clear.2 resume_in_pane": "resume",
		"parallel_tools": "", "permission_hook_allow": "", "auto_compact": "",
	} {
		store, dir := NewMemory(quiet), t.TempDir()
		p := newProjector(store)
		var active transcript.Entries
		for name := range strings.FieldsSeq(files) {
			s := newSession(t, dir, transcript.SessionID(name))
			active = transcript.Entries{}
			for text := range strings.Lines(string(readFile(t, "../../testdata/transcripts/"+name+".jsonl"))) {
				s.raw(text)
				check(t, p.project(bg, s.Source))
				record, err := transcript.Decode([]byte(text))
				check(t, err)
				active.Add(record)
			}
		}
		var reasons string
		check(t, replay(bg, store, path1, Start, p.writer.claim.Tail, func(r Record) error {
			if r.Kind == KindTruncated {
				reasons += string(r.Reason)
			}
			return nil
		}))
		equal(t, reasons, want)
		var got []transcript.Entry
		for _, e := range load(t, store).Entries {
			got = append(got, *e)
		}
		equal(t, got, active.Active())
	}
}
