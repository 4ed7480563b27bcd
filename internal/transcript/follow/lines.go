package follow

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"runtime"

	"github.com/botmux/botmux/internal/transcript"
)

// readBufferSize is also the size from which a line counts as long.
const readBufferSize = 128 << 10

// collectFrom is the size of line from which garbage is collected before and after decoding. Before, so that
// what the last such line left does not add to this one. After, so that the collector does not
// plan its next run by the size of a copy that is no longer needed.
const collectFrom = 4 << 20

var errTooLong = errors.New("the line is too long")

// lineReader reads whole lines.
type lineReader struct {
	in *bufio.Reader
	// again is the same source as that of in, if it can be read a second time. A long line is then not kept in memory.
	again io.ReaderAt
	// at is where the next line starts in the source.
	at int64
}

func newLineReader(src io.Reader, buffer *bufio.Reader) *lineReader {
	buffer.Reset(src)
	again, _ := src.(io.ReaderAt)
	return &lineReader{in: buffer, again: again}
}

// rawLine is one line with its newline. One that is longer than MaxLine has only its size.
type rawLine struct {
	size int64
	// short is valid until the next line is read.
	short []byte
	long  io.ReaderAt
}

// next returns io.EOF if no whole line is left.
func (r *lineReader) next() (rawLine, error) {
	start := r.at
	var kept pieces
	for {
		piece, err := r.in.ReadSlice('\n')
		r.at += int64(len(piece))
		size := r.at - start
		isWhole := err == nil
		switch {
		case !isWhole && !errors.Is(err, bufio.ErrBufferFull):
			return rawLine{}, err
		case isWhole && size == int64(len(piece)):
			return rawLine{size: size, short: piece}, nil
		case isWhole && size > MaxLine:
			return rawLine{size: size}, nil
		case isWhole && r.again != nil:
			return rawLine{size: size, long: io.NewSectionReader(r.again, start, size)}, nil
		case isWhole:
			return rawLine{size: size, long: append(kept, bytes.Clone(piece))}, nil
		case size > MaxLine:
			kept = nil
		case r.again == nil:
			kept = append(kept, bytes.Clone(piece))
		}
	}
}

func (l rawLine) isBlank() bool { return l.short != nil && len(bytes.TrimSpace(l.short)) == 0 }

// decoding says what is wanted of each line.
type decoding struct {
	detail        transcript.Detail
	withSubagents bool
}

func (d decoding) decode(l rawLine) (transcript.Record, error) {
	switch {
	case l.short != nil && d.withSubagents:
		return transcript.DecodeWithSubagents(l.short)
	case l.short != nil:
		return transcript.Decode(l.short)
	case l.long == nil:
		return transcript.Record{}, errTooLong
	}
	if l.size >= collectFrom && d.detail == transcript.Whole {
		runtime.GC()
		defer runtime.GC()
	}
	return transcript.DecodeLong(io.NewSectionReader(l.long, 0, l.size), d.detail, d.withSubagents)
}

// isReadFailure reports whether decoding failed because the file could not be read, and not because the line is bad.
func isReadFailure(err error) bool { return errors.As(err, new(*fs.PathError)) }

// pieces are the parts of a line. All but the last have readBufferSize bytes.
type pieces [][]byte

func (p pieces) ReadAt(into []byte, offset int64) (n int, err error) {
	for n < len(into) {
		index, within := int(offset/readBufferSize), int(offset%readBufferSize)
		if index >= len(p) || within >= len(p[index]) {
			return n, io.EOF
		}
		copied := copy(into[n:], p[index][within:])
		n += copied
		offset += int64(copied)
	}
	return n, nil
}
