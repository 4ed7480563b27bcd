// Package store keeps the daemon's state in one SQLite file. The front and the
// host each have tables of their own, in the files named after them, and no query
// joins the two. The file migrations/003_front_and_host.sql describes them all.
//
// Once an update has returned without an error, its changes are on disk. A store is
// safe for concurrent use, by one daemon at a time.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

// Reasons to refuse a state directory. None of them goes away by trying again.
var (
	ErrLocked  = errors.New("another botmux is using this state directory")
	ErrNewer   = errors.New("the database was written by a newer botmux")
	ErrDamaged = errors.New("the database is damaged")
)

// FileName is the name of the database in the state directory.
const FileName = "botmux.db"

// The options of a connection.
const (
	forReading = "mode=ro"
	forWriting = "_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_txlock=immediate"
)

// Store is an open state directory.
type Store struct {
	*database
	lock *os.File
}

// Front reads and changes the front's tables.
type Front struct{ *database }

// Host reads and changes the host's tables.
type Host struct{ *database }

// Front returns the front's side of the store.
func (s *Store) Front() Front { return Front{s.database} }

// Host returns the host's side of the store.
func (s *Store) Host() Host { return Host{s.database} }

// database is what the two sides share.
type database struct {
	path     string
	db       *sql.DB
	troubles troubles

	// These fire after a commit, as the methods of their names say. queueSignals has the like for each queueName.
	posted, requestsMoved, schedulesChanged chan struct{}
	queueSignals                            sync.Map
}

func newDatabase(dir string) *database {
	return &database{
		path:             filepath.Join(dir, FileName),
		troubles:         troubles{unreadable: map[string]error{}},
		posted:           make(chan struct{}, 1),
		requestsMoved:    make(chan struct{}, 1),
		schedulesChanged: make(chan struct{}, 1),
	}
}

// Open locks dir, checks its database and brings it up to date.
// A database that it refuses is left as it was.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create state_dir: %w", err)
	}
	lock, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open state_dir: %w", err)
	}
	s := &Store{database: newDatabase(dir), lock: lock}
	if err := s.open(dir); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) open(dir string) error {
	if err := takeLock(s.lock); err != nil {
		return fmt.Errorf("%w (%s): stop it, or give this one its own state_dir", ErrLocked, dir)
	}
	// SQLite would create the file readable by all, and gives its journals the same mode.
	file, err := os.OpenFile(s.path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	if err := checkBeforeUse(dir); err != nil {
		return err
	}
	s.db, err = connect(dir, forWriting)
	if err != nil {
		return err
	}
	return s.update(migrate)
}

// OpenForReading opens the database in dir without its lock, so a daemon may run or start meanwhile.
// The error is os.ErrNotExist if no daemon has made it.
func OpenForReading(dir string) (*Store, error) { return openUnlocked(dir, forReading) }

// OpenBeside is OpenForReading for a command that invites or removes a machine. The daemon looks for such changes by itself.
func OpenBeside(dir string) (*Store, error) { return openUnlocked(dir, forWriting) }

func openUnlocked(dir, options string) (*Store, error) {
	s := &Store{database: newDatabase(dir)}
	if _, err := os.Stat(s.path); err != nil {
		return nil, err
	}
	isCurrent, err := checkFormat(dir)
	if err != nil {
		return nil, err
	}
	if !isCurrent {
		return nil, fmt.Errorf("%s is from an earlier release: start botmux, or restart it, to upgrade that", s.path)
	}
	s.db, err = connect(dir, options)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// takeLock waits a moment for the lock. When a daemon is killed, a child that it was just starting still holds it.
func takeLock(file *os.File) error {
	const patience, pause = time.Second, 10 * time.Millisecond
	deadline := time.Now().Add(patience)
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

func connect(dir, options string) (*sql.DB, error) {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(5000)&" + options}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return db, nil
}

// Close closes the database and releases the directory.
func (s *Store) Close() error {
	var err error
	if s.db != nil {
		err = s.db.Close()
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}
