//go:build linux

package main

import (
	"slices"
	"time"
)

// condition is a state of the world that the harness brings about or sees.
type condition string

// These hold for all conversations at once, or for all of one host.
const (
	cutOff   condition = "the daemon is down or has no connection to Lark"
	noRoom   condition = "the disk is full"
	tmuxDeaf condition = "tmux is stalled"
	hungUp   condition = "tmux is killed, and a Codex of its has yet to end"
	hostAway condition = "the host's daemon is down or its cable is unplugged"
)

// These hold for one.
const (
	agentDeaf  condition = "the agent is stalled"
	screenDeaf condition = "Codex's terminal UI is stalled"
	paneSmall  condition = "the pane is small"
	drafting   condition = "the box holds a person's text"
	colliding  condition = "a person types into the box together with botmux"
	asking     condition = "the agent asks for a permission"
)

// forever is the end of a span that has not ended.
var forever = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// span is a stretch of time.
type span struct{ from, to time.Time }

func (s span) overlaps(other span) bool { return !s.from.After(other.to) && !other.from.After(s.to) }

func (s span) length() time.Duration { return s.to.Sub(s.from) }

// without returns the parts of s that none of the others cover.
func (s span) without(others []span) (parts []span) {
	others = slices.SortedFunc(slices.Values(others), func(a, b span) int { return a.from.Compare(b.from) })
	for _, other := range others {
		if !s.overlaps(other) {
			continue
		}
		if other.from.After(s.from) {
			parts = append(parts, span{s.from, other.from})
		}
		s.from = other.to
	}
	if s.from.Before(s.to) {
		parts = append(parts, s)
	}
	return parts
}

// lengthWithout is how long s lasts, not counting the others.
func (s span) lengthWithout(others []span) (length time.Duration) {
	for _, part := range s.without(others) {
		length += part.length()
	}
	return length
}

// spell is a time in which a condition held. It has no place and no machine if it held everywhere.
type spell struct {
	span
	condition condition
	place     placeName
	machine   machineName
}

// when returns the times in which any of the conditions held in a place.
func (e evidence) when(place placeName, conditions ...condition) (spans []span) {
	for _, s := range e.spells {
		isHere := (s.place == "" || s.place == place) && (s.machine == "" || s.machine == e.machines[place])
		if isHere && slices.Contains(conditions, s.condition) {
			spans = append(spans, s.span)
		}
	}
	if slices.Contains(conditions, asking) {
		for _, r := range e.requests(place) {
			spans = append(spans, r.span)
		}
	}
	return spans
}
