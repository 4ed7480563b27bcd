package transcript

import (
	"encoding/json"
	"io"
	"math"
	"slices"
)

// Abridged is a long line of any JSON, without the ends of its long strings.
type Abridged struct {
	// JSON has more of each string than an Entry shows of a tool's input or output.
	JSON []byte

	line *io.SectionReader
	// cut are the strings that were cut and have not been asked for yet.
	cut []cutString
}

// cutString says where a string lies in the line, with its quotes, and how many bytes within them were kept.
type cutString struct{ from, to, kept int64 }

// Abridge reads a line in pieces, so that it never holds all of a long string.
func Abridge(line *io.SectionReader) (*Abridged, error) {
	abridged, err := abridge(line, limits{text: longLineLimits.text, list: math.MaxInt})
	if err != nil {
		return nil, err
	}
	return &Abridged{JSON: abridged.out, line: line, cut: abridged.cutStrings}, nil
}

// Whole takes a string that was decoded from JSON, and returns all of it. Strings that begin alike are given in their order.
func (a *Abridged) Whole(start string) (string, error) {
	for i, cut := range a.cut {
		kept, err := a.keptOf(cut)
		if err != nil {
			return "", err
		}
		if kept == start {
			a.cut = slices.Delete(a.cut, i, i+1)
			return readString(io.NewSectionReader(a.line, cut.from, cut.to-cut.from), math.MaxInt)
		}
	}
	return start, nil
}

func (a *Abridged) keptOf(cut cutString) (kept string, err error) {
	quoted := make([]byte, cut.kept+int64(len(`""`)))
	if _, err := a.line.ReadAt(quoted, cut.from); err != nil {
		return "", err
	}
	quoted[len(quoted)-1] = '"'
	err = json.Unmarshal(quoted, &kept)
	return kept, err
}
