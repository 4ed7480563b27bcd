package chat

import (
	"reflect"
	"testing"
)

func TestACardsButtonsCarryItsIDUntilItIsClosed(t *testing.T) {
	row := Block{Markdown: "a row", Buttons: []Button{{Label: Verbatim("Take"), Choice: "0"}}}
	reply := Reply{Blocks: []Block{row}, Fields: []Field{{}}}.WithButton(SayCancel)
	card := NewCard("id", "c1", Target{}, NeedUser, reply).Reply
	if card.Buttons[0].Card != "id" || card.Blocks[0].Buttons[0].Card != "id" || reply.Buttons[0].Card+reply.Blocks[0].Buttons[0].Card != "" {
		t.Errorf("%+v from %+v", card, reply)
	}

	closed := card.Closed(card.Chosen(Click{By: "ann", Choice: "0"}))
	want := Reply{Blocks: []Block{{Phrase: SayChose.With(Arg{Person: "ann"}, Arg{Phrase: Verbatim("Take")})}, {Markdown: "a row"}}}
	if !reflect.DeepEqual(closed, want) {
		t.Errorf("closed: %+v", closed)
	}
	for choice, want := range map[Choice]bool{OnlyChoice: true, "0": true, "1": false} {
		_, before := card.Button(choice)
		_, after := closed.Button(choice)
		if before != want || after {
			t.Errorf("%s is offered: %t, then %t", choice, before, after)
		}
	}
}

func TestOnlyThreeCommandsAreForOwners(t *testing.T) {
	for verb, rules := range rules {
		ownersOnly := verb == VerbAdopt || verb == VerbAllow || verb == VerbRevoke
		if !verb.IsKnown() || rules.OwnersOnly != ownersOnly {
			t.Errorf("/%s has the rules %+v", verb, rules)
		}
	}
}
