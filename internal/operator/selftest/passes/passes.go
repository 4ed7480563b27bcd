// Package passes remembers which versions of Claude Code have passed the self-test. Each
// pass is an empty file in the state directory, so it needs neither the daemon nor a lock.
package passes

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/claude"
)

const filePrefix = "claude-"

// Record is the passes of one state directory.
type Record struct{ dir string }

// In returns the record of a state directory, which need not exist yet.
func In(stateDir string) Record { return Record{dir: filepath.Join(stateDir, "selftest")} }

func (r Record) file(v claude.Version) string { return filepath.Join(r.dir, filePrefix+v.String()) }

// Has reports whether a version has passed.
func (r Record) Has(v claude.Version) bool {
	_, err := os.Stat(r.file(v))
	return err == nil
}

// Add notes that a version has passed just now.
func (r Record) Add(v claude.Version) error {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(r.file(v), nil, 0o600)
}

// Remove forgets a version's pass, if it has one.
func (r Record) Remove(v claude.Version) error {
	err := os.Remove(r.file(v))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Last returns the version that passed most recently.
func (r Record) Last() (last claude.Version, found bool) {
	var lastTime time.Time
	entries, _ := os.ReadDir(r.dir) // it is missing until the first pass
	for _, entry := range entries {
		version, parseErr := claude.ParseVersion(strings.TrimPrefix(entry.Name(), filePrefix))
		info, statErr := entry.Info()
		isPass := parseErr == nil && statErr == nil
		if isPass && info.ModTime().After(lastTime) {
			last = version
			lastTime = info.ModTime()
		}
	}
	return last, !lastTime.IsZero()
}
