package follow

import (
	"os"
	"path/filepath"

	"github.com/botmux/botmux/internal/transcript"
)

// Format is the transcript.Format of Claude Code, which keeps all of a session in one file.
type Format struct{}

// Open implements transcript.Format.
func (Format) Open(path string) (transcript.History, error) { return history{path: path}, nil }

// Find implements transcript.Format.
func (Format) Find(session transcript.SessionID, near string) string {
	configDir := filepath.Join(near, "../../..") // of <config dir>/projects/<project>/<session>.jsonl
	file, _ := Find(configDir, session)
	return file.Path
}

type history struct{ path string }

func (h history) Size(upTo int64) (int64, error) {
	info, err := os.Stat(h.path)
	if err != nil {
		return 0, err
	}
	if upTo > 0 {
		return min(info.Size(), upTo), nil
	}
	return info.Size(), nil
}

func (h history) Skim(from int64, visit func(transcript.Record) bool) (end int64, err error) {
	progress, err := Skim(h.path, from, visit)
	return progress.End, err
}
