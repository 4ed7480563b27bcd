// Package passes remembers which versions of an agent have passed the self-test. Each
// pass is an empty file in the state directory, so it needs neither the daemon nor a lock.
package passes

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// Record is the passes of one agent in one state directory.
type Record struct{ dir, filePrefix string }

// In returns the record of a state directory, which need not exist yet.
func In(stateDir string, name chat.AgentName) Record {
	return Record{dir: filepath.Join(stateDir, "selftest"), filePrefix: string(name) + "-"}
}

func (r Record) file(v agent.Version) string { return filepath.Join(r.dir, r.filePrefix+v.String()) }

// Has reports whether a version has passed.
func (r Record) Has(v agent.Version) bool {
	_, err := os.Stat(r.file(v))
	return err == nil
}

// Add notes that a version has passed just now.
func (r Record) Add(v agent.Version) error {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(r.file(v), nil, 0o600)
}

// Remove forgets a version's pass, if it has one.
func (r Record) Remove(v agent.Version) error {
	err := os.Remove(r.file(v))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Last returns the version that passed most recently.
func (r Record) Last() (last agent.Version, found bool) {
	var lastTime time.Time
	entries, _ := os.ReadDir(r.dir) // it is missing until the first pass
	for _, entry := range entries {
		version, parseErr := agent.ParseVersion(strings.TrimPrefix(entry.Name(), r.filePrefix))
		info, statErr := entry.Info()
		isPass := parseErr == nil && statErr == nil
		if isPass && info.ModTime().After(lastTime) {
			last = version
			lastTime = info.ModTime()
		}
	}
	return last, !lastTime.IsZero()
}
