package transcript

import (
	"fmt"
	"io"
	"math"
)

// Detail says how much of a long line its record has to hold.
type Detail uint8

// The levels of detail. At both, a tool's result has only its beginning.
const (
	// Whole keeps all of a record's text, and of the inputs of its tool calls.
	Whole Detail = iota
	// Skimmed keeps as much of them as an Entry shows, and a good deal more.
	Skimmed
)

// longLineLimits keep more of a tool's input or output than an entry shows, even if each byte is written as a \u escape.
var longLineLimits = limits{text: 8 * maxToolText, list: 256 << 10}

// skimmedText leaves room for notes or reasoning in front of the words that an entry shows.
const skimmedText = 2 * maxEntryText

// DecodeLong is Decode for a line that is too long to be copied. It reads the line in pieces,
// and holds nothing but what the record keeps. An error of the reader is passed on.
func DecodeLong(line *io.SectionReader, detail Detail, withSubagents bool) (Record, error) {
	return decodeLong(line, longLineLimits, detail, withSubagents)
}

func decodeLong(line *io.SectionReader, limits limits, detail Detail, withSubagents bool) (Record, error) {
	abridged, err := abridge(line, limits)
	if err != nil {
		return Record{}, fmt.Errorf("not a transcript record: %w", err)
	}
	var l reportingLine
	if err := l.parse(abridged.out); err != nil {
		return Record{}, fmt.Errorf("not a transcript record: %w", err)
	}
	for _, cut := range abridged.cutValues {
		if err := l.restore(cut.place, io.NewSectionReader(line, cut.from, cut.to-cut.from), detail); err != nil {
			return Record{}, err
		}
	}
	return l.record(withSubagents), nil
}

func (l *line) contentNamed(name contentName) content {
	switch name {
	case messageContent:
		return l.Message.Content
	case attachmentPrompt:
		return l.Attachment.Prompt
	default:
		return l.Content
	}
}

// restore puts a text or a tool's input that was cut back in its place, as far as the detail asks for it.
func (l *line) restore(p place, value *io.SectionReader, detail Detail) (err error) {
	blocks := l.contentNamed(p.in)
	if p.block >= len(blocks) {
		return nil // the line has another shape than we know, and only its link was read
	}
	b := &blocks[p.block]
	switch {
	case p.role == roleText && detail == Skimmed:
		b.Text, err = readString(value, skimmedText)
	case p.role == roleText:
		b.Text, err = readString(value, math.MaxInt)
	case p.role == roleInput && detail == Whole:
		b.abridgedInput = b.Input
		b.Input = make([]byte, value.Size())
		_, err = io.ReadFull(value, b.Input)
	}
	return err
}
