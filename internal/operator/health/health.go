// Package health finds out whether the daemon can still keep what it is given.
package health

import (
	"fmt"
	"os"

	"github.com/botmux/botmux/internal/store"
)

// Storage watches the daemon's database. It is safe for concurrent use.
type Storage struct {
	store *store.Store
	path  string
	// opened is the file that path named when the daemon opened it.
	opened os.FileInfo
}

// WatchStorage remembers which file the path names now. Call it once that is open.
func WatchStorage(st *store.Store, path string) (*Storage, error) {
	opened, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return &Storage{store: st, path: path, opened: opened}, nil
}

// Failures returns why what the daemon stores now would be lost, each with its fix.
// SQLite goes on writing to a file that was deleted, so no commit would show that.
func (s *Storage) Failures() []error {
	var failures []error
	now, err := os.Stat(s.path)
	if err != nil || !os.SameFile(s.opened, now) {
		failures = append(failures, fmt.Errorf("%s was deleted or replaced while botmux ran, so nothing is being kept: restart botmux", s.path))
	}
	if err := s.store.CheckWritable(); err != nil {
		failures = append(failures, err)
	}
	return failures
}
