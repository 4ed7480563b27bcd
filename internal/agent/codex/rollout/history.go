package rollout

import (
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/botmux/botmux/internal/transcript"
)

// Format is the transcript.Format of Codex. A session is a thread.
type Format struct{}

// Open implements transcript.Format.
func (Format) Open(path string) (transcript.History, error) {
	header, err := headerOf(path)
	if err != nil {
		return nil, err
	}
	earlier, err := piecesBefore(header.Base, path)
	return history{earlier: earlier, path: path}, err
}

// Find implements transcript.Format.
func (Format) Find(session transcript.SessionID, near string) string {
	return Find(ThreadID(session), near)
}

// SkimBase visits the history that a file goes on from, as far back as its files are found near that one.
// It reports whether the latest of them was.
func SkimBase(base Base, near string, visit func(transcript.Record) bool) (found bool, err error) {
	earlier, err := piecesBefore(base, near)
	if err != nil {
		return false, err
	}
	_, err = skim(earlier, 0, visit)
	return len(earlier) > 0, err
}

// piece is the start of a file.
type piece struct {
	path string
	size int64
}

// history is a file, behind the pieces of the files that rewinds and forks have cut.
type history struct {
	earlier []piece
	path    string
}

// headerOf returns a file's first record. The error is fs.ErrNotExist until that has been written whole.
func headerOf(path string) (Record, error) {
	var header Record
	progress, err := Read(path, 0, func(r Record) bool {
		header = r
		return false
	})
	if err == nil && progress.End == 0 {
		return Record{}, fs.ErrNotExist
	}
	return header, err
}

// piecesBefore follows a chain of bases, and returns the oldest piece first. A file that is gone ends the chain.
func piecesBefore(base Base, near string) ([]piece, error) {
	var pieces []piece
	seen := map[FileID]bool{idOfFile(near): true}
	for base.End > 0 && !seen[base.File] {
		seen[base.File] = true
		path := findFile(base.File, near)
		if path == "" {
			break
		}
		header, err := headerOf(path)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, piece{path: path, size: base.End})
		base = header.Base
	}
	slices.Reverse(pieces)
	return pieces, nil
}

// Size implements transcript.History.
func (h history) Size(upTo int64) (int64, error) {
	info, err := os.Stat(h.path)
	if err != nil {
		return 0, err
	}
	size := info.Size()
	if upTo > 0 {
		size = min(size, upTo)
	}
	for _, piece := range h.earlier {
		size += piece.size
	}
	return size, nil
}

// Skim implements transcript.History.
func (h history) Skim(from int64, visit func(transcript.Record) bool) (end int64, err error) {
	size, err := h.Size(0)
	if err != nil {
		return from, err
	}
	if from > size {
		return from, transcript.ErrRewritten
	}
	last := piece{path: h.path, size: math.MaxInt64}
	return skim(append(slices.Clone(h.earlier), last), from, visit)
}

// skim reads pieces as if they were one file.
func skim(pieces []piece, from int64, visit func(transcript.Record) bool) (end int64, err error) {
	end = from
	var start int64 // of the piece, in the whole
	for _, piece := range pieces {
		offset := max(0, from-start)
		if offset < piece.size {
			wantsMore := true
			progress, err := readBetween(piece.path, offset, piece.size, func(r Record) bool {
				wantsMore = r.Translate(start, visit)
				return wantsMore
			})
			end = start + progress.End
			if err != nil || !wantsMore {
				return end, err
			}
		}
		start += piece.size
	}
	return end, nil
}
