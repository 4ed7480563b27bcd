//go:build linux

package main

import (
	"context"
	"slices"
	"time"
)

const stopCommand = "/stop"

// stopATurn starts a turn that never ends by itself, and stops it, at times with another message waiting behind it.
// It does so only while nothing else is going on that a /stop would end.
func (p *person) stopATurn(ctx context.Context) {
	place := p.place.Load().name
	if !p.forbidRequests(place) {
		return
	}
	defer p.allowRequests(place)
	endless := p.compose("think for ever about %s")
	p.wantEndless(endless.token)
	p.send(endless)
	p.catchUp(ctx, 0)
	if !p.dropEndless(endless.token) {
		return
	}
	if p.dice.below(2) == 0 {
		p.say("%s")
	}
	stop := p.send(said{text: stopCommand})
	p.count(turnStopped)
	until(ctx, func() bool { return p.wasTaken(stop) })
}

// wasToBeStopped reports whether a message started an endless turn, for which a /stop was sent before some time.
func (e evidence) wasToBeStopped(m said, by time.Time) bool {
	isItsTurn := func(x exchange) bool { return x.isEndless && x.about == m.token }
	isItsStop := func(stop said) bool {
		return stop.place == m.place && stop.text == stopCommand && stop.at.After(m.at) && stop.at.Before(by)
	}
	return slices.ContainsFunc(e.exchanges, isItsTurn) && slices.ContainsFunc(e.said, isItsStop)
}
