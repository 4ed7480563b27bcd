//go:build linux

package main

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// history is one message, which reaches the model after some seconds and is answered. The methods add what happened meanwhile.
type history struct{ evidence }

const (
	here      placeName      = "p0c0"
	message   token          = "p0c0m1."
	messageID chat.MessageID = "om_message"
)

func second(n int) time.Time { return time.Date(2026, time.January, 1, 0, 0, n, 0, time.UTC) }

func answerText(number string) string {
	return answerMark + number + "start Done. " + answerMark + number + "end"
}

func sent() *history {
	m := said{at: second(0), place: here, token: message, text: string(message), id: messageID}
	return &history{evidence{said: []said{m}, taken: second(100)}}
}

func waitsUntil(reached int) *history {
	h := sent()
	h.exchanges = []exchange{{at: second(reached), prompts: []string{"[lark:abc123] " + string(message)}, about: message, answer: 1}}
	return h.post(reached, "om_answer", answerText("1"))
}

// asksUntil has subagents ask from second 0. Their requests are numbered from 1.
func asksUntil(answered ...int) *history {
	h := waitsUntil(0)
	for i, at := range answered {
		errand := string(rune('a' + i))
		h.exchanges = append(h.exchanges,
			exchange{at: second(0), about: message, errand: errand, request: i + 1},
			exchange{at: second(at), about: message, errand: errand, results: []string{"denied"}})
	}
	return h
}

func (h *history) post(at int, id chat.MessageID, text string, buttons ...larksim.Button) *history {
	post := larksim.Message{ID: id, ReplyTo: messageID, Text: text, Arrived: second(at), Buttons: buttons}
	h.posts = append(h.posts, post)
	h.versions = append(h.versions, post)
	return h
}

func (h *history) tells(at int, say chat.Say) *history {
	return h.post(at, chat.MessageID("om_"+say), label(say))
}

func (h *history) card(from, to, number int) *history {
	name := request{number: number}.name()
	text := english.Phrase(chat.SayAskCommand.With(chat.Text("make"), chat.Text("work"))) + "\n" + name
	return h.post(from, chat.MessageID(name), text, larksim.Button{Label: label(chat.SayDeny)}).post(to, chat.MessageID(name), text)
}

func (h *history) while(c condition, from, to int) *history {
	h.spells = append(h.spells, spell{span: span{second(from), second(to)}, condition: c, place: here})
	return h
}

// hostAwayUntil puts the conversation on a host, which is away at first.
func (h *history) hostAwayUntil(to int) *history {
	h.machines = map[placeName]machineName{here: "host0"}
	return h.while(hostAway, 0, to)
}

func (h *history) with(change func(*evidence)) *history {
	change(&h.evidence)
	return h
}

