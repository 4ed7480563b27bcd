package convstream

import (
	"encoding/json"
	"fmt"
	"io"

	"go.uber.org/zap"
)

// snapshot is all of a Memory, as JSON.
type snapshot struct {
	Version int                    `json:"formatVersion"`
	Streams map[Path]*memoryStream `json:"streams"`
}

// Export writes every stream, with its claim and checkpoint, as one JSON document.
func (m *Memory) Export(w io.Writer) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return json.NewEncoder(w).Encode(snapshot{FormatVersion, m.streams})
}

// ImportMemory returns the store that Export wrote.
func ImportMemory(r io.Reader, log *zap.Logger) (*Memory, error) {
	var snap snapshot
	if err := json.NewDecoder(r).Decode(&snap); err != nil {
		return nil, fmt.Errorf("not a stream snapshot: %w", err)
	}
	if snap.Version != FormatVersion {
		return nil, fmt.Errorf("snapshot format %d: %w", snap.Version, ErrFormatVersion)
	}
	m := NewMemory(log)
	for path, s := range snap.Streams {
		if !s.isComplete() {
			return nil, fmt.Errorf("%w: the snapshot does not hold all of %q", ErrCorrupt, path)
		}
		m.streams[path] = s
	}
	return m, nil
}

// isComplete reports whether an imported stream has a description, and batches that agree with it.
func (s *memoryStream) isComplete() bool {
	if s == nil || s.Meta == nil {
		return false
	}
	count := s.Meta.Tail.Count
	sequenceFits := s.Meta.Sequence >= 0 && s.Meta.Sequence <= count
	return count == int64(len(s.Batches)) && sequenceFits
}
