//go:build linux

package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// facts is the evidence with indexes that say what belongs to which conversation.
// Its methods, like those of evidence, only say what happened. The checker judges that.
type facts struct {
	evidence
	messages map[token]said
	places   map[thread]placeName
	// placesOfCopies has the conversation of each card that was copied to the owner's direct chat.
	placesOfCopies map[chat.MessageID]placeName
}

func newFacts(e evidence) *facts {
	f := &facts{evidence: e, messages: map[token]said{}, places: map[thread]placeName{}}
	for _, m := range e.said {
		f.messages[m.token] = m
		f.places[m.thread] = m.place
	}
	f.placeCopies()
	return f
}

func (f *facts) placeOf(post larksim.Message) placeName {
	return cmp.Or(f.placesOfCopies[post.ID], f.places[threadOf(post)])
}

// placeCopies counts the owner's copy of a card to the conversation that has the card itself.
func (f *facts) placeCopies() {
	f.placesOfCopies = map[chat.MessageID]placeName{}
	placesOfCards := map[chat.CardID]placeName{}
	for _, v := range f.versions {
		if place := f.placeOf(v); len(v.Buttons) > 0 && place != "" {
			placesOfCards[v.Buttons[0].Card] = place
		}
	}
	for _, v := range f.versions {
		if v.Chat != larksim.DirectChat(rig.Owner) {
			continue
		}
		switch {
		case len(v.Buttons) > 0:
			f.placesOfCopies[v.ID] = cmp.Or(placesOfCards[v.Buttons[0].Card], f.placesOfCopies[v.ID], f.placeOfAsker(v))
		case says(v.Text, chat.SayCopyOfGroup), says(v.Text, chat.SayCopyOfPrivate):
			f.placesOfCopies[v.ID] = cmp.Or(f.placesOfCopies[v.ID], f.placeOfAsker(v))
		}
	}
}

var personID = regexp.MustCompile(`ou_person\d+`)

// placeOfAsker is where the person whom a copy names has spoken last. It is for a copy that no button ties to its card.
// Either the card was spent before it reached its own thread, or Lark took the copy only as text.
func (e evidence) placeOfAsker(copied larksim.Message) placeName {
	asker := chat.UserID(personID.FindString(copied.Text))
	for _, m := range slices.Backward(e.said) {
		if m.from == asker && m.at.Before(copied.Arrived) {
			return m.place
		}
	}
	return ""
}

func (e evidence) everSays(post chat.MessageID, say chat.Say) bool {
	return slices.ContainsFunc(e.versions, func(v larksim.Message) bool { return v.ID == post && says(v.Text, say) })
}

// denialBy returns when a card in a message's thread first showed that the message has denied its request.
func (f *facts) denialBy(m said) (at time.Time, found bool) {
	for _, v := range f.versionsIn(m.place) {
		if m.token != "" && says(v.Text, chat.SayWroteInstead) && strings.Contains(v.Text, string(m.token)) {
			return v.Arrived, true
		}
	}
	return time.Time{}, false
}

func (e evidence) died(place placeName, from, until time.Time) bool {
	return slices.ContainsFunc(e.deaths, func(d death) bool { return d.place == place && d.at.After(from) && d.at.Before(until) })
}

// lastAlive is when the model last heard from a message's agent before the message was sent.
func (e evidence) lastAlive(m said) (at time.Time) {
	for _, x := range e.exchanges {
		if x.about.place() == m.place && x.at.Before(m.at) {
			at = x.at
		}
	}
	return at
}

// writtenBy is when the agent must have written the model's reply to its transcript. A stall puts that off.
func (e evidence) writtenBy(x exchange) time.Time {
	writing := span{x.at, x.at.Add(x.thought + flush)}
	for _, stall := range e.when(x.about.place(), agentDeaf) {
		if stall.overlaps(writing) && stall.to.Add(flush).After(writing.to) {
			writing.to = stall.to.Add(flush)
		}
	}
	return writing.to
}

// wasCutAtDesk reports whether words typed at the desk came into a turn of Codex's, which then drops the reply that it waits for.
func (f *facts) wasCutAtDesk(x exchange, later []exchange) bool {
	next := slices.IndexFunc(later, func(y exchange) bool { return f.isOfCodex && y.turn == x.turn })
	return next >= 0 && slices.ContainsFunc(later[next].prompts, func(prompt string) bool { return f.messages[tokenIn(prompt)].atDesk })
}

func (f *facts) versionsIn(place placeName) (versions []larksim.Message) {
	for _, v := range f.versions {
		if f.placeOf(v) == place {
			versions = append(versions, v)
		}
	}
	return versions
}

// closedAt is when a version of a card was followed by one without buttons.
func (e evidence) closedAt(card larksim.Message) time.Time {
	for _, v := range e.versions {
		if v.ID == card.ID && v.Arrived.After(card.Arrived) && len(v.Buttons) == 0 {
			return v.Arrived
		}
	}
	return forever
}
