// Package follow reads transcripts as Claude Code writes them: by offset, in whole
// lines, and holding no more of a long line than its record keeps. It also searches their tails,
// and has the one watcher that says when a file may have changed.
package follow

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/botmux/botmux/internal/transcript"
)

// MaxLine is the longest line that is read. A longer one counts as unreadable.
const MaxLine = 64 << 20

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
	return decoding{detail: transcript.Whole}.read(path, from, visit)
}

// Skim is Read for a visitor that needs no more of a record than its entry shows.
func Skim(path string, from int64, visit Visit) (Progress, error) {
	return decoding{detail: transcript.Skimmed}.read(path, from, visit)
}

func (d decoding) read(path string, from int64, visit Visit) (Progress, error) {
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
			return Progress{End: from}, transcript.ErrRewritten
		}
	}
	return d.scan(readerFrom(file, from), from, visit)
}

// readerFrom reads a file from an offset to its end.
func readerFrom(file *os.File, offset int64) io.Reader {
	const noLimit = 1 << 62
	return io.NewSectionReader(file, offset, noLimit)
}

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, readBufferSize) }}

// Scan visits the records of src, whose first byte has the given offset.
// If src is an io.ReaderAt, it must stand at its start.
func Scan(src io.Reader, offset int64, visit Visit) (Progress, error) {
	return decoding{detail: transcript.Whole}.scan(src, offset, visit)
}

func (d decoding) scan(src io.Reader, offset int64, visit Visit) (Progress, error) {
	buffer := buffers.Get().(*bufio.Reader)
	defer buffers.Put(buffer)
	lines := newLineReader(src, buffer)

	p := Progress{End: offset}
	for {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return p, nil
		} else if err != nil {
			return p, err
		}
		goesOn, err := d.visitLine(line, &p, visit)
		if !goesOn {
			return p, err
		}
	}
}

// visitLine takes the line that starts at p.End, and moves p past it unless reading it fails.
func (d decoding) visitLine(line rawLine, p *Progress, visit Visit) (goesOn bool, err error) {
	if line.isBlank() {
		p.End += line.size
		return true, nil
	}
	record, err := d.decode(line)
	if isReadFailure(err) {
		return false, err
	}
	record.Offset = p.End
	p.End += line.size
	record.End = p.End
	if err != nil {
		p.Unreadable++
		return true, nil //nolint:nilerr // the line is counted, and the next may be sound
	}
	return visit(record), nil
}
