// Package usagelimit reads a usage limit out of an error record, and decides what
// is due while it lasts. It has no I/O and no clock.
package usagelimit

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

// Kind says which allowance ran out.
type Kind string

// The kinds of limit.
const (
	Session Kind = "session"
	Weekly  Kind = "weekly"
	Spend   Kind = "spend"
	Other   Kind = "other"
)

// Limit is a usage limit that was hit.
type Limit struct {
	Kind Kind `json:"kind"`
	// ResetsAt is zero if the record does not say.
	ResetsAt time.Time `json:"resets_at,omitzero"`
}

var wording = regexp.MustCompile(`(?i)(usage|hour|session|weekly|spend) limit reached|(limit|cap) reached\W+resets|(hit|reached) your [\w .-]{0,30}limit|out of (extra )?usage`)

// Parse reports whether an error record is a usage limit; a plain 429 is not, nor is an answer that quotes one.
// A clock in its text is read as the next such time after at, in zone unless the text names one.
func Parse(f transcript.Failure, text string, at time.Time, zone *time.Location) (Limit, bool) {
	if f.Code == "" || !f.UsageLimit && !wording.MatchString(text) {
		return Limit{}, false
	}
	limit := Limit{Kind: cmp.Or(kindOf(f.LimitType), kindOf(text), Other), ResetsAt: f.ResetsAt}
	if limit.ResetsAt.IsZero() {
		limit.ResetsAt = resetTime(text, at, zone)
	}
	return limit, true
}

func kindOf(text string) Kind {
	has := func(word string) bool { return strings.Contains(strings.ToLower(text), word) }
	switch {
	case has("spend"), has("extra usage"), has("overage"):
		return Spend
	case has("seven_day"), has("weekly"):
		return Weekly
	case has("five_hour"), has("5-hour"), has("session"):
		return Session
	}
	return ""
}
