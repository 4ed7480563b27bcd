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

// Check reads the state directory's streams, if it has any, without changing them. It
// may run beside a daemon. ErrCorrupt and ErrFormatVersion mean that they cannot be used.
func Check(ctx context.Context, stateDir string) error {
	verdict, err := quickCheck(ctx, stateDir)
	if cause, ok := errors.AsType[*sqlite.Error](err); ok && isDamage(cause) {
		verdict = cause.Error()
	}
	switch {
	case verdict != verdictOK:
		return fmt.Errorf("%w (%s: %q): restore it from a backup, or move it aside; no answer depends on it",
			ErrCorrupt, filepath.Join(stateDir, FileName), verdict)
	case errors.Is(err, os.ErrNotExist):
		return nil
	}
	return err
}

// verdictOK is what SQLite's check says if it finds no damage.
const verdictOK = "ok"

// quickCheck returns the first damage that SQLite finds, or verdictOK.
func quickCheck(ctx context.Context, stateDir string) (verdict string, err error) {
	verdict = verdictOK
	s, err := ReadSQLite(ctx, stateDir, zap.NewNop())
	if err != nil {
		return verdict, err
	}
	err = s.readers.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
	return verdict, errors.Join(err, s.Close())
}

func isDamage(err *sqlite.Error) bool {
	const primaryCodeMask = 0xff // the higher bits hold SQLite's extended code
	code := err.Code() & primaryCodeMask
	return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}
