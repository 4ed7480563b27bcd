package rollout

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/botmux/botmux/internal/transcript"
)

// A thread's first file is named rollout-TIME-THREAD.jsonl, and each that a rewind starts rollout-TIME-THREAD_ID.jsonl.
// They are in sessions/YEAR/MONTH/DAY of Codex's home, or in archived_sessions.

// FileID is the last id in a file's name. Later files have greater ones.
type FileID string

func idOfFile(path string) FileID {
	const idLength = len("01a2b180-2de5-7d12-b52d-a2db447e14d0")
	name := strings.TrimSuffix(filepath.Base(path), ".jsonl")
	return FileID(name[max(0, len(name)-idLength):])
}

// Find returns the latest file of a thread, or "". near is any rollout of the same Codex home.
func Find(thread ThreadID, near string) string {
	var latest string
	for _, path := range filesNamedWith(string(thread), near) {
		if idOfFile(path) > idOfFile(latest) {
			latest = path
		}
	}
	return latest
}

// Moved returns where a rollout is now, as after its thread was archived, or "".
func Moved(path string) string { return findFile(idOfFile(path), path) }

// findFile returns "" if there is no such file.
func findFile(id FileID, near string) string {
	for _, path := range filesNamedWith(string(id), near) {
		if idOfFile(path) == id {
			return path
		}
	}
	return ""
}

// filesNamedWith lists the rollouts with an id in their name: those beside one, and those elsewhere in its Codex home.
func filesNamedWith(id, near string) []string {
	isUUID := transcript.SessionID(id).Valid()
	if !isUUID || near == "" {
		return nil
	}
	name := "rollout-*" + id + "*.jsonl"
	dir, _ := filepath.Abs(filepath.Dir(near)) // with no working directory, nothing is found
	found := matching(dir, name)
	if home := homeOf(dir); home != "" {
		found = append(found, matching(home, "sessions/*/*/*/"+name)...)
		found = append(found, matching(home, "archived_sessions/"+name)...)
	}
	return found
}

// homeOf returns the Codex home in which a directory holds rollouts, or "".
func homeOf(dir string) string {
	sessions := filepath.Join(dir, "../../..")
	switch {
	case filepath.Base(dir) == "archived_sessions":
		return filepath.Dir(dir)
	case filepath.Base(sessions) == "sessions":
		return filepath.Dir(sessions)
	}
	return ""
}

// matching is filepath.Glob for a directory whose own name is no pattern.
func matching(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // it fails only on a malformed pattern
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}
