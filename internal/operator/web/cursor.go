package web

import (
	"math/rand/v2"
	"strconv"
	"time"
)

// The Durable Streams protocol defines a cursor as the number of intervals since its epoch.
var cursorEpoch = time.Date(2024, time.October, 9, 0, 0, 0, 0, time.UTC)

const (
	cursorInterval = 20 * time.Second
	// maxCursorJump is the most that is added to a reader's cursor that is not behind ours.
	maxCursorJump = 180
	// cursorBits leaves room for that addition in an int64.
	cursorBits = 63
)

// cursor returns a number that the reader puts in its next URL, so that no cache
// answers a live read with an earlier response. It says nothing about the position.
func (req *streamRequest) cursor() string {
	cursor := int64(time.Since(cursorEpoch) / cursorInterval)
	theirs, err := strconv.ParseInt(req.r.URL.Query().Get("cursor"), 10, cursorBits)
	if err == nil && theirs >= cursor {
		cursor = theirs + 1 + rand.Int64N(maxCursorJump)
	}
	return strconv.FormatInt(cursor, 10)
}
