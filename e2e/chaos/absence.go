//go:build linux

package main

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/missed"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// reconnect is how long a host takes to find the front again, once both are there: a dial that was under way, and the pause after it.
const reconnect = 8 * time.Second

// linkDown returns the times in which nothing could cross between a place's host and the front.
func (e evidence) linkDown(place placeName) (spans []span) {
	if e.machines[place] == "" {
		return nil
	}
	for _, away := range e.when(place, hostAway) {
		spans = append(spans, span{away.from, away.to.Add(findAgain(away))})
	}
	for _, restart := range e.restarts {
		spans = append(spans, span{restart, restart.Add(quickReconnect)})
	}
	return spans
}

// quickReconnect is the longest pause between two dials.
const quickReconnect = 2500 * time.Millisecond

// findAgain is longer after an absence in which the connection was given up.
func findAgain(away span) time.Duration {
	return min(max(away.length(), quickReconnect), reconnect)
}

// checkAbsences checks that a message whose host is away is told so in time. A front that has just started has to wait for the host anew.
func (c *checker) checkAbsences() {
	ended := c.endsOfWaits()
	for _, m := range c.said {
		if m.atDesk {
			continue
		}
		wait := span{c.heardOf(m), c.toldOfAbsence(m)}
		if at, hasEnded := ended[m.id]; hasEnded {
			wait.to = missed.Sooner(wait.to, c.settledAt(m, at))
		}
		if at, isOnCard := c.denialBy(m); isOnCard {
			wait.to = missed.Sooner(wait.to, at)
		}
		var restarts []span
		for _, at := range c.restarts {
			restarts = append(restarts, span{at, at.Add(time.Millisecond)})
		}
		for _, away := range whileTrue(wait, c.when(m.place, hostAway)) {
			for _, quiet := range away.without(restarts) {
				length := quiet.lengthWithout(c.when(m.place, cutOff, noRoom))
				c.require(length <= longestSilence, silent, "%s %s in %s was not told from %s to %s that its host is away", m.token, m.id, m.place, clock(quiet.from), clock(quiet.to))
			}
		}
	}
}

// settledAt is when the sender saw an outcome, for a message that reached the model at some time. Until then it is still waiting for its host.
func (f *facts) settledAt(m said, reached time.Time) time.Time {
	for _, post := range f.posts {
		isOutcome := len(marksIn(post.Text)) > 0 || verdictOf(post) != ""
		if isOutcome && f.placeOf(post) == m.place && !post.Arrived.Before(reached) {
			return post.Arrived
		}
	}
	return reached
}

// toldOfAbsence is when a message's thread first heard, after it, that the host is away.
func (f *facts) toldOfAbsence(m said) time.Time {
	i := slices.IndexFunc(f.posts, func(post larksim.Message) bool {
		return f.placeOf(post) == m.place && post.Arrived.After(m.at) && says(post.Text, chat.SayMachineAway)
	})
	if i < 0 {
		return f.taken
	}
	return f.posts[i].Arrived
}
