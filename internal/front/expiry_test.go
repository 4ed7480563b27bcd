package front

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func (f fixture) expire(id chat.ConversationID, opener chat.InputKey) {
	f.t.Helper()
	answered := []chat.Result{{Input: opener, Outcome: chat.Answered}}
	f.check(f.Apply(chat.FrontMachine, chat.Update{Key: "last", Conversation: id, Results: answered, Ending: chat.EndingExpired}))
	f.expectNotices()
}

func TestADirectChatWhoseConversationClosedItselfSimplyGetsANewOne(t *testing.T) {
	withFront(t, func(f fixture) {
		old := f.send(direct("ann", "one"))
		f.expire(old.Conversation, old.Key)
		if next := f.send(direct("ann", "two")); next.Conversation == old.Conversation {
			t.Errorf("it went to the old one: %+v", next)
		}
		f.expectNotices()
	})
}

func TestWhoeverWritesInAThreadThatClosedItselfIsToldAndCanGoOn(t *testing.T) {
	inThread := func(from chat.UserID, id chat.MessageID) chat.Message {
		return chat.Message{ID: id, Chat: "group", Root: "root", Thread: "thread", Sender: from, Created: time.Now(), Text: string(id)}
	}
	for name, c := range map[string]struct {
		text    chat.MessageID
		mention bool
		want    []chat.Say
	}{
		"by /new":      {"/new go on", false, nil},
		"by a mention": {"go on", true, []chat.Say{chat.SayExpiredAnew}},
	} {
		t.Run(name, func(t *testing.T) {
			withFront(t, func(f fixture) {
				f.options.Config.Limits.Retention.Duration = day
				old := f.send(chat.Message{ID: "root", Chat: "group", Sender: "ann", MentionsBot: true, Created: time.Now(), Text: "hello"})
				f.expire(old.Conversation, old.Key)

				f.check(f.intake.admit(inThread("ann", "a1")), f.intake.admit(inThread("ann", "a2")), f.intake.admit(inThread("bob", "b1")), f.router.routeAll())
				f.expectNotices(chat.SayExpired, chat.SayExpired) // once for each person

				time.Sleep(365 * day)
				f.check(f.Sweep(), f.intake.admit(inThread("ann", "a year later")), f.router.routeAll())
				f.expectNotices(chat.SayExpired)

				next := inThread("ann", c.text)
				next.MentionsBot = c.mention
				if input := f.send(next); input.Conversation == old.Conversation || input.Home.Root != "root" {
					t.Errorf("it became %+v", input)
				}
				f.expectNotices(c.want...)
			})
		})
	}
}
