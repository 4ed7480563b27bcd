package convstream

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
)

// Incarnation tells a stream from an earlier one at the same path.
type Incarnation string

// newIncarnation returns 16 random digits.
func newIncarnation() Incarnation {
	return Incarnation(fmt.Sprintf("%016d", rand.Int64N(1e16)))
}

// Offset is a position between two batches. As text, offsets of one stream sort in its order.
type Offset struct {
	Incarnation Incarnation
	// Count is the number of batches before the position.
	Count int64
}

// The two offsets that fit every stream. Readers may send them; a store never returns them.
var (
	Start = Offset{}
	Now   = Offset{Count: -1}
)

var offsetText = regexp.MustCompile(`^([0-9]{16})_([0-9]{16})$`)

// ParseOffset reads what String wrote.
func ParseOffset(text string) (Offset, error) {
	switch text {
	case "-1":
		return Start, nil
	case "now":
		return Now, nil
	}
	parts := offsetText.FindStringSubmatch(text)
	if parts == nil {
		return Offset{}, ErrBadOffset
	}
	count, err := strconv.ParseInt(parts[2], 10, 64)
	return Offset{Incarnation(parts[1]), count}, err
}

func (o Offset) String() string {
	switch o {
	case Start:
		return "-1"
	case Now:
		return "now"
	}
	return fmt.Sprintf("%s_%016d", o.Incarnation, o.Count)
}

// MarshalText writes the offset as readers see it.
func (o Offset) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// UnmarshalText is ParseOffset.
func (o *Offset) UnmarshalText(text []byte) (err error) {
	*o, err = ParseOffset(string(text))
	return err
}

// Within returns the position that o means in the stream that ends at tail, or ErrOffsetGone.
func (o Offset) Within(tail Offset) (Offset, error) {
	switch {
	case o == Start:
		return Offset{Incarnation: tail.Incarnation}, nil
	case o == Now:
		return tail, nil
	case o.Incarnation != tail.Incarnation || o.Count < 0 || o.Count > tail.Count:
		return Offset{}, ErrOffsetGone
	}
	return o, nil
}