func TestTheSixthPromise(t *testing.T) {
	dropEvent := func(e *evidence) { e.pushes = map[chat.MessageID]larksim.PushFault{messageID: {Drop: true}} }
	misplaceNotice := func(e *evidence) { e.versions[len(e.versions)-1].Chat = "oc_other" }
	moveSpell := func(e *evidence) { e.spells[0].place = "p1c0" }
	loseAnswer := func(e *evidence) { e.exchanges = e.exchanges[:len(e.exchanges)-1] }
	restartFront := func(e *evidence) { e.restarts = []time.Time{second(8)} }
	kill := func(e *evidence) { e.deaths = []death{{second(5), here}} }

	for name, c := range map[string]struct {
		history *history
		want    []breach
	}{
		"a short wait":                      {waitsUntil(15), nil},
		"a long wait":                       {waitsUntil(16), []breach{silent}},
		"an outage does not count":          {waitsUntil(25).while(cutOff, 5, 15), nil},
		"nor does a full disk":              {waitsUntil(25).while(noRoom, 5, 15), nil},
		"the times around an outage add up": {waitsUntil(26).while(cutOff, 8, 18), []breach{silent}},
		"two excuses at once count once":    {waitsUntil(26).while(cutOff, 5, 15).while(noRoom, 6, 14), []breach{silent}},
		"a stall is no excuse":              {waitsUntil(20).while(agentDeaf, 0, 20).while(tmuxDeaf, 0, 7), []breach{silent}},
		"a dropped event is found late":     {waitsUntil(30).with(dropEvent).while(cutOff, 19, 20), nil},
		"and waits from then":               {waitsUntil(40).with(dropEvent).while(cutOff, 19, 20), []breach{silent}},

		"a host that is away, and told": {waitsUntil(90).hostAwayUntil(85).tells(10, chat.SayMachineAway), nil},
		"a host that is away, untold":   {waitsUntil(90).hostAwayUntil(85), []breach{silent}},
		"one that is told late":         {waitsUntil(90).hostAwayUntil(85).tells(16, chat.SayMachineAway), []breach{silent}},
		"one that a new front tells":    {waitsUntil(90).hostAwayUntil(85).with(restartFront).tells(18, chat.SayMachineAway), nil},
		"one that has long been back":   {waitsUntil(90).hostAwayUntil(60).tells(10, chat.SayMachineAway), []breach{silent}},
		"one that was never away":       {waitsUntil(5).tells(3, chat.SayMachineAway), []breach{untrue}},

		"a true reason":              {waitsUntil(60).while(agentDeaf, 0, 60).tells(10, chat.SayHeldAway), nil},
		"a late reason":              {waitsUntil(60).while(agentDeaf, 0, 60).tells(16, chat.SayHeldAway), []breach{silent}},
		"a wrong reason":             {waitsUntil(60).while(agentDeaf, 0, 60).tells(10, chat.SayHeldTooSmall), []breach{silent}},
		"a reason in another thread": {waitsUntil(60).while(agentDeaf, 0, 60).tells(10, chat.SayHeldAway).with(misplaceNotice), []breach{silent}},
		"a reason that has passed":   {waitsUntil(60).while(drafting, 0, 20).tells(2, chat.SayHeldDraft), []breach{silent}},
		"one that passed on its way": {waitsUntil(20).while(agentDeaf, 0, 9).tells(10, chat.SayHeldAway), nil},
		"is good for no longer":      {waitsUntil(26).while(agentDeaf, 0, 9).tells(10, chat.SayHeldAway), []breach{silent}},
		"one that had passed before": {waitsUntil(20).while(agentDeaf, 0, 7).tells(10, chat.SayHeldAway), []breach{silent}},
		"the last resort":            {waitsUntil(60).tells(10, chat.SayHeldUnknown), nil},

		"a draft that was there":         {waitsUntil(5).while(drafting, 0, 2).tells(3, chat.SayHeldDraft), nil},
		"a draft that never was":         {waitsUntil(5).tells(3, chat.SayHeldDraft), []breach{untrue}},
		"a draft before the message":     {waitsUntil(5).while(drafting, -4, -2).tells(3, chat.SayHeldDraft), []breach{untrue}},
		"one that a stall kept drawn":    {waitsUntil(5).while(drafting, -4, -2).while(agentDeaf, -2, 4).tells(3, chat.SayHeldDraft), nil},
		"one that was gone by the stall": {waitsUntil(5).while(drafting, -4, -2).while(agentDeaf, -1, 4).tells(3, chat.SayHeldDraft), []breach{untrue}},
		"a draft in another pane":        {waitsUntil(5).while(drafting, 0, 4).with(moveSpell).tells(3, chat.SayHeldDraft), []breach{untrue}},
		"a question that was there":      {asksUntil(5).tells(3, chat.SayHeldDialog), nil},
		"a question that never was":      {waitsUntil(5).tells(3, chat.SayHeldDialog), []breach{untrue}},
		"a question that is long over":   {asksUntil(5).tells(30, chat.SayHeldDialog), []breach{untrue}},
		"a request with its card":        {asksUntil(60).card(2, 60, 1), nil},
		"a request with no card":         {asksUntil(16), []breach{silent}},
		"a card that is closed early":    {asksUntil(60).card(2, 5, 1), []breach{silent}},
		"a request behind another":       {asksUntil(30, 40).card(2, 30, 1).card(32, 40, 2), nil},
		"a request left behind another":  {asksUntil(30, 50).card(2, 50, 1), []breach{silent}},
		"a request of a stalled Claude":  {asksUntil(25).while(agentDeaf, 0, 20), nil},
		"a request that never ends":      {asksUntil(60).with(loseAnswer), []breach{loss, silent}},
		"a request of a killed Claude":   {asksUntil(60).with(loseAnswer).with(kill), nil},

		"a message that the desk took":   {sent().while(colliding, 0, 3).tells(4, chat.SayMislaid), nil},
		"a message that nobody took":     {sent().while(drafting, 0, 3).tells(4, chat.SayMislaid), []breach{loss}},
		"a desk that was busy earlier":   {sent().while(colliding, -5, -1).tells(4, chat.SayMislaid), []breach{loss}},
		"a notice as well as the answer": {waitsUntil(3).while(colliding, 0, 3).tells(4, chat.SayMislaid), []breach{duplicate}},
		"a refusal that ends the turn":   {sent().post(1, "om_card", "@ou_owner chose: No").tells(2, chat.SayInterrupted), []breach{loss}},
	} {
		t.Run(name, func(t *testing.T) { wantBreaches(t, c.want, c.history.evidence) })
	}
}
