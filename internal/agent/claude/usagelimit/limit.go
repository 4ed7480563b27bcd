// Package usagelimit reads a usage limit out of one of Claude's error records.
// It has no I/O and no clock.
package usagelimit

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/transcript"
)

// wording matches Claude Code's own words for a usage limit.
var wording = regexp.MustCompile(`(?i)(usage|hour|session|weekly|spend) limit reached|(limit|cap) reached\W+resets|` +
	`(hit|reached) your [\w .-]{0,30}limit|out of (extra )?usage`)

// Parse reports whether an error record is a usage limit. A plain 429 is not, nor is an answer that quotes one.
// A time of day in the text means the next such time after at. It is in zone, unless the text names another.
func Parse(f transcript.Failure, text string, at time.Time, zone *time.Location) (agent.Limit, bool) {
	if f.Code == "" {
		return agent.Limit{}, false
	}
	isCertain := f.UsageLimit || wording.MatchString(text)
	if !isCertain && !isQuota(text) {
		return agent.Limit{}, false
	}
	limit := agent.Limit{Kind: cmp.Or(kindOf(f.LimitType), agent.LimitOther), ResetsAt: f.ResetsAt}
	if limit.ResetsAt.IsZero() {
		limit.ResetsAt = resetTime(text, at, zone)
	}
	// The kinds of limit are Claude's own. A gateway's "weekly limit" is not one of them.
	if isCertain && !isRelayed(text) {
		limit.Kind = cmp.Or(kindOf(f.LimitType), kindOf(text), agent.LimitOther)
		return limit, true
	}
	// A quota that comes with another status and no reset, such as an unpaid bill, is an ordinary failure.
	willPass := isCertain || f.Code == transcript.CodeRateLimited || !limit.ResetsAt.IsZero()
	isOnlyTooFast := !f.UsageLimit && isThrottling(text)
	if !willPass || isOnlyTooFast {
		return agent.Limit{}, false
	}
	return limit, true
}

func kindOf(text string) agent.LimitKind {
	has := func(word string) bool { return strings.Contains(strings.ToLower(text), word) }
	switch {
	case has("spend"), has("extra usage"), has("overage"):
		return agent.LimitSpend
	case has("seven_day"), has("weekly"):
		return agent.LimitWeekly
	case has("five_hour"), has("5-hour"), has("session"):
		return agent.LimitSession
	}
	return ""
}
