package convstream

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"go.uber.org/zap"
	_ "modernc.org/sqlite" // the driver

	"github.com/botmux/botmux/internal/chat"
)

// FileName is the database in the state directory. It is separate from the database
// that answers go through, so that neither has to wait for the other.
const FileName = "streams.db"

// Checkpoints are plain files next to the database, so that writing a big one does not block appends.
const (
	checkpointDir = "checkpoints"
	// draftName is the file in checkpointDir to which a checkpoint is written before it is renamed.
	draftName = "draft"
)

// The options of the connections. A negative cache size is in KiB, and the journal's limit is 4 MiB.
const (
	commonOptions = "_pragma=busy_timeout(5000)&_pragma=cache_size(-512)"
	readerOptions = "mode=ro"
	writerOptions = "_txlock=immediate&_pragma=foreign_keys(on)&_pragma=synchronous(full)" +
		"&_pragma=journal_size_limit(4194304)"

	readerConnections = 2
	writerConnections = 1
)

const schema = `
CREATE TABLE streams (
	id           INTEGER PRIMARY KEY,
	path         TEXT NOT NULL UNIQUE,
	version      INTEGER NOT NULL,
	conversation TEXT NOT NULL,
	incarnation  TEXT NOT NULL,
	tail         INTEGER NOT NULL,
	producer     TEXT NOT NULL,
	epoch        INTEGER NOT NULL,
	sequence     INTEGER NOT NULL
) STRICT;
CREATE TABLE batches (
	stream   INTEGER NOT NULL REFERENCES streams ON DELETE CASCADE,
	position INTEGER NOT NULL,
	crc      INTEGER NOT NULL,
	data     BLOB NOT NULL,
	PRIMARY KEY (stream, position)
) STRICT;`

// SQLite is a Store on disk. What a call has written survives a power cut once the call
// has returned. Readers, in this process or another, never block the writer.
type SQLite struct {
	rules
	writer, readers *sql.DB
	file            string
	opened          os.FileInfo // the file that had this name when it was opened
	checkpoints     string      // the directory
	drafting        sync.Mutex  // guards the one file in which a checkpoint is written
}

// OpenSQLite opens the state directory's streams for writing, and creates the file if need be.
func OpenSQLite(ctx context.Context, stateDir string, log *zap.Logger) (*SQLite, error) {
	file := filepath.Join(stateDir, FileName)
	if err := os.MkdirAll(filepath.Join(stateDir, checkpointDir), 0o700); err != nil {
		return nil, err
	}
	// SQLite would make the file readable by everyone. Its side files copy this mode.
	f, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = f.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	_ = os.Remove(filepath.Join(stateDir, checkpointDir, draftName)) // left by a crash, if it is there
	return openSQLite(ctx, file, true, log)
}

// ReadSQLite opens the streams for reading only, whether or not a daemon has
// them open. The error is os.ErrNotExist if no daemon has ever created them.
func ReadSQLite(ctx context.Context, stateDir string, log *zap.Logger) (*SQLite, error) {
	return openSQLite(ctx, filepath.Join(stateDir, FileName), false, log)
}

func openSQLite(ctx context.Context, file string, writable bool, log *zap.Logger) (*SQLite, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	opened, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	s := &SQLite{file: file, opened: opened, checkpoints: filepath.Join(filepath.Dir(file), checkpointDir)}
	s.storage = s
	s.log = log
	s.readers, err = openPool(file, readerOptions, readerConnections)
	if err != nil {
		return nil, err
	}
	s.writer = s.readers
	if writable {
		s.writer, err = openPool(file, writerOptions, writerConnections)
		if err != nil {
			return nil, errors.Join(err, s.readers.Close())
		}
	}
	if err := s.prepare(ctx, writable); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", file, markDamage(err)), s.Close())
	}
	return s, nil
}

