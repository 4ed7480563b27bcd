package store

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Migrations run in the order of their names. The count of those applied is the
// database's user_version, so a released file is never edited or removed.
//
//go:embed migrations/*.sql
var migrations embed.FS

// checkedAtStart is the size up to which a database is read in full at each start. That takes some milliseconds.
const checkedAtStart = 8 << 20

// Check reads the whole database in dir, without changing it, and reports
// whether this release can use it. It may run beside a daemon.
func Check(dir string) error {
	_, err := inspect(dir, `SELECT user_version, quick_check FROM pragma_user_version, pragma_quick_check LIMIT 1`)
	return err
}

// checkFormat is the part of Check that reads only the header and the schema. It reports whether no migration is due.
func checkFormat(dir string) (isCurrent bool, err error) {
	version, err := inspect(dir, `SELECT user_version, 'ok' FROM pragma_user_version`)
	return version == len(migrationFiles()), err
}

// checkBeforeUse is Check for a database that is small or about to be migrated.
// Damage in any other is found when it is read, so that a start does not take longer with each month.
func checkBeforeUse(dir string) error {
	isCurrent, err := checkFormat(dir)
	if err != nil {
		return err
	}
	file, err := os.Stat(filepath.Join(dir, FileName))
	if err != nil {
		return err
	}
	if isCurrent && file.Size() > checkedAtStart {
		return nil
	}
	return Check(dir)
}

// inspect runs a query for the database's format and a verdict on its soundness, and fails unless both are good.
func inspect(dir, query string) (version int, err error) {
	db, err := connect(dir, forReading)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	var verdict string
	err = db.QueryRow(query).Scan(&version, &verdict)
	if isCorruption(err) {
		verdict = err.Error()
		err = nil
	}
	path := filepath.Join(dir, FileName)
	known := len(migrationFiles())
	switch {
	case err != nil:
		return 0, fmt.Errorf("read %s: %w", path, err)
	case verdict != "ok":
		return 0, damaged(path, verdict)
	case version > known, version < 0:
		return 0, fmt.Errorf("%w (%s has format %d, this release knows %d): upgrade botmux", ErrNewer, path, version, known)
	}
	return version, nil
}

func damaged(path, verdict string) error {
	return fmt.Errorf("%w (%s: %q): restore it from a backup, or move it aside to start afresh", ErrDamaged, path, verdict)
}

func migrationFiles() []string {
	names, _ := fs.Glob(migrations, "migrations/*.sql") // fails only on a malformed pattern
	return names
}

func migrate(t *transaction) error {
	version, err := queryValue[int](t.tx, `PRAGMA user_version`)
	if err != nil {
		return err
	}
	for i, name := range migrationFiles()[version:] {
		script, err := migrations.ReadFile(name)
		if err != nil {
			return err
		}
		if err := t.exec(fmt.Sprintf("%s\nPRAGMA user_version = %d", script, version+i+1)); err != nil {
			return fmt.Errorf("apply %s: %w", name, err)
		}
	}
	return nil
}
