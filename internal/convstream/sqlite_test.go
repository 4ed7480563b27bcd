package convstream

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/botmux/botmux/internal/support/panics"
)

func onDisk(t *testing.T) (s *subject, db *SQLite, dir string) {
	s = newSubject(t, "sqlite")
	db = s.store.(*SQLite)
	return s, db, filepath.Dir(db.checkpoints)
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func TestTornAppendIsWholeOrAbsent(t *testing.T) {
	s, _, dir := onDisk(t)
	file := filepath.Join(dir, FileName)
	s.add(entries("a"))
	before, start := s.meta(), len(readFile(t, file+"-wal"))
	s.add(entries("b", "c"))
	db, wal := readFile(t, file), readFile(t, file+"-wal")

	const stride = 103 // divides a frame of the log, so that every frame's edge is a cut
	for end := start; end <= len(wal); end += stride {
		torn := t.TempDir()
		check(t, os.WriteFile(filepath.Join(torn, FileName), db, 0o600))
		check(t, os.WriteFile(filepath.Join(torn, FileName+"-wal"), wal[:end], 0o600))
		store, err := ReadSQLite(bg, torn, quiet)
		check(t, err)
		wantMeta, want := before, "a"
		if end == len(wal) {
			wantMeta, want, start = s.meta(), "a b c", -1
		}
		equal(t, (&subject{T: t, store: store}).meta(), wantMeta)
		equal(t, texts(load(t, store)), want)
		check(t, store.Close())
	}
	equal(t, start, -1)
}

func TestAPanicInATransactionLeavesTheStoreUsable(t *testing.T) {
	_, db, _ := onDisk(t)
	err := panics.AsError(func() error {
		return db.update(bg, path1, func(stream) error { panic("a bug") })
	})
	equal(t, err != nil, true)
	equal(t, db.writer.Stats().InUse, 0)
}

func TestDamageIsNeverSkipped(t *testing.T) {
	for _, damage := range []string{
		`DELETE FROM batches WHERE position = 1`,
		`UPDATE batches SET data = (SELECT data FROM batches WHERE position = 2) WHERE position = 1`,
	} {
		s, db, _ := onDisk(t)
		s.add(entries("a"))
		s.add(entries("b"))
		_, err := db.writer.Exec(damage)
		check(t, err)
		_, err = db.Read(bg, path1, Start, 0)
		wantError(t, err, ErrCorrupt)
	}
}

func TestDamagedCheckpointIsNeverBelieved(t *testing.T) {
	s, db, _ := onDisk(t)
	s.add(entries("first"))
	s.add(entries("second"))
	check(t, writeCheckpoint(bg, db, path1))
	whole, want := readFile(t, db.checkpointFile(path1)), s.read(Start, 0)
	damaged := [][]byte{bytes.ReplaceAll(whole, []byte("first"), []byte("worst"))}
	for end := range whole {
		damaged = append(damaged, whole[:end])
	}
	for _, data := range damaged {
		check(t, os.WriteFile(db.checkpointFile(path1), data, 0o600))
		page, err := ReadFromFold(bg, db, quiet, path1, Start, 0)
		check(t, err)
		equal(t, page, want)
	}
}

func TestNewerFileIsLeftAlone(t *testing.T) {
	_, db, dir := onDisk(t)
	_, err := db.writer.Exec(`PRAGMA user_version = 2`)
	check(t, err)
	check(t, db.Close())
	before := readFile(t, filepath.Join(dir, FileName))
	_, err = OpenSQLite(bg, dir, quiet)
	wantError(t, err, ErrFormatVersion)
	_, err = ReadSQLite(bg, dir, quiet)
	wantError(t, err, ErrFormatVersion)
	equal(t, bytes.Equal(readFile(t, filepath.Join(dir, FileName)), before), true)
}

func TestFilesArePrivateAndReadableBesideTheWriter(t *testing.T) {
	s := &subject{T: t}
	dir := filepath.Join(t.TempDir(), "odd ?#% 目录")
	_, err := ReadSQLite(bg, dir, quiet)
	wantError(t, err, fs.ErrNotExist)
	s.store = openOnDisk(t, dir)
	s.open()
	s.add(entries("a"))
	check(t, writeCheckpoint(bg, s.store, path1))
	reader, err := ReadSQLite(bg, dir, quiet)
	check(t, err)
	defer func() { check(t, reader.Close()) }()
	s.add(entries("b"))
	equal(t, texts(load(t, reader)), "a b")
	check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}
