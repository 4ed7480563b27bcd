package front

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/store/storetest"
)

// fixture is a front with a real store, in fake time. The test takes the part of Lark and of the host.
type fixture struct {
	*Front
	t          *testing.T
	lark       *fakeLark
	closeStore func() error
}

func withFront(t *testing.T, test func(fixture)) {
	synctest.Test(t, func(t *testing.T) {
		st, err := store.Open(storetest.NewDir(t))
		if err != nil {
			t.Fatal(err)
		}
		defer st.Close() //nolint:errcheck // the test may have closed it
		var cfg config.Config
		cfg.Access = config.Access{Owners: []string{"ann", "olga"}, Users: []string{"bob"}}
		cfg.Limits.MaxAge.Duration = time.Hour
		cfg.Timezone.Location = time.UTC
		options := Options{Config: cfg, Store: st.Front(), Cards: plainCards{}, Phrase: func(p chat.Phrase) string { return string(p.Say) }, Log: zap.NewNop()}
		lark := &fakeLark{}
		f := fixture{newFront(options, lark), t, lark, st.Close}
		f.connectWithoutSweep()
		test(f)
	})
}

// connectWithoutSweep lets messages be routed, with no catch-up running.
func (f fixture) connectWithoutSweep() {
	f.catchUp.connected()
	f.check(f.catchUp.updateStore())
}

// plainCards renders a reply as the key of its first phrase.
type plainCards struct{}

func (plainCards) PausePatches(chat.MessageID) func() { return func() {} }

func (plainCards) Replacement(_ chat.PostKey, reply chat.Reply) (chat.Body, error) {
	return chat.Body{Content: string(reply.Blocks[0].Phrase.Say)}, nil
}

func (f fixture) check(errs ...error) {
	f.t.Helper()
	if err := errors.Join(errs...); err != nil {
		f.t.Fatal(err)
	}
}

// direct is a message in a person's direct chat, which has their name. Its text is its id.
func direct(from chat.UserID, id chat.MessageID) chat.Message {
	return chat.Message{ID: id, Chat: chat.ChatID(from), Direct: true, Sender: from, Created: time.Now(), Text: string(id)}
}

// takeInputs empties the downlink.
func (f fixture) takeInputs() (inputs []chat.Input) {
	f.t.Helper()
	rows, err := storetest.Pending(f.store.Downlink(chat.FrontMachine))
	f.check(err)
	for _, row := range rows {
		inputs = append(inputs, row.Payload)
		f.check(f.store.Downlink(chat.FrontMachine).Remove([]int64{row.Seq}))
	}
	return inputs
}

func (f fixture) takeKeys() (keys []chat.InputKey) {
	for _, input := range f.takeInputs() {
		keys = append(keys, input.Key)
	}
	return keys
}

// send has a message admitted and routed, and returns it as its conversation gets it.
func (f fixture) send(m chat.Message) chat.Input {
	f.t.Helper()
	f.check(f.intake.admit(m), f.router.routeAll())
	inputs := f.takeInputs()
	if len(inputs) != 1 {
		f.t.Fatalf("%s became %+v", m.ID, inputs)
	}
	return inputs[0]
}

func (f fixture) postCard(card chat.Card) {
	f.t.Helper()
	f.check(f.Apply(chat.FrontMachine, chat.Update{Key: chat.UpdateKey(card.ID), Conversation: card.Post.Conversation, Cards: []chat.Card{card}}))
}

// offerAgain has the host give up on an input, and returns a click of its sender's on Send again.
func (f fixture) offerAgain(input chat.Input) chat.Click {
	f.t.Helper()
	card := chat.NewResendCard(chat.CardID("again-"+input.Key), input, chat.Notice(chat.SayTooOld))
	f.postCard(card)
	f.check(f.Apply(chat.FrontMachine, chat.Update{Key: chat.UpdateKey(input.Key), Conversation: input.Conversation, Results: []chat.Result{{Input: input.Key, Outcome: chat.TooOld}}}))
	return chat.Click{By: input.From.User, Chat: input.To.Chat, Card: card.ID, Choice: card.Reply.Buttons[0].Choice}
}

