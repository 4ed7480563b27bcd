package follow

import (
	"bufio"
	"errors"
	"io"
)

// Line is a line that the caller of Lines decodes itself. If it is longer than MaxLine, it has neither Short nor Long.
type Line struct {
	// Offset and End are where the line and the next one start.
	Offset, End int64
	// Short is valid until the next line is read.
	Short []byte
	// Long takes the place of Short for a line that is too long to be copied.
	Long *io.SectionReader
}

// Lines is Scan for a file of another agent's. It visits the lines that are not blank, and returns the offset to go on from.
func Lines(src io.Reader, offset int64, visit func(Line) bool) (end int64, err error) {
	buffer := buffers.Get().(*bufio.Reader)
	defer buffers.Put(buffer)
	lines := newLineReader(src, buffer)

	for end = offset; ; {
		raw, err := lines.next()
		if errors.Is(err, io.EOF) {
			return end, nil
		} else if err != nil {
			return end, err
		}
		line := Line{Offset: end, End: end + raw.size, Short: raw.short}
		end = line.End
		if raw.isBlank() {
			continue
		}
		if raw.long != nil {
			line.Long = io.NewSectionReader(raw.long, 0, raw.size)
		}
		wantsMore := visit(line)
		if !wantsMore {
			return end, nil
		}
	}
}
