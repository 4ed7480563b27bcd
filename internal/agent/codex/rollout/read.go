package rollout

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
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

// Read visits the records of a file from an offset on. A missing file has none yet.
func Read(path string, from int64, visit Visit) (Progress, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Progress{End: from}, nil
	} else if err != nil {
		return Progress{End: from}, err
	}
	defer file.Close()

	if _, err := file.Seek(from, io.SeekStart); err != nil {
		return Progress{End: from}, err
	}
	return Scan(file, from, visit)
}

// Scan visits the records of src, whose first byte has the given offset.
func Scan(src io.Reader, offset int64, visit Visit) (Progress, error) {
	lines := bufio.NewReader(src)
	progress := Progress{End: offset}
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return progress, nil
		} else if err != nil {
			return progress, err
		}
		start := progress.End
		progress.End += int64(len(line))
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}

		record, err := Decode(line)
		if err != nil {
			progress.Unreadable++
			continue
		}
		record.Offset = start
		record.End = progress.End
		wantsMore := visit(record)
		if !wantsMore {
			return progress, nil
		}
	}
}
