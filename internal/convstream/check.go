package convstream

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.uber.org/zap"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Check reads all of the state directory's streams, if it has any, without changing them. It
// may run beside a daemon. ErrCorrupt and ErrFormatVersion mean that they cannot be used.
func Check(ctx context.Context, stateDir string) error {
	err := quickCheck(ctx, stateDir)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case errors.Is(err, ErrCorrupt):
		return fmt.Errorf("%w: botmux replaces %s when it meets the damage, or move it aside now; no answer depends on it",
			err, filepath.Join(stateDir, FileName))
	}
	return err
}

// CheckFormat fails if the state directory's streams are from another release, and for nothing else.
func CheckFormat(ctx context.Context, stateDir string) error {
	s, err := ReadSQLite(ctx, stateDir, zap.NewNop())
	if err == nil {
		err = s.Close()
	}
	if errors.Is(err, ErrFormatVersion) {
		return err
	}
	return nil
}

// quickCheck returns the first damage that SQLite finds.
func quickCheck(ctx context.Context, stateDir string) error {
	s, err := ReadSQLite(ctx, stateDir, zap.NewNop())
	if err != nil {
		return err
	}
	var verdict string
	err = s.readers.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("%w (%q)", ErrCorrupt, verdict)
	}
	return errors.Join(markDamage(err), s.Close())
}

// markDamage makes an ErrCorrupt of an error by which SQLite reports a damaged file.
func markDamage(err error) error {
	const primaryCodeMask = 0xff // the higher bits hold SQLite's extended code
	cause, isFromSQLite := errors.AsType[*sqlite.Error](err)
	if !isFromSQLite {
		return err
	}
	code := cause.Code() & primaryCodeMask
	if code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB {
		return fmt.Errorf("%w (%w)", ErrCorrupt, err)
	}
	return err
}
