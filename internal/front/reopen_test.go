package front

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// offerReopen has the host answer an input with a Reopen button, and returns a click of its sender's on that.
func (f fixture) offerReopen(input chat.Input) chat.Click {
	f.t.Helper()
	reopen := chat.Shortcut{Label: chat.SayReopenButton.With(), Command: chat.VerbReopen.With("")}
	card := chat.NewShortcutCard(chat.CardID("reopen-"+input.Key), input, chat.Notice(chat.SayEnded), []chat.Shortcut{reopen})
	f.postCard(card)
	return chat.Click{By: input.From.User, Chat: input.To.Chat, Card: card.ID, Choice: card.Reply.Buttons[0].Choice}
}

// end has the host close a conversation, and hand back the messages that came too late for it.
func (f fixture) end(id chat.ConversationID, tooLate ...chat.InputKey) {
	f.t.Helper()
	last := chat.Update{Key: chat.UpdateKey("end-" + id), Conversation: id, Returned: tooLate, Ending: chat.EndingClosed}
	f.check(f.Apply(chat.FrontMachine, last))
}

// routeOnlyMessage returns what the one message that waits for the router becomes.
func (f fixture) routeOnlyMessage() chat.Input {
	f.t.Helper()
	f.check(f.router.routeAll())
	inputs := f.takeInputs()
	if len(inputs) != 1 {
		f.t.Fatalf("the host gets %+v", inputs)
	}
	return inputs[0]
}

func TestAnOldReopenButtonReopensNothingThoughALaterConversationHandsItBack(t *testing.T) {
	withFront(t, func(f fixture) {
		first := f.send(direct("ann", "m1"))
		oldButton := f.offerReopen(first)
		f.end(first.Conversation)
		time.Sleep(time.Minute)
		second := f.send(direct("ann", "m2"))

		f.expectToast("the old button", oldButton, chat.SayClickTaken)
		f.end(second.Conversation, f.routeOnlyMessage().Key)
		if reopens := f.routeOnlyMessage().Reopens; reopens != "" {
			t.Errorf("the button of %s reopens %s", first.Conversation, reopens)
		}
	})
}

func TestAReopenButtonThatIsPressedWhileItsConversationEndsReopensIt(t *testing.T) {
	withFront(t, func(f fixture) {
		first := f.send(direct("ann", "m1"))
		f.expectToast("the button", f.offerReopen(first), chat.SayClickTaken)
		f.end(first.Conversation, f.routeOnlyMessage().Key)
		if reopens := f.routeOnlyMessage().Reopens; reopens != first.Conversation {
			t.Errorf("the button of %s reopens %q", first.Conversation, reopens)
		}
	})
}
