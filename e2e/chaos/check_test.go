//go:build linux

package main

import (
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

func TestACopyOfAScreenMustShowItsAskersAnswers(t *testing.T) {
	copyNaming := func(asker chat.UserID, buttons []larksim.Button) evidence {
		h := waitsUntil(1)
		h.said[0].from = userOf(0)
		text := label(chat.SayScreenTitle) + answerText("1") + english.Phrase(chat.SayCopyOfPrivate.With(chat.Text(string(asker))))
		copied := larksim.Message{ID: "om_copy", Chat: larksim.DirectChat(rig.Owner), Text: text, Arrived: second(2), Buttons: buttons}
		h.versions = append(h.versions, copied)
		return h.evidence
	}
	for _, buttons := range [][]larksim.Button{nil, {{Card: "spent"}}} {
		wantBreaches(t, nil, copyNaming(userOf(0), buttons))
		wantBreaches(t, []breach{leak}, copyNaming(userOf(1), buttons))
	}
}

// A patch gives a screen new buttons. The next patch can overtake it in the card's own thread.
func TestACopyKeepsItsConversationThroughAPatchThatOnlyItGets(t *testing.T) {
	h := waitsUntil(1)
	h.said[0].from = userOf(0)
	screen := label(chat.SayScreenTitle) + answerText("1")
	origin := english.Phrase(chat.SayCopyOfPrivate.With(chat.Text(string(userOf(0)))))
	copied := larksim.Message{ID: "om_copy", Chat: larksim.DirectChat(rig.Owner), Text: screen + origin, Arrived: second(2)}
	copied.Buttons = []larksim.Button{{Card: "first"}}
	patched := copied
	patched.Text = screen
	patched.Buttons = []larksim.Button{{Card: "second"}}
	h.versions = append(h.versions, copied, patched)
	wantBreaches(t, nil, h.evidence)
}
