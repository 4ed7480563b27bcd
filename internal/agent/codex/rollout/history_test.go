package rollout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/codex/recordings"
	"github.com/botmux/botmux/internal/transcript"
)

// installRewinds puts each file of a thread that was rewound four times under another day.
func installRewinds(t *testing.T) (home string, paths []string) {
	home = filepath.Join(t.TempDir(), "[codex]")
	for _, n := range []string{"1", "2", "3", "4", "5"} {
		paths = append(paths, recordings.Install(t, home, "0"+n, "rewinds."+n))
	}
	return home, paths
}

func recordsOf(t *testing.T, path string, from int64) []transcript.Record {
	t.Helper()
	history, err := Format{}.Open(path)
	check(t, err)
	var records []transcript.Record
	end, err := history.Skim(from, func(r transcript.Record) bool {
		records = append(records, r)
		return true
	})
	check(t, err)
	size, err := history.Size(0)
	check(t, err)
	expect(t, "the end", end, size)
	return records
}

func questionsIn(t *testing.T, path string) string {
	t.Helper()
	var questions []string
	for _, r := range recordsOf(t, path, 0) {
		if r.Kind == transcript.KindPrompt {
			questions = append(questions, strings.TrimPrefix(r.Text, "Question "))
		}
	}
	return strings.Join(questions, " ")
}

func TestAHistoryReachesBackThroughRewindsAndForks(t *testing.T) {
	home, paths := installRewinds(t)
	for i, want := range []string{"W1 W2 W3", "W1 W2 W4 W5", "W1 W2 W4 W6", "W1 W7", "W8"} {
		expect(t, paths[i], questionsIn(t, paths[i]), want)
	}

	parent := recordings.Install(t, home, "01", "fork.1")
	fork := recordings.Install(t, home, "02", "fork.2")
	expect(t, "a fork", questionsIn(t, fork), "F1 F2")
	archived := filepath.Join(home, "archived_sessions", filepath.Base(parent))
	check(t, os.Mkdir(filepath.Dir(archived), 0o700))
	check(t, os.Rename(parent, archived))
	expect(t, "a fork of an archived thread", questionsIn(t, fork), "F1 F2")
	check(t, os.Remove(archived))
	expect(t, "a fork of a deleted thread", questionsIn(t, fork), "F2")
}

func TestAHistoryCanBeReadFromEachOfItsOffsets(t *testing.T) {
	_, paths := installRewinds(t)
	all := recordsOf(t, paths[2], 0)
	for i, r := range all {
		expect(t, "the rest", recordsOf(t, paths[2], r.Offset), all[i:])
	}
}

func TestAFileThatIsItsOwnBaseIsReadOnce(t *testing.T) {
	_, paths := installRewinds(t)
	check(t, os.Rename(paths[1], paths[0]))
	expect(t, "questions", questionsIn(t, paths[0]), "W4 W5")
}

func TestAHistoryBeginsWithItsFirstWholeLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.jsonl")
	check(t, os.WriteFile(path, recordings.Read(t, "rewinds.2")[:100], 0o600))
	for _, path := range []string{path, path + ".missing", ""} {
		if _, err := (Format{}).Open(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: %v", path, err)
		}
	}
}

func TestFindGivesAThreadsLatestFile(t *testing.T) {
	home, paths := installRewinds(t)
	header, err := headerOf(paths[0])
	check(t, err)
	other := recordings.Install(t, home, "09", "clear.1")
	for _, want := range slices.Backward(paths) {
		expect(t, "the latest", Find(header.Thread, other), want)
		check(t, os.Remove(want))
	}
	expect(t, "a deleted thread", Find(header.Thread, other), "")
	expect(t, "a pattern", Find("*", other), "")
}
