package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// failureMemory is how long a failed commit counts. It is longer than any caller waits before it tries again.
const failureMemory = 10 * time.Second

// sqliteCode returns SQLite's primary code for an error, which is SQLITE_OK if the error is not from there.
func sqliteCode(err error) int {
	cause, fromDatabase := errors.AsType[*sqlite.Error](err)
	if !fromDatabase {
		return sqlite3.SQLITE_OK
	}
	const primaryCodeBits = 0xff // the higher ones make an extended code
	return cause.Code() & primaryCodeBits
}

func isCorruption(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}

// withAdvice adds to a query's error what to do about it.
func withAdvice(err error) error {
	if isCorruption(err) {
		return fmt.Errorf("%w (%w): run botmux doctor", ErrDamaged, err)
	}
	return err
}

// isStorageFailure reports whether a commit failed for a reason other than what was in it.
func isStorageFailure(err error) bool {
	code := sqliteCode(err)
	return code != sqlite3.SQLITE_OK && code != sqlite3.SQLITE_CONSTRAINT
}

// troubles remembers what has gone wrong with the database.
type troubles struct {
	mu         sync.Mutex
	failure    error // of the last commit that failed, unless a probe has succeeded since
	failedAt   time.Time
	unreadable map[string]error
}

func (t *troubles) noteFailure(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failure = err
	t.failedAt = time.Now()
}

func (t *troubles) lastFailure() (at time.Time, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failedAt, t.failure
}

// CheckWritable returns why commits fail, if they do. It writes nothing unless one has failed.
func (d *database) CheckWritable() error {
	failedAt, err := d.troubles.lastFailure()
	if isCorruption(err) { // this does not pass, and a probe would not show it
		return damaged(d.path, err.Error())
	}
	if err != nil && time.Since(failedAt) > failureMemory {
		// Nobody has tried since, so it takes a commit of our own to tell.
		err = d.update(func(t *transaction) error { return t.exec(fmt.Sprint("PRAGMA user_version = ", len(migrationFiles()))) })
		d.troubles.noteFailure(err)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be written (%w): check that its disk has free space", d.path, err)
	}
	return nil
}

// skipUnreadable notes a row that a query has to leave out, and returns nil so that the query goes on.
func (d *database) skipUnreadable(what string, err error) error {
	d.troubles.mu.Lock()
	defer d.troubles.mu.Unlock()
	d.troubles.unreadable[what] = fmt.Errorf("%s cannot be read from %s, and is left there: %w", what, d.path, err)
	return nil
}

// UnreadableRows describes the rows that have been left out since the store was opened.
func (d *database) UnreadableRows() []error {
	d.troubles.mu.Lock()
	defer d.troubles.mu.Unlock()
	var problems []error
	for _, what := range slices.Sorted(maps.Keys(d.troubles.unreadable)) {
		problems = append(problems, d.troubles.unreadable[what])
	}
	return problems
}
