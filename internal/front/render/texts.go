package render

import (
	"maps"

	"github.com/botmux/botmux/internal/chat"
)

// text is one sentence in both languages. {1}, {2} and so on stand for a phrase's arguments.
// It names an agent by one of the placeholders of agentNames.
//
// It is written for someone on a phone who has never seen the manual. Owners and operators
// are both "the administrator", and it names no key that a phone lacks.
type text struct{ en, zh string }

type sentences map[chat.Say]text

// texts has every sentence. Each texts_ file has those of one subject.
var texts = merge(
	sentences{chat.SayVerbatim: {"{1}", "{1}"}, chat.SaySeries: {"{1}, {2}", "{1}、{2}"}, chat.SayLines: {"{1}\n{2}", "{1}\n{2}"}},
	adoptTexts,
	agentTexts,
	clickTexts,
	commandTexts,
	helpTexts,
	joinTexts,
	limitTexts,
	listTexts,
	machineTexts,
	messageTexts,
	modeTexts,
	peopleTexts,
	placeTexts,
	processTexts,
	progressTexts,
	questionTexts,
	requestTexts,
	scheduleTexts,
	screenTexts,
	selfTestTexts,
	sessionTexts,
	skillTexts,
	statusTexts,
	timerTexts,
	turnTexts,
	waitTexts,
	webTexts,
	workTexts,
)

func merge(subjects ...sentences) sentences {
	all := sentences{}
	for _, subject := range subjects {
		maps.Copy(all, subject)
	}
	return all
}
