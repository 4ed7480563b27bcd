//go:build linux

package main

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/front/missed"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

const (
	// sameBurst is how close together two messages are written that may change places.
	sameBurst = 500 * time.Millisecond
	// longestLook is how long after activity in its place a message that was never pushed may stay unfound.
	longestLook = 2 * time.Minute
)

// checkOrder checks that the model gets no chat message after one that was written later.
func (c *checker) checkOrder() {
	latest := map[placeName]said{}
	for _, x := range c.exchanges {
		for _, prompt := range x.prompts {
			m := c.messages[tokenIn(prompt)]
			if m.token == "" || m.atDesk || c.isReasonOfDenial(m, x) {
				continue
			}
			before := latest[m.place]
			isSwapOnItsWay := before.at.Sub(m.at) < sameBurst && !c.pushes[m.id].Drop
			c.require(!m.at.Before(before.at) || isSwapOnItsWay, disorder, "%s ran after %s, which was written later", m.token, before.token)
			if m.at.After(before.at) {
				latest[m.place] = m
			}
		}
	}
}

// wasOvertaken reports whether an offer is true: a later message had gone ahead, and a fault let it.
func (e evidence) wasOvertaken(m said, offer larksim.Message) bool {
	push := e.pushes[m.id]
	return slices.ContainsFunc(e.said, func(later said) bool {
		isLater := later.place == m.place && !later.atDesk && later.at.After(m.at) && later.at.Before(offer.Arrived)
		wasCutOff := slices.ContainsFunc(e.when(m.place, cutOff, noRoom), span{m.at, later.at.Add(transit)}.overlaps)
		return isLater && !e.wasOffered(later, offer.Arrived) && (push.Drop || push.Delay > 0 || wasCutOff)
	})
}

func (e evidence) wasOffered(m said, by time.Time) bool {
	return slices.ContainsFunc(e.posts, func(post larksim.Message) bool {
		return post.ReplyTo == m.id && isOffer(post) && !post.Arrived.After(by)
	})
}

// heardOf is when the daemon had to know that a message is for it.
func (e evidence) heardOf(m said) time.Time {
	push := e.pushes[m.id]
	if !push.Drop {
		return m.at.Add(push.Delay) // if its root has not come, that is fetched
	}
	heard := e.sweptAfter(m)
	for _, other := range e.said {
		if other.place != m.place || other.atDesk || !other.at.After(m.at) || e.pushes[other.id].Drop {
			continue
		}
		activity := other.at.Add(e.pushes[other.id].Delay)
		isReplyToIt := other.thread.root == m.id
		followsConnect := slices.ContainsFunc(e.when(m.place, cutOff), func(gap span) bool { return gap.to.After(m.at) && gap.to.Before(activity) })
		if !isReplyToIt && !followsConnect {
			activity = activity.Add(longestLook)
		}
		heard = missed.Sooner(heard, activity)
	}
	return heard
}

// sweptAfter is when the first sweep after a message was due. A start and
// the first reconnect of a daemon are swept at once, and later ones may share a sweep.
func (e evidence) sweptAfter(m said) time.Time {
	swept := forever
	var lastConnect time.Time
	reconnects := 0
	for _, gap := range e.when(m.place, cutOff) {
		reconnects++
		if slices.ContainsFunc(e.restarts, func(at time.Time) bool { return at.After(lastConnect) && !at.After(gap.to) }) {
			reconnects = 0
		}
		lastConnect = gap.to
		due := gap.to
		if reconnects > 1 {
			due = due.Add(missed.SweepPause)
		}
		if gap.to.After(m.at) {
			swept = missed.Sooner(swept, due)
		}
	}
	return swept
}