func (f fixture) expectToast(what string, click chat.Click, want chat.Say) {
	f.t.Helper()
	if got := f.clicks.respond(click).Toast; got.Text != string(want) || got.Refused == (want == chat.SayClickTaken) {
		f.t.Errorf("%s: the toast is %+v, want %s", what, got, want)
	}
}

func TestNothingIsAcknowledgedUnlessItIsStored(t *testing.T) {
	withFront(t, func(f fixture) {
		f.check(f.closeStore())
		if f.intake.admit(direct("ann", "m1")) == nil || f.intake.recall("m1") == nil || f.Apply(chat.FrontMachine, chat.Update{Key: "u1"}) == nil {
			t.Error("something was acknowledged")
		}
		f.expectToast("a click", chat.Click{}, chat.SayClickFailed)
	})
}

func TestOnlyTheFirstRightfulClickCounts(t *testing.T) {
	withFront(t, func(f fixture) {
		input := f.send(direct("ann", "m1"))
		f.postCard(chat.NewCard("card", input.Conversation, input.To, chat.NeedOwner, chat.Reply{Buttons: []chat.Button{{Choice: "allow"}}}))

		f.expectToast("by a user", chat.Click{By: "bob", Chat: "ann", Card: "card", Choice: "allow"}, chat.SayOnlyNamedOwners)
		f.expectToast("in a chat that it was forwarded to", chat.Click{By: "ann", Chat: "other", Card: "card", Choice: "allow"}, chat.SayClickDenied)
		f.expectToast("on no such button", chat.Click{By: "ann", Chat: "ann", Card: "card", Choice: "always"}, chat.SayClickSpent)
		f.expectToast("on no such card", chat.Click{By: "ann", Chat: "ann", Card: "none", Choice: "allow"}, chat.SayClickSpent)
		f.expectToast("the first", chat.Click{By: "ann", Chat: "ann", Card: "card", Choice: "allow"}, chat.SayClickTaken)
		f.expectToast("the second", chat.Click{By: "olga", Chat: "ann", Card: "card", Choice: "allow"}, chat.SayClickSpent)
		if inputs := f.takeInputs(); len(inputs) != 1 || inputs[0].Click.By != "ann" || inputs[0].Conversation != input.Conversation {
			t.Errorf("the host gets %+v", inputs)
		}
	})
}

func TestTheResponseToAClickHasTheCardThatItsConversationMakesInTime(t *testing.T) {
	for delay, want := range map[time.Duration]chat.Say{300 * time.Millisecond: chat.SayOutdated, 2 * time.Second: chat.SayChose} {
		withFront(t, func(f fixture) {
			input := f.send(direct("ann", "m1"))
			card := chat.NewCard("card", input.Conversation, input.To, chat.NeedUser, chat.Reply{}.WithButton(chat.SayStop))
			other := chat.NewCard("other", input.Conversation, input.To, chat.NeedUser, chat.Reply{})
			f.postCard(card)
			patches := []chat.Post{other.Close(chat.Notice(chat.SayElsewhere)), card.Close(chat.Notice(chat.SayOutdated))}
			applied := make(chan error)
			time.AfterFunc(delay, func() { applied <- f.Apply(chat.FrontMachine, chat.Update{Key: "patches", Posts: patches}) })

			clicked := time.Now()
			response := f.clicks.respond(chat.Click{By: "ann", Chat: "ann", Card: "card", Choice: chat.OnlyChoice})
			if took := time.Since(clicked); response.Card.Content != string(want) || took != min(delay, patchPatience) {
				t.Errorf("with a patch after %s, the response came after %s with %q", delay, took, response.Card.Content)
			}
			f.check(<-applied)
			late := f.clicks.respond(chat.Click{By: "ann", Chat: "ann", Card: "card", Choice: chat.OnlyChoice})
			if late.Card.Content != string(chat.SayOutdated) {
				t.Errorf("a late click changes the card to %q, which is not its last form", late.Card.Content)
			}
			forwarded := f.clicks.respond(chat.Click{By: "ann", Chat: "other", Card: "card", Choice: chat.OnlyChoice})
			if forwarded.Card.Content != "" {
				t.Errorf("a click in another chat changes the card to %q", forwarded.Card.Content)
			}
		})
	}
}

