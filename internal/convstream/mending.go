package convstream

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
)

// DamagedName is what the last file that was found damaged is called in the state directory.
const DamagedName = FileName + ".damaged"

// checkedAtStart is the size up to which the file is read in full at each start. That takes some milliseconds.
const checkedAtStart = 8 << 20

// Mending is the daemon's Store. It is a SQLite that goes on in a new file when its own is
// damaged or removed. Every stream is then missing, until it is projected or rebuilt.
type Mending struct {
	rules
	stateDir string

	// mu is held for reading during each transaction, so that none is under way while the file changes.
	mu sync.RWMutex
	// current is nil if the last attempt to open a new file has failed.
	current *SQLite
}

// OpenMending opens the state directory's streams. The caller holds that directory's lock.
func OpenMending(ctx context.Context, stateDir string, log *zap.Logger) (*Mending, error) {
	m := &Mending{stateDir: stateDir}
	m.storage = m
	m.log = log
	file, err := os.Stat(m.path(FileName))
	if err == nil && file.Size() <= checkedAtStart {
		err = quickCheck(ctx, stateDir)
	}
	if !errors.Is(err, ErrCorrupt) {
		m.current, err = OpenSQLite(ctx, stateDir, log)
	}
	if errors.Is(err, ErrCorrupt) {
		err = m.replace(ctx, nil, err)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Mending) path(name string) string { return filepath.Join(m.stateDir, name) }

// Close releases the file.
func (m *Mending) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current == nil {
		return nil
	}
	return m.current.Close()
}

// List implements Store.
func (m *Mending) List(ctx context.Context) (all []chat.ConversationID, err error) {
	err = m.use(ctx, func(s *SQLite) (err error) {
		all, err = s.List(ctx)
		return err
	})
	return all, err
}

func (m *Mending) view(ctx context.Context, path Path, f func(stream) error) error {
	return m.use(ctx, func(s *SQLite) error { return s.view(ctx, path, f) })
}

func (m *Mending) update(ctx context.Context, path Path, f func(stream) error) error {
	return m.use(ctx, func(s *SQLite) error { return s.update(ctx, path, f) })
}

// putCheckpoint does not hold the lock, since write reads the store. If the file changes meanwhile, it fails.
func (m *Mending) putCheckpoint(ctx context.Context, path Path, write func(io.Writer) error) error {
	current, err := m.tryCurrent(func(*SQLite) error { return nil })
	if err != nil {
		return err
	}
	return current.putCheckpoint(ctx, path, write)
}

// use calls f with the file. If that turns out to be damaged or gone, it calls f again with a new one.
func (m *Mending) use(ctx context.Context, f func(*SQLite) error) error {
	tried, err := m.tryCurrent(f)
	if !errors.Is(err, ErrCorrupt) && !errors.Is(err, ErrReplaced) {
		return err
	}
	if err := m.replace(context.WithoutCancel(ctx), tried, err); err != nil {
		return err
	}
	m.notifyAll()
	_, err = m.tryCurrent(f)
	return err
}

func (m *Mending) tryCurrent(f func(*SQLite) error) (tried *SQLite, err error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.current == nil {
		return nil, ErrReplaced
	}
	return m.current, f(m.current)
}

// replace gives up a file that has failed and opens another, unless somebody else has done so since.
func (m *Mending) replace(ctx context.Context, failed *SQLite, cause error) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current != failed {
		return nil
	}
	if failed != nil {
		_ = failed.Close() // it is given up anyway
		m.current = nil
	}
	if errors.Is(cause, ErrCorrupt) {
		m.log.Warn("the streams are damaged, and are set aside; each is rebuilt from its transcript when it is used or read",
			zap.String("kept_as", m.path(DamagedName)), zap.Error(cause))
		if err := m.setAside(); err != nil {
			return err
		}
	} else {
		m.log.Warn("the file of the streams was removed or replaced; each is rebuilt from its transcript when it is used or read")
	}
	for _, leftover := range []string{FileName + "-wal", FileName + "-shm", checkpointDir} {
		if err := os.RemoveAll(m.path(leftover)); err != nil {
			return err
		}
	}
	m.current, err = OpenSQLite(ctx, m.stateDir, m.log)
	if errors.Is(err, ErrCorrupt) { // what was put in its place is no better
		err = errors.Join(err, m.setAside())
	}
	return err
}

// setAside stamps the file with the time, for DeleteDamaged.
func (m *Mending) setAside() error {
	if err := os.Rename(m.path(FileName), m.path(DamagedName)); err != nil {
		return err
	}
	return os.Chtimes(m.path(DamagedName), time.Time{}, time.Now())
}

// DeleteDamaged deletes the file that was set aside, if that happened before the given time.
func (m *Mending) DeleteDamaged(before time.Time) error {
	file, err := os.Stat(m.path(DamagedName))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil || file.ModTime().After(before) {
		return err
	}
	return os.Remove(m.path(DamagedName))
}
