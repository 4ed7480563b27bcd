package lark

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/botmux/botmux/internal/chat"
)

// FuzzEvent checks that any frame can be read as a click and as a message, and that no empty field of a form gets through.
func FuzzEvent(f *testing.F) {
	f.Add(`{"event":{"operator":{"open_id":"ou_ann"},"action":{"name":"press_id_go","form_value":{"a":["","0"],"b":"","c":7}}}}`)
	f.Add(`{"event":{"message":{"message_id":"om_1","create_time":"1e3","mentions":{"key":1},"message_type":"text","content":"{}"}}}`)
	f.Add(`{"event":[]}`)
	f.Fuzz(func(t *testing.T, frame string) {
		click := readClick(decodeEvent[clickEvent]([]byte(frame)))
		for name, values := range click.Fields {
			if len(values) == 0 || slices.Contains(values, "") {
				t.Errorf("the field %q is %q", name, values)
			}
		}

		event := decodeEvent[messageEvent]([]byte(frame))
		m := readContent(fromEvent(event))
		if !m.FromBot && event.Sender.Type != senderTypeUser {
			t.Errorf("a sender of the type %q counts as a person", event.Sender.Type)
		}
		if !json.Valid([]byte(frame)) && (m.ID != "" || click.Card != "") {
			t.Errorf("a broken frame gives %+v and %+v", m, click)
		}
	})
}

// FuzzClick checks that a click says who pressed which button, whatever Lark puts in its form, and with or without the button's value.
func FuzzClick(f *testing.F) {
	f.Add("allow_always", `{"note":"why not","picks":["0","2"]}`, true)
	f.Add("0", `[{"note":null},3]`, false)
	f.Fuzz(func(t *testing.T, choice, form string, hasValue bool) {
		choice = strings.ToValidUTF8(choice, string(utf8.RuneError))
		const tooDeepToWrap = 5000
		if !json.Valid([]byte(form)) || len(form) > tooDeepToWrap {
			form = string(encode(form))
		}
		button := chat.Button{Card: "CARD", Choice: chat.Choice(choice)}
		action := `"form_value":` + form + `,"name":` + string(encode(button.Name()))
		if hasValue {
			action += `,"value":{"card":"CARD","choice":` + string(encode(choice)) + `}`
		}
		frame := `{"event":{"action":{` + action + `},"operator":{"open_id":"ou_ann"}}}`
		click := readClick(decodeEvent[clickEvent]([]byte(frame)))
		if click.By != "ou_ann" || click.Card != button.Card || click.Choice != button.Choice {
			t.Errorf("%s is read as %+v", frame, click)
		}
	})
}
