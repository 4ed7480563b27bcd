//go:build linux

package main

import (
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

const (
	// longestSilence is the time that the sixth promise allows.
	longestSilence = 15 * time.Second
	// delivery is how long a notice may be on its way. Its cause can end meanwhile.
	delivery = 2 * time.Second
	// redraw is how long a screen may still show what is over.
	redraw = 500 * time.Millisecond
)

// reason is a notice that says why something waits.
type reason struct {
	say chat.Say
	// trueWhen lists the conditions of which one must hold. It is empty if the notice only says that Claude
	// has not got as far as the message, which is true of every message that the model does not have.
	trueWhen []condition
}

var (
	// accusations send a person to the terminal, so each one is a breach if it is not true.
	accusations = []reason{
		{chat.SayHeldDraft, []condition{drafting}},
		{chat.SayHeldSecondDraft, []condition{drafting}},
		{chat.SayHeldDialog, []condition{asking}},
		{chat.SayHeldTerminal, []condition{asking}},
		{chat.SayWaitsAtTerminal, []condition{asking}},
		{chat.SayMachineAway, []condition{hostAway}},
	}
	reasons = append([]reason{
		{chat.SayHeldAway, []condition{agentDeaf, tmuxDeaf}},
		{chat.SayHeldTooSmall, []condition{paneSmall}},
		{chat.SayHeldUnreadable, []condition{paneSmall, agentDeaf}},
		{say: chat.SayHeldStart},
		{say: chat.SayHeldMoving},
		{say: chat.SayHeldBusy},
		{say: chat.SayHeldCommand},
		{say: chat.SayHeldNotShown},
		{say: chat.SayHeldUnknown},
		{say: chat.SayLinkSlow},
	}, accusations...)
)

// checkSilences checks that nothing waits for long without a true reason or a card in its thread.
func (c *checker) checkSilences() {
	ended := c.endsOfWaits()
	for _, m := range c.said {
		if !m.atDesk {
			c.checkSilenceOfMessage(m, ended)
		}
	}
	for _, place := range c.places {
		for _, r := range c.requests(place) {
			c.checkSilenceOfRequest(place, r)
		}
	}
}

// endsOfWaits is when each message reached the model, or got a notice instead.
func (f *facts) endsOfWaits() map[chat.MessageID]time.Time {
	ended := map[chat.MessageID]time.Time{}
	end := func(id chat.MessageID, at time.Time) {
		if first, isKnown := ended[id]; !isKnown || at.Before(first) {
			ended[id] = at
		}
	}
	for _, x := range f.exchanges {
		for _, prompt := range x.prompts {
			if t := tokenIn(prompt); t != "" {
				end(f.messages[t].id, x.at)
			}
		}
	}
	for _, post := range f.posts {
		if verdictOf(post) != "" {
			end(post.ReplyTo, post.Arrived)
		}
	}
	return ended
}

func (c *checker) checkSilenceOfMessage(m said, ended map[chat.MessageID]time.Time) {
	wait := span{c.heardOf(m), c.taken}
	if at, hasEnded := ended[m.id]; hasEnded {
		wait.to = at
	}
	if at, isOnCard := c.denialBy(m); isOnCard {
		wait.to = at
	}
	if wait.length() <= longestSilence {
		return
	}
	explained := slices.Concat(c.openCards(m.place), c.progressCards(m.place), c.explained(m.place, m.at, reasons))
	c.requireNoSilence(m.place, string(m.token)+" "+string(m.id), wait, explained, cutOff, noRoom)
}

// checkSilenceOfRequest excuses a stall: a stalled Claude is not waiting for anybody, and may not even have shown its request.
func (c *checker) checkSilenceOfRequest(place placeName, r request) {
	c.require(!r.isOpen(), loss, "%s in %s is never answered", r.name(), place)
	wait := r.span
	if r.isOpen() {
		wait.to = c.taken
	}
	if wait.length() <= longestSilence {
		return
	}
	// Without a hook, Claude shows one request at a time. The card of another then says what it waits for.
	explained := slices.Concat(c.openCards(place), c.explained(place, r.from, accusations))
	c.requireNoSilence(place, r.name(), wait, explained, cutOff, noRoom, agentDeaf)
}

func (c *checker) requireNoSilence(place placeName, what string, wait span, explained []span, excuses ...condition) {
	excused := slices.Concat(c.when(place, excuses...), c.linkDown(place)) // checkAbsences checks those times
	for _, quiet := range wait.without(explained) {
		length := quiet.lengthWithout(excused)
		c.require(length <= longestSilence, silent, "%s in %s waited from %s to %s with no true reason, of which %s count",
			what, place, clock(quiet.from), clock(quiet.to), length.Round(time.Millisecond))
	}
}

// explained returns the times in which a reason, told after since, was true.
func (f *facts) explained(place placeName, since time.Time, accepted []reason) (spans []span) {
	for _, v := range f.versionsIn(place) {
		for _, r := range accepted {
			if v.Arrived.Before(since) && len(v.Buttons) == 0 || !says(v.Text, r.say) {
				continue
			}
			told := span{v.Arrived, forever}
			if v.Arrived.Before(since) { // a card speaks for later messages too, while it is open
				told.to = f.closedAt(v)
			}
			if len(r.trueWhen) == 0 {
				spans = append(spans, told)
				continue
			}
			causes := f.when(place, r.trueWhen...)
			spans = append(spans, whileTrue(told, causes)...)
			if onItsWay := (span{v.Arrived.Add(-delivery), v.Arrived}); slices.ContainsFunc(causes, onItsWay.overlaps) {
				spans = append(spans, span{v.Arrived, v.Arrived.Add(time.Millisecond)})
			}
		}
	}
	return spans
}

// whileTrue returns the parts of a span in which any of the causes held.
func whileTrue(told span, causes []span) []span { return told.without(told.without(causes)) }

// openCards returns the times in which the thread had a card to answer, for a request that was open.
func (f *facts) openCards(place placeName) (spans []span) {
	requests := f.requests(place)
	for _, v := range f.versionsIn(place) {
		for _, r := range requests {
			if len(v.Buttons) > 0 && says(v.Text, chat.SayAskCommand) && strings.Contains(v.Text, r.name()) {
				spans = append(spans, whileTrue(span{v.Arrived, f.closedAt(v)}, []span{r.span})...)
			}
		}
	}
	return spans
}

// progressCards returns the times in which a card said that Claude is working, as it is when it has a message in its queue.
func (f *facts) progressCards(place placeName) (spans []span) {
	for _, v := range f.versionsIn(place) {
		if len(v.Buttons) > 0 && says(v.Text, chat.SayWorking) {
			spans = append(spans, span{v.Arrived, f.closedAt(v)})
		}
	}
	return spans
}

// checkReasons checks that no notice tells of a draft or a question that was not there.
func (c *checker) checkReasons() {
	for _, r := range accusations {
		told := map[chat.MessageID]bool{} // a card keeps its words when it is closed
		for _, v := range c.versions {
			isCopy := says(v.Text, chat.SayCopyOfPrivate) || says(v.Text, chat.SayCopyOfGroup) // its original is checked
			if told[v.ID] || isCopy || !says(v.Text, r.say) {
				continue
			}
			told[v.ID] = true
			c.require(c.wasTrue(r, v), untrue, "%s in %s says %q, though never just then: %s", v.ID, c.placeOf(v), r.say, r.trueWhen[0])
		}
	}
}

// wasTrue reports whether a reason held before its notice: after the message that it answers, and no longer ago than a notice may take.
func (f *facts) wasTrue(r reason, notice larksim.Message) bool {
	place := f.placeOf(notice)
	var sent time.Time
	if i := slices.IndexFunc(f.said, func(m said) bool { return m.id == notice.ReplyTo }); i >= 0 {
		sent = f.said[i].at
	}
	return slices.ContainsFunc(f.when(place, r.trueWhen...), func(cause span) bool {
		cause.to = f.redrawnAfter(place, cause.to)
		age := span{cause.to, notice.Arrived}.lengthWithout(slices.Concat(f.when(place, cutOff, noRoom), f.linkDown(place)))
		if r.say == chat.SayMachineAway { // the host is away until it has found the front again, which a front that keeps dying puts off
			return cause.from.Before(notice.Arrived) && age <= longestSilence
		}
		return cause.overlaps(span{sent.Add(-redraw), notice.Arrived}) && age <= longestSilence
	})
}

// redrawnAfter is t, unless Claude stalled before it could draw what changed then. Its screen shows the old state until the stall ends.
func (e evidence) redrawnAfter(place placeName, t time.Time) time.Time {
	for _, stall := range e.when(place, agentDeaf) {
		if stall.overlaps(span{t, t.Add(redraw)}) {
			return stall.to
		}
	}
	return t
}
