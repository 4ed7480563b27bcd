//go:build linux

package main

import (
	"fmt"
	"slices"
)

// request is a tool call that needs a permission. It lasts until the model hears the answer, or that Claude dies.
type request struct {
	span
	number int
}

// name is the word by which its command differs from all others.
func (r request) name() string { return fmt.Sprintf("request%d.", r.number) }

func (r request) command() string { return fmt.Sprintf("echo %s %s | tee %[1]s", toolMark, r.name()) }

func (r request) isOpen() bool { return r.to.Equal(forever) }

// requests finds those of a conversation in what the model said.
func (e evidence) requests(place placeName) (found []request) {
	for i, x := range e.exchanges {
		if x.request != 0 && x.about.place() == place {
			found = append(found, e.requestOf(x, e.exchanges[i+1:]))
		}
	}
	return found
}

func (e evidence) requestOf(x exchange, later []exchange) request {
	r := request{span{x.at.Add(x.thought), forever}, x.request}
	place := x.about.place()
	wasAnswered := false
	next := slices.IndexFunc(later, func(y exchange) bool { return y.about.place() == place && y.errand == x.errand })
	if next >= 0 {
		r.to = later[next].at
		wasAnswered = len(later[next].results) > 0
	}
	for _, d := range e.deaths {
		wasLastWord := d.at.After(x.at.Add(-transit)) && !wasAnswered
		endsIt := d.at.After(x.at) || wasLastWord
		if d.place == place && endsIt && d.at.Before(r.to) {
			r.to = d.at
		}
	}
	if r.to.Before(r.from) {
		r.to = r.from
	}
	return r
}

// hasSubagents reports whether a subagent of the conversation is yet to get the answer to its request.
func (e evidence) hasSubagents(place placeName) bool {
	finished := 0
	for _, x := range slices.Backward(e.exchanges) {
		switch {
		case x.about.place() != place:
		case x.errand != "" && len(x.results) > 0:
			finished++
		case x.launches > 0:
			return finished < x.launches && !e.died(place, x.at, forever)
		}
	}
	return false
}

// mayShowDialog reports whether an Enter at the conversation's terminal could answer a question, now or in a moment.
func (e evidence) mayShowDialog(place placeName) bool {
	return e.hasSubagents(place) || slices.ContainsFunc(e.requests(place), request.isOpen)
}
