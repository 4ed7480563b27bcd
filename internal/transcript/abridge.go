package transcript

import (
	"bufio"
	"errors"
	"io"
	"strings"
)

// limits say how much of a long line an abridger keeps, in bytes of JSON.
type limits struct {
	// text is the size at which a string is cut.
	text int
	// list is the size from which the further elements of an array, or members of an object, are dropped.
	// A message keeps all its blocks.
	list int
}

const (
	// maxDepth is the deepest nesting that the decoder of short lines takes.
	maxDepth = 10_000
	// maxLiteral is far beyond the length of any real number.
	maxLiteral = 1000
	// keptMembers is how many members an object keeps, whatever their size. Only a map, such as one of
	// file names, has more, and a record takes nothing from a map.
	keptMembers = 100
	// keptOutputBlocks is the same for the blocks of a tool's output, whose text may follow many images.
	keptOutputBlocks = 100
)

var errNotJSON = errors.New("the line is not JSON")

// abridger copies a line of JSON without the ends of its long strings, arrays and maps, so that it never holds
// all of the line. It checks only as much syntax as it needs: the copy is then decoded like any short line.
// It notes where the texts and tool inputs lie that it has cut, so that those can be read again whole.
type abridger struct {
	limits limits
	in     *bufio.Reader
	at     int64 // in the line
	out    []byte
	err    error // the first; after it, nothing more is read
	// cuts counts what was left out so far.
	cuts int
	// cutValues are the texts and tool inputs that were cut.
	cutValues []cutValue
	// cutStrings are all the strings that were cut, whatever their place.
	cutStrings []cutString
}

// cutValue says where a value belongs in a record, and where it lies in the line.
type cutValue struct {
	place    place
	from, to int64
}

// abridge reads a whole line.
func abridge(line io.Reader, limits limits) (*abridger, error) {
	const bufferSize = 32 << 10
	a := &abridger{limits: limits, in: bufio.NewReaderSize(line, bufferSize)}
	start, _ := a.in.Peek(len(byteOrderMark)) // an error comes again with the next read
	if string(start) == byteOrderMark {
		a.skip(len(byteOrderMark))
	}
	a.value(place{role: roleLine}, 0)
	if a.err != nil {
		return nil, a.err
	}
	a.skipSpace()
	if !errors.Is(a.err, io.EOF) {
		return nil, errors.Join(errNotJSON, a.err)
	}
	return a, nil
}

func (a *abridger) value(p place, depth int) {
	first := a.skipSpace()
	from, cutsBefore := a.at, a.cuts
	if p.role == roleContent && first == '"' {
		p.role = roleText
	}
	switch {
	case depth > maxDepth:
		a.fail()
	case first == '"':
		a.copyString()
	case first == '{':
		a.object(p, depth)
	case first == '[':
		a.array(p, depth)
	default:
		a.literal()
	}
	isText := p.role == roleText && first == '"'
	isNeededWhole := isText || p.role == roleInput
	wasCut := a.cuts > cutsBefore
	if isNeededWhole && wasCut {
		a.cutValues = append(a.cutValues, cutValue{place: p, from: from, to: a.at})
	}
}

func (a *abridger) object(p place, depth int) {
	a.expect('{')
	start := len(a.out)
	for n := 0; a.hasMoreBefore('}'); n++ {
		before := len(a.out)
		if n > 0 {
			a.expect(',')
		}
		keyStart := len(a.out)
		a.copyString()
		member := p.member(string(a.out[keyStart:]))
		a.expect(':')
		a.value(member, depth+1)
		isFull := n >= keptMembers && before-start > a.limits.list
		if isFull && member.role == roleOther {
			a.dropFrom(before)
		}
	}
	a.expect('}')
}

func (a *abridger) array(p place, depth int) {
	a.expect('[')
	start := len(a.out)
	for n := 0; a.hasMoreBefore(']'); n++ {
		before := len(a.out)
		if n > 0 {
			a.expect(',')
		}
		a.value(p.element(n), depth+1)
		isFull := before-start > a.limits.list
		isEarlyOutputBlock := p.role == roleOutput && n < keptOutputBlocks
		isKeptAnyway := p.role == roleContent || isEarlyOutputBlock
		if isFull && !isKeptAnyway {
			a.dropFrom(before)
		}
	}
	a.expect(']')
}

// dropFrom takes back what was copied from an offset on.
func (a *abridger) dropFrom(offset int) {
	a.out = a.out[:offset]
	a.cuts++
}

// copyString cuts a long string between two characters.
func (a *abridger) copyString() {
	a.expect('"')
	from := a.at - int64(len(`"`))
	start, wasCut := len(a.out), false
	for a.err == nil {
		piece := a.peekString()
		if len(piece) == 0 {
			break
		}
		kept := 0
		if !wasCut {
			kept = wholeCharacters(piece, a.limits.text-(len(a.out)-start))
			wasCut = kept < len(piece)
		}
		a.out = append(a.out, piece[:kept]...)
		a.skip(len(piece))
	}
	keptSize := int64(len(a.out) - start)
	a.expect('"')
	if wasCut {
		a.cuts++
		a.cutStrings = append(a.cutStrings, cutString{from: from, to: a.at, kept: keptSize})
	}
}

// peekString returns the next piece of the string that is being read. It is empty at the string's end.
func (a *abridger) peekString() []byte {
	piece, err := peekString(a.in)
	a.err = err
	return piece
}

// literal copies a number, true, false or null.
func (a *abridger) literal() {
	start := len(a.out)
	for {
		next := a.peek()
		endsLiteral := strings.IndexByte(",]} \t\r\n", next) >= 0
		if a.err != nil || endsLiteral {
			return
		}
		a.out = append(a.out, next)
		a.skip(1)
		if len(a.out)-start > maxLiteral {
			a.fail()
		}
	}
}

func (a *abridger) hasMoreBefore(closer byte) bool {
	next := a.skipSpace()
	return a.err == nil && next != closer
}

// expect copies the next character, which must be the given one.
func (a *abridger) expect(character byte) {
	next := a.skipSpace()
	if next != character {
		a.fail()
		return
	}
	a.out = append(a.out, character)
	a.skip(1)
}

// skipSpace returns the character behind the space, or 0 after an error.
func (a *abridger) skipSpace() byte {
	for {
		next := a.peek()
		if next != ' ' && next != '\t' && next != '\r' && next != '\n' {
			return next
		}
		a.skip(1)
	}
}

func (a *abridger) peek() byte {
	if a.err != nil {
		return 0
	}
	next, err := a.in.Peek(1)
	if err != nil {
		a.err = err
		return 0
	}
	return next[0]
}

// skip passes over bytes that have been peeked at.
func (a *abridger) skip(n int) {
	_, _ = a.in.Discard(n) // they are in the buffer
	a.at += int64(n)
}

func (a *abridger) fail() {
	if a.err == nil {
		a.err = errNotJSON
	}
}
