//go:build linux

package main

import (
	"testing"

	"github.com/botmux/botmux/internal/chat"
)

// sentToCodex has one message, which the model gets at second 1.
func sentToCodex(text string, x exchange) *history {
	h := sent()
	h.isOfCodex = true
	h.said[0].text = text
	x.at = second(1)
	x.about = message
	x.turn = "first"
	x.prompts = []string{text}
	h.exchanges = []exchange{x}
	return h
}

func (h *history) tellsOfCodex(at int, say chat.Say) *history {
	return h.post(at, chat.MessageID("om_"+say), english.About(chat.Codex).Phrase(say.With(chat.Text("exit"))))
}

func TestCodexMustGetAMessageExactlyAndBeCalledByItsName(t *testing.T) {
	answered := func() *history {
		return sentToCodex("\x03"+string(message), exchange{answer: 1}).post(2, "om_answer", answerText("1"))
	}
	wantBreaches(t, nil, answered().evidence)
	wantBreaches(t, []breach{untrue}, answered().post(3, "om_other", "Claude is asleep").evidence)
	changed := answered()
	changed.exchanges[0].prompts = []string{string(message)}
	wantBreaches(t, []breach{altered}, changed.evidence)
}

func TestATurnOfCodexIsInterruptedOnlyByItsStopOrAHangUp(t *testing.T) {
	interrupted := func(x exchange) *history {
		return sentToCodex(string(message), x).tellsOfCodex(5, chat.SayInterrupted)
	}
	withStop := func(h *history) evidence {
		h.said = append(h.said, said{at: second(3), place: here, text: stopCommand, id: "om_stop"})
		h.tellsOfCodex(4, chat.SayStopping)
		h.posts[len(h.posts)-1].ReplyTo = "om_stop"
		return h.evidence
	}
	wantBreaches(t, []breach{loss}, interrupted(exchange{isEndless: true}).evidence)
	wantBreaches(t, nil, withStop(interrupted(exchange{isEndless: true})))
	wantBreaches(t, []breach{loss}, withStop(interrupted(exchange{})))

	killed := interrupted(exchange{})
	killed.deaths = []death{{second(3), here}}
	wantBreaches(t, []breach{loss}, killed.evidence)
	killed.spells = []spell{{span: span{second(2), second(4)}, condition: hungUp}}
	wantBreaches(t, nil, killed.evidence)
}

func TestOnlyAFullDiskExcusesNotKnowingTheSkills(t *testing.T) {
	h := sentToCodex("/exit "+string(message), exchange{}).tellsOfCodex(5, chat.SaySkillUnknown)
	h.exchanges = nil
	wantBreaches(t, []breach{loss}, h.evidence)
	h.spells = []spell{{span: span{second(2), second(4)}, condition: noRoom}}
	wantBreaches(t, nil, h.evidence)
}
