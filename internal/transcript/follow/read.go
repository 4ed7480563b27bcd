// Package follow reads transcripts as Claude Code writes them: by offset, in whole
// lines, with memory bounded by the longest line. It also searches their tails,
// and has the one watcher that says when a file may have changed.
package follow

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/botmux/botmux/internal/transcript"
)

// MaxLine is the longest line that is read. A longer one counts as unreadable.
const MaxLine = 64 << 20

// ErrRewritten means that no line starts at the offset any more: the file was cut or replaced.
var ErrRewritten = errors.New("the transcript was rewritten")

// Progress says how far a read came.
type Progress struct {
	// End is the offset to go on from. A line that has no newline yet lies beyond it.
	End int64
	// Unreadable counts the lines that were skipped.
	Unreadable int
}

// Visit takes one record, and reports whether it wants the next.
type Visit func(transcript.Record) bool

// Read visits the records of the file from an offset on. A missing file has none yet.
func Read(path string, from int64, visit Visit) (Progress, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Progress{End: from}, nil
	} else if err != nil {
		return Progress{End: from}, err
	}
	defer file.Close()
	if from > 0 {
		var before [1]byte
		if _, err := file.ReadAt(before[:], from-1); err != nil && !errors.Is(err, io.EOF) {
			return Progress{End: from}, err
		}
		if before[0] != '\n' {
			return Progress{End: from}, ErrRewritten
		}
	}
	return Scan(readerFrom(file, from), from, visit)
}

// readerFrom reads a file from an offset to its end.
func readerFrom(file *os.File, offset int64) io.Reader {
	const noLimit = 1 << 62
	return io.NewSectionReader(file, offset, noLimit)
}

const readBufferSize = 128 << 10

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, readBufferSize) }}

// Scan visits the records of src, whose first byte has the given offset.
func Scan(src io.Reader, offset int64, visit Visit) (Progress, error) {
	in := readers.Get().(*bufio.Reader)
	in.Reset(src)
	defer readers.Put(in)

	p := Progress{End: offset}
	for {
		line, size, err := readLine(in)
		if errors.Is(err, io.EOF) {
			return p, nil
		} else if err != nil {
			return p, err
		}
		start := p.End
		p.End += size
		isBlank := size <= MaxLine && len(bytes.TrimSpace(line)) == 0
		if isBlank {
			continue
		}
		record, err := transcript.Decode(line)
		if err != nil {
			p.Unreadable++
			continue
		}
		record.Offset = start
		record.End = p.End
		if !visit(record) {
			return p, nil
		}
	}
}

// readLine returns the next whole line and its size. For a line longer than MaxLine, it returns only the size.
func readLine(in *bufio.Reader) (line []byte, size int64, err error) {
	var pieces [][]byte
	for {
		line, err = in.ReadSlice('\n')
		size += int64(len(line))
		if size > MaxLine {
			line = nil
			pieces = nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			break
		}
		pieces = append(pieces, bytes.Clone(line))
	}
	if pieces != nil && err == nil {
		line = bytes.Join(append(pieces, line), nil)
	}
	return line, size, err
}
