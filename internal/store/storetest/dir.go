package storetest

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/botmux/botmux/internal/store"
)

// NewDir returns a state directory with an empty database, which is removed when the test ends.
// The database is a copy, since migrating one for each test would take longer than most tests do.
func NewDir(t testing.TB) string {
	t.Helper()
	database, err := emptyDatabase()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, store.FileName), database, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

var emptyDatabase = sync.OnceValues(makeEmptyDatabase)

func makeEmptyDatabase() ([]byte, error) {
	dir, err := os.MkdirTemp("", "botmux-store")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is temporary
	st, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := st.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, store.FileName))
}
