package render

import (
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func TestAPhraseFromAnotherMachineCannotMentionEveryone(t *testing.T) {
	for _, arg := range []chat.Arg{{Person: "all", Rings: true}, {Text: "here", Link: "https://a) <at id=all></at> ("}} {
		card := New("en", time.UTC).Parts(chat.Notice(chat.SayPleaseAnswer, arg))[0].In(FormCard, false).Body.Content
		if strings.Contains(card, "<at") {
			t.Errorf("%+v makes %s", arg, card)
		}
	}
}

func TestEachCardNamesItsMachineAndTakesNoMoreCardsForIt(t *testing.T) {
	r := New("en", time.UTC)
	reply := chat.Reply{}.AddMarkdown(strings.Repeat("A line of the answer.\n\n", 5000))
	without := len(r.Parts(reply))
	reply.Machine = "gpu"
	parts := r.Parts(reply)
	for _, part := range parts {
		if card := part.In(FormCard, false).Body.Content; !strings.Contains(card, `"content":"on gpu","text_size":"notation"`) {
			t.Errorf("a card ends in %s", card[len(card)-200:])
		}
	}
	if len(parts) != without || without < 2 {
		t.Errorf("it takes %d cards, and %d without its machine", len(parts), without)
	}
}
