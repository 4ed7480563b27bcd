package convstream

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"slices"
	"sync"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
)

// Memory is a Store that lasts as long as the process, or as a snapshot of it.
type Memory struct {
	rules
	mu      sync.RWMutex
	streams map[Path]*memoryStream
}

// NewMemory returns an empty store.
func NewMemory(log *zap.Logger) *Memory {
	m := &Memory{streams: map[Path]*memoryStream{}}
	m.storage = m
	m.log = log
	return m
}

// List names the conversations that have a stream, sorted.
func (m *Memory) List(context.Context) ([]chat.ConversationID, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	var all []chat.ConversationID
	for _, s := range m.streams {
		all = append(all, s.Meta.Conversation)
	}
	slices.Sort(all)
	return all, nil
}

func (m *Memory) view(_ context.Context, path Path, f func(stream) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return f(m.copyOf(path))
}

func (m *Memory) update(_ context.Context, path Path, f func(stream) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.copyOf(path)
	if err := f(s); err != nil {
		return err
	}
	m.streams[path] = s
	if s.Meta == nil {
		delete(m.streams, path)
	}
	return nil
}

func (m *Memory) putCheckpoint(ctx context.Context, path Path, write func(io.Writer) error) error {
	var data bytes.Buffer
	if err := write(&data); err != nil {
		return err
	}
	return m.update(ctx, path, ifExists(func(s stream, _ Meta) error {
		s.(*memoryStream).Checkpoint = data.Bytes()
		return nil
	}))
}

// copyOf returns a copy of a stream, which is empty if there is none.
// A shallow copy is enough, since the data that a stream points to is never changed in place.
func (m *Memory) copyOf(path Path) *memoryStream {
	if s := m.streams[path]; s != nil {
		return new(*s)
	}
	return &memoryStream{}
}

type memoryStream struct {
	Meta       *Meta             `json:"meta"`
	Batches    []json.RawMessage `json:"batches"`
	Checkpoint []byte            `json:"checkpoint,omitempty"`
}

func (s *memoryStream) meta() (Meta, error) {
	if s.Meta == nil {
		return Meta{}, ErrNotFound
	}
	return *s.Meta, nil
}

func (s *memoryStream) setMeta(m Meta) error {
	s.Meta = &m
	return nil
}

func (s *memoryStream) batches(after, n int64) (found [][]byte, _ error) {
	for _, data := range s.Batches[after : after+n] {
		found = append(found, data)
	}
	return found, nil
}

func (s *memoryStream) addBatch(_ int64, data []byte) error {
	s.Batches = append(s.Batches, data)
	return nil
}

func (s *memoryStream) checkpoint() (io.ReadCloser, error) {
	if s.Checkpoint == nil {
		return nil, fs.ErrNotExist
	}
	return io.NopCloser(bytes.NewReader(s.Checkpoint)), nil
}

func (s *memoryStream) drop() error {
	*s = memoryStream{}
	return nil
}