func TestAMessageIsSentAgainWithTheRightsThatItsSenderHasNow(t *testing.T) {
	withFront(t, func(f fixture) {
		first := f.offerAgain(f.send(direct("ann", "m1")))
		second := f.offerAgain(f.send(direct("ann", "m2")))

		f.SetAccess(config.Access{Owners: []string{"olga"}, Users: []string{"ann"}})
		f.expectToast("once she is a user", first, chat.SayClickTaken)
		f.check(f.router.routeAll())
		if inputs := f.takeInputs(); len(inputs) != 1 || inputs[0].Text != "m1" || inputs[0].From != (chat.Principal{User: "ann"}) {
			t.Errorf("the host gets %+v", inputs)
		}

		f.SetAccess(config.Access{Owners: []string{"olga"}})
		f.expectToast("once she is a stranger", second, chat.SayNotLetIn)
		second.By = "olga"
		f.expectToast("by an owner, for a stranger", second, chat.SayNotLetIn)
	})
}

func TestAnOfferExpires(t *testing.T) {
	withFront(t, func(f fixture) {
		click := f.offerAgain(f.send(direct("ann", "m1")))
		time.Sleep(offerLife + time.Second)
		f.expectToast("a day later", click, chat.SayClickSpent)
	})
}

func TestAnUpdateThatComesTwiceIsAppliedOnce(t *testing.T) {
	withFront(t, func(f fixture) {
		input := f.send(direct("ann", "m1"))
		returned := chat.Update{Key: "u1", Conversation: input.Conversation, Returned: []chat.InputKey{input.Key}}
		f.check(f.Apply(chat.FrontMachine, returned), f.router.routeAll(), f.Apply(chat.FrontMachine, returned), f.router.routeAll())
		if inputs := f.takeInputs(); len(inputs) != 1 {
			t.Errorf("the message was routed anew %d times", len(inputs))
		}
	})
}

func TestAMessageThatCannotBeRoutedHoldsUpOnlyItsOwnChat(t *testing.T) {
	withFront(t, func(f fixture) {
		f.listWith(func(chat.ListQuery) (chat.List, error) { panic("planted") })
		f.check(f.intake.admit(direct("ann", "/list")), f.intake.admit(direct("ann", "behind")), f.intake.admit(direct("bob", "elsewhere")))
		err := f.router.routeAll()
		if keys := f.takeKeys(); err == nil || !slices.Equal(keys, []chat.InputKey{"elsewhere"}) {
			t.Errorf("routed %q, with the error %v", keys, err)
		}

		f.listWith(func(chat.ListQuery) (chat.List, error) { return chat.List{}, nil })
		f.check(f.router.routeAll())
		if keys := f.takeKeys(); !slices.Equal(keys, []chat.InputKey{"behind"}) {
			t.Errorf("then routed %q", keys)
		}
	})
}

func TestAMessageDoesNotOvertakeAnEarlierOneThatIsStillBeingStored(t *testing.T) {
	withFront(t, func(f fixture) {
		var messages []chat.Message
		for _, id := range []chat.MessageID{"first", "slow", "third"} {
			time.Sleep(time.Millisecond)
			messages = append(messages, direct("ann", id))
		}
		endArrival := f.intake.burst.begin(messages[1])
		f.check(f.intake.admit(messages[0]), f.intake.admit(messages[2]), f.router.routeAll(), f.intake.admit(messages[1]))
		endArrival()
		f.check(f.router.routeAll())
		if keys := f.takeKeys(); !slices.Equal(keys, []chat.InputKey{"first", "slow", "third"}) {
			t.Errorf("routed %q", keys)
		}
	})
}
