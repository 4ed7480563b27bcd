package rollout

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/botmux/botmux/internal/transcript/follow"
)

// Progress says how far a read came.
type Progress struct {
	// End is the offset to go on from. A line that has no newline yet lies beyond it.
	End int64
	// Unreadable counts the lines that were skipped.
	Unreadable int
}

// Visit takes one record, and reports whether it wants the next.
type Visit func(Record) bool

var errTooLong = errors.New("the line is too long")

// Read visits the records of a file from an offset on. A missing file has none yet.
func Read(path string, from int64, visit Visit) (Progress, error) {
	return readBetween(path, from, math.MaxInt64, visit)
}

func readBetween(path string, from, to int64, visit Visit) (Progress, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Progress{End: from}, nil
	} else if err != nil {
		return Progress{End: from}, err
	}
	defer file.Close()
	return Scan(io.NewSectionReader(file, from, to-from), from, visit)
}

// Scan visits the records of src, whose first byte has the given offset. If src is an io.ReaderAt,
// it must stand at its start, and a long line is then never in memory.
//
// A subagent's file opens with copies of its parent's records. A scan from its start leaves those out.
func Scan(src io.Reader, offset int64, visit Visit) (Progress, error) {
	var progress Progress
	var ownFrom int64
	var failedLine follow.Line
	var lineErr error
	end, err := follow.Lines(src, offset, func(line follow.Line) bool {
		record, err := decodeLine(line)
		_, isFaultOfFile := errors.AsType[*fs.PathError](err)
		switch {
		case isFaultOfFile:
			failedLine = line
			lineErr = err
			return false
		case err != nil:
			progress.Unreadable++
			return true
		case record.Kind != KindOther && record.Ordinal < ownFrom:
			record = Record{}
		}
		ownFrom = cmp.Or(ownFrom, record.ownFrom)
		record.Offset = line.Offset
		record.End = line.End
		return visit(record)
	})
	if lineErr != nil {
		progress.End = failedLine.Offset
		return progress, lineErr
	}
	progress.End = end
	return progress, err
}

func decodeLine(line follow.Line) (Record, error) {
	switch {
	case line.Short != nil:
		return Decode(line.Short)
	case line.Long != nil:
		return decodeLong(line.Long)
	}
	return Record{}, errTooLong
}
