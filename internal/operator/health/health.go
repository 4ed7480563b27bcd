// Package health finds out whether the daemon can still keep what it is given.
package health

import (
	"fmt"
	"os"

	"github.com/botmux/botmux/internal/store"
)

// Storage watches the daemon's databases. It is safe for concurrent use.
type Storage struct {
	store *store.Store
	files []openFile
}

// openFile is a database as it was when the daemon opened it.
type openFile struct {
	path string
	info os.FileInfo
}

// WatchStorage remembers which files the paths name now. Call it once they are open.
func WatchStorage(st *store.Store, paths ...string) (*Storage, error) {
	storage := &Storage{store: st}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		storage.files = append(storage.files, openFile{path: path, info: info})
	}
	return storage, nil
}

// Failures returns why what the daemon stores now would be lost, each with its fix.
// SQLite goes on writing to a file that was deleted, so no commit would show that.
func (s *Storage) Failures() []error {
	var failures []error
	for _, file := range s.files {
		now, err := os.Stat(file.path)
		if err != nil || !os.SameFile(file.info, now) {
			failures = append(failures, fmt.Errorf("%s was deleted or replaced while botmux ran, so nothing is being kept: restart botmux", file.path))
		}
	}
	if err := s.store.CheckWritable(); err != nil {
		failures = append(failures, err)
	}
	return failures
}
