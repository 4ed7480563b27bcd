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

func TestTheMachineIsNamedBelowAReplyAndNotInItsFile(t *testing.T) {
	r := New("en", time.UTC)
	reply := chat.Reply{}.AddMarkdown("Done.").WithMachine("gpu")
	if card := r.Parts(reply)[0].In(FormCard, false).Body.Content; !strings.Contains(card, `"content":"on gpu","text_size":"notation"`) {
		t.Errorf("the card is %s", card)
	}
	if got := r.document(reply); got != "Done." {
		t.Errorf("the file holds %q", got)
	}
}
