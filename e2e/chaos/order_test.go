//go:build linux

package main

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// correctedAt adds a second message, which the model gets at once and before any other.
func (h *history) correctedAt(at time.Time) *history {
	m := said{at: at, place: here, token: "p0c0m2.", text: "p0c0m2.", id: "om_correction"}
	h.said = append(h.said, m)
	request := exchange{at: at, prompts: []string{"[lark:abc124] " + m.text}, about: m.token, answer: 2}
	h.exchanges = append([]exchange{request}, h.exchanges...)
	h.posts = append(h.posts, larksim.Message{ReplyTo: m.id, Text: answerText("2"), Arrived: at})
	return h
}

func (h *history) pushed(fault larksim.PushFault) *history {
	h.pushes = map[chat.MessageID]larksim.PushFault{messageID: fault}
	return h
}

func TestLateMessages(t *testing.T) {
	dropped := larksim.PushFault{Drop: true}
	delayed := larksim.PushFault{Delay: time.Second}
	justAfter := second(0).Add(20 * time.Millisecond)
	offeredAt := func(at int) *history { return sent().tells(at, chat.SayOvertaken) }
	flapping := func(h *history) *history { return h.pushed(dropped).while(cutOff, -6, -5).while(cutOff, 9, 10) }
	restart := func(e *evidence) { e.restarts = []time.Time{second(9)} }

	for name, c := range map[string]struct {
		history *history
		want    []breach
	}{
		"one that runs after its correction": {waitsUntil(5).pushed(dropped).correctedAt(second(1)), []breach{disorder}},
		"even right behind it":               {waitsUntil(5).pushed(dropped).correctedAt(justAfter), []breach{disorder}},
		"two that change places on the way":  {waitsUntil(1).pushed(delayed).correctedAt(justAfter), nil},
		"an offer":                           {offeredAt(130).pushed(dropped).correctedAt(second(1)), nil},
		"an offer after the look was due":    {offeredAt(140).pushed(dropped).correctedAt(second(1)), []breach{silent}},
		"an offer with nothing later":        {offeredAt(5).pushed(dropped), []breach{loss}},
		"an offer of one that came in time":  {offeredAt(5).correctedAt(second(1)), []breach{loss}},
		"reconnects share a sweep":           {flapping(waitsUntil(60)), nil},
		"which is not put off for long":      {flapping(waitsUntil(75)), []breach{silent}},
		"nor past a message in its place":    {flapping(offeredAt(60)).correctedAt(second(11)), []breach{silent}},
		"and a start shares none":            {flapping(waitsUntil(60)).with(restart), []breach{silent}},
	} {
		t.Run(name, func(t *testing.T) { wantBreaches(t, c.want, c.history.evidence) })
	}
}

func TestARootThatIsNeverPushedIsHeardOfWithItsReply(t *testing.T) {
	root := said{at: second(0), place: here, id: "om_root"}
	reply := said{at: second(1), place: here, id: "om_reply", thread: thread{root: root.id}}
	e := (&history{}).while(cutOff, 19, 20).evidence
	e.said = []said{root, reply}
	e.pushes = map[chat.MessageID]larksim.PushFault{root.id: {Drop: true}}
	for _, m := range e.said {
		if got := e.heardOf(m); !got.Equal(reply.at) {
			t.Errorf("%s is heard of at %s", m.id, clock(got))
		}
	}
}
