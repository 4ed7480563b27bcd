package outbox

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func TestAPatchWaitsUntilTwoSecondsAfterTheLastResponse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pauses := newClickPauses(PauseAfterClick)
		waitFor := func(card chat.MessageID) time.Duration {
			began := time.Now()
			if err := pauses.waitUntilOver(t.Context(), card); err != nil {
				t.Fatal(err)
			}
			return time.Since(began)
		}
		if waited := waitFor("any"); waited != 2*time.Second {
			t.Errorf("after a start it waited %s", waited)
		}

		time.AfterFunc(time.Second, pauses.begin("clicked"))
		time.AfterFunc(2500*time.Millisecond, pauses.begin("clicked"))
		if other, clicked := waitFor("other"), waitFor("clicked"); other != 0 || clicked != 4500*time.Millisecond {
			t.Errorf("the clicked card waited %s, and another %s", clicked, other)
		}

		time.Sleep(time.Second)
		pauses.begin("later")()
		if len(pauses.cards) != 1 {
			t.Errorf("%d cards are remembered", len(pauses.cards))
		}
	})
}

func TestAPatchThatAClickOvertakesIsMadeAgain(t *testing.T) {
	f := start(t, unpaced)
	post := f.answer(f.thread("oc_1"), "working")
	card := f.wantPosts("working")[0]
	held, release := hold()
	f.FailNext(larksim.APIPatch, larksim.Fault{Before: held})
	f.put(change(post, chat.OpPatch, "finished"))
	f.untilCalls(larksim.APIPatch, 1)
	responded := f.box.PausePatches(card.ID)
	release()
	f.until("the first patch", func() bool { return f.Calls(larksim.APIPatch)[0].Done })
	responded()
	f.wantPosts("finished")
	f.wantCalls(larksim.APIPatch, 2)
}

func TestACardWithButtonsStaysACardAndSoDoesItsReplacement(t *testing.T) {
	f := start(t, larksim.Options{Audit: true})
	f.FailNext(larksim.APISend, cardRefused)
	post := f.draft(chat.OpSend, f.thread("oc_1"), "**Plan**: write to ann@b.example")
	post.Reply = post.Reply.WithButton(chat.SayApprove)
	f.put(post)
	if card := f.wantPosts("**Plan**: write to ann[at]b.example")[0]; len(card.Buttons) != 1 {
		t.Errorf("it has no button: %+v", card)
	}

	body, err := f.box.Replacement(post.Key, post.Reply.Closed(chat.Verbatim("approved")))
	f.check(err)
	if strings.Contains(body.Content, "markdown") || !strings.Contains(body.Content, "ann[at]b.example") {
		t.Errorf("the replacement is in a form that Lark has refused: %s", body.Content)
	}
	f.put(change(post, chat.OpPatch, "approved"))
	f.wantPosts("approved")
}
