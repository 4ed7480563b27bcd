package store

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// Migrations run in the order of their names. The count of those applied is the
// database's user_version, so a released file is never edited or removed.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Check reads the whole database in dir, without changing it, and reports
// whether this release can use it. It may run beside a daemon.
func Check(dir string) (err error) {
	db, err := connect(dir, "mode=ro")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	var version int
	var verdict string
	err = db.QueryRow(`SELECT user_version, quick_check FROM pragma_user_version, pragma_quick_check LIMIT 1`).Scan(&version, &verdict)
	if isCorruption(err) {
		verdict = err.Error()
		err = nil
	}
	path := filepath.Join(dir, FileName)
	known := len(migrationFiles())
	switch {
	case err != nil:
		return fmt.Errorf("read %s: %w", path, err)
	case verdict != "ok":
		return fmt.Errorf("%w (%s: %q): restore it from a backup, or move it aside to start afresh", ErrDamaged, path, verdict)
	case version > known, version < 0:
		return fmt.Errorf("%w (%s has format %d, this release knows %d): upgrade botmux", ErrNewer, path, version, known)
	}
	return nil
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