func openPool(file, options string, connections int) (*sql.DB, error) {
	uri := url.URL{Scheme: "file", Path: file, RawQuery: commonOptions + "&" + options}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

// prepare checks the file's format before anything writes to it, and creates the tables in a new file.
func (s *SQLite) prepare(ctx context.Context, writable bool) error {
	var version int
	if err := s.writer.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	switch {
	case version == FormatVersion:
		return nil
	case version != 0:
		return fmt.Errorf("format %d: %w", version, ErrFormatVersion)
	case !writable:
		return os.ErrNotExist
	}
	_, err := s.writer.ExecContext(ctx, fmt.Sprintf(
		`PRAGMA auto_vacuum = full; PRAGMA journal_mode = wal; BEGIN; %s PRAGMA user_version = %d; COMMIT`,
		schema, FormatVersion))
	return err
}

// Close releases the file.
func (s *SQLite) Close() error { return errors.Join(s.readers.Close(), s.writer.Close()) }

// List names the conversations that have a stream, sorted.
func (s *SQLite) List(ctx context.Context) (all []chat.ConversationID, _ error) {
	rows, err := s.readers.QueryContext(ctx, `SELECT conversation FROM streams ORDER BY conversation`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var conv chat.ConversationID
		if err := rows.Scan(&conv); err != nil {
			return nil, err
		}
		all = append(all, conv)
	}
	return all, rows.Err()
}

func (s *SQLite) view(ctx context.Context, path Path, f func(stream) error) error {
	return markDamage(s.transact(ctx, s.readers, path, f))
}

func (s *SQLite) update(ctx context.Context, path Path, f func(stream) error) error {
	return markDamage(s.transact(ctx, s.writer, path, f))
}

func (s *SQLite) checkpointFile(path Path) string {
	return filepath.Join(s.checkpoints, fmt.Sprintf("%x", sha256.Sum256([]byte(path))))
}

// putCheckpoint does not sync the file. A checkpoint that a power cut has damaged fails its checksum.
func (s *SQLite) putCheckpoint(ctx context.Context, path Path, write func(io.Writer) error) error {
	s.drafting.Lock()
	defer s.drafting.Unlock()
	draft, err := os.OpenFile(filepath.Join(s.checkpoints, draftName), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // it is gone once renamed
	if err := errors.Join(write(draft), draft.Close()); err != nil {
		return err
	}
	return s.update(ctx, path, ifExists(func(stream, Meta) error {
		return os.Rename(draft.Name(), s.checkpointFile(path))
	}))
}

func (s *SQLite) transact(ctx context.Context, db *sql.DB, path Path, f func(stream) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// SQLite would go on using a file that has been removed.
	now, err := os.Stat(s.file)
	isRemoved := errors.Is(err, os.ErrNotExist)
	isAnotherFile := err == nil && !os.SameFile(s.opened, now)
	if isRemoved || isAnotherFile {
		return ErrReplaced
	}
	// Transactions are short, and database/sql throws away a connection whose context ends in one.
	tx, err := db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	// If f panics, the connection must be released all the same, since all streams share it.
	defer tx.Rollback() //nolint:errcheck // it does nothing once the transaction has ended
	if err := f(&sqliteStream{store: s, tx: tx, path: path}); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

type sqliteStream struct {
	store *SQLite
	tx    *sql.Tx
	path  Path
	id    int64 // set by meta
}

func (s *sqliteStream) exec(query string, args ...any) error {
	_, err := s.tx.Exec(query, args...)
	return err
}

func (s *sqliteStream) meta() (m Meta, err error) {
	row := s.tx.QueryRow(`
		SELECT id, version, conversation, incarnation, tail, producer, epoch, sequence
		FROM streams WHERE path = ?`, s.path)
	err = row.Scan(&s.id, &m.Version, &m.Conversation,
		&m.Tail.Incarnation, &m.Tail.Count, &m.Producer, &m.Epoch, &m.Sequence)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return m, err
}

func (s *sqliteStream) setMeta(m Meta) error {
	if s.id != 0 {
		return s.exec(`UPDATE streams SET tail = ?, producer = ?, epoch = ?, sequence = ? WHERE id = ?`,
			m.Tail.Count, m.Producer, m.Epoch, m.Sequence, s.id)
	}
	return s.exec(`INSERT INTO streams VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)`,
		s.path, m.Version, m.Conversation, m.Tail.Incarnation, m.Tail.Count, m.Producer, m.Epoch, m.Sequence)
}

func (s *sqliteStream) batches(after, n int64) (found [][]byte, _ error) {
	rows, err := s.tx.Query(`
		SELECT position, crc, data FROM batches
		WHERE stream = ? AND position > ? AND position <= ? ORDER BY position`,
		s.id, after, after+n)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var position int64
		var crc uint32
		var data []byte
		if err := rows.Scan(&position, &crc, &data); err != nil {
			return nil, err
		}
		if crc != crc32.ChecksumIEEE(data) {
			return nil, fmt.Errorf("%w: batch %d fails its checksum", ErrCorrupt, position)
		}
		found = append(found, data)
	}
	return found, rows.Err()
}

func (s *sqliteStream) addBatch(position int64, data []byte) error {
	return s.exec(`INSERT INTO batches VALUES (?, ?, ?, ?)`, s.id, position, crc32.ChecksumIEEE(data), data)
}

func (s *sqliteStream) checkpoint() (io.ReadCloser, error) {
	return os.Open(s.store.checkpointFile(s.path))
}

func (s *sqliteStream) drop() error {
	if err := os.RemoveAll(s.store.checkpointFile(s.path)); err != nil {
		return err
	}
	return s.exec(`DELETE FROM streams WHERE path = ?`, s.path)
}
