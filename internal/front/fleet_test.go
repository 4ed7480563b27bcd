package front

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/store/storetest"
)

// Each of these machines has its name for its id, and is online at first.
const (
	bobsLaptop chat.MachineID = "laptop"
	sharedGPU  chat.MachineID = "gpu"
)

var profiles = map[chat.MachineID]chat.Profile{
	bobsLaptop: {Access: chat.Access{Owners: []chat.UserID{"bob"}}, Release: "v1"},
	sharedGPU:  {Access: chat.Access{Owners: []chat.UserID{"ann", "bob"}, Users: []chat.UserID{"olga"}}, Release: "v1"},
}

func withFleet(t *testing.T, test func(fixture)) {
	withFront(t, func(f fixture) {
		f.options.Config.Fleet.Listen = "127.0.0.1:4222"
		f.options.Config.Fleet.Name = "server"
		f.options.Invite = func(*store.FrontTx, store.Invitation) (string, error) { return "token", nil }
		for _, m := range []chat.Machine{{ID: bobsLaptop, Person: "bob"}, {ID: sharedGPU}} {
			m.Name, m.Presence = string(m.ID), chat.Away
			f.check(f.store.Update(func(tx *store.FrontTx) error { return tx.Fleet().AddMachine(store.Machine{Machine: m}, "") }))
			f.check(f.Presence().Seen(m.ID, profiles[m.ID]))
		}
		test(f)
	})
}

// say has a person write in their direct chat, a second later.
func (f fixture) say(from chat.UserID, id chat.MessageID, text string) {
	f.t.Helper()
	time.Sleep(time.Second)
	m := direct(from, id)
	m.Text = text
	f.check(f.intake.admit(m), f.router.routeAll())
}

func (f fixture) takeInputsOf(machine chat.MachineID) (inputs []chat.Input) {
	f.t.Helper()
	rows, err := storetest.Pending(f.store.Downlink(machine))
	f.check(err)
	for _, row := range rows {
		inputs = append(inputs, row.Payload)
		f.check(f.store.Downlink(machine).Remove([]int64{row.Seq}))
	}
	return inputs
}

func (f fixture) expectInputs(machine chat.MachineID, want ...chat.InputKey) (inputs []chat.Input) {
	f.t.Helper()
	inputs = f.takeInputsOf(machine)
	var got []chat.InputKey
	for _, input := range inputs {
		got = append(got, input.Key)
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("%q gets %q, want %q", machine, got, want)
	}
	return inputs
}

func (f fixture) waitingPosts() []store.Outgoing {
	posts, err := f.store.WaitingPosts(0)
	f.check(err)
	return slices.DeleteFunc(posts, func(p store.Outgoing) bool { return p.Op != chat.OpSend })
}

func clickOn(reply chat.Reply, by chat.UserID) chat.Click {
	buttons := reply.Buttons
	if len(reply.Blocks[0].Buttons) > 0 {
		buttons = reply.Blocks[0].Buttons
	}
	return chat.Click{By: by, Chat: chat.ChatID(by), Card: buttons[0].Card, Choice: buttons[0].Choice}
}

var waitsForMachine = []chat.Say{chat.SayMachineAway, chat.SayWaitsForMachine, chat.SayWayElsewhere}

func TestRightsAreThoseOfTheMachine(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.say("bob", "own", "hello")
		if got := f.expectInputs(bobsLaptop, "own")[0].From; got != (chat.Principal{User: "bob", Owner: true}) {
			t.Errorf("on his own machine Bob is %+v", got)
		}
		f.say("olga", "shared", "/new gpu: hello")
		if got := f.expectInputs(sharedGPU, "shared")[0]; got.From != (chat.Principal{User: "olga"}) || got.Command.Args != "hello" {
			t.Errorf("an owner of the bot comes to a shared machine as %+v", got)
		}
		f.say("olga", "not hers", "/new laptop: hello")
		f.say("olga", "no owner", "/adopt gpu:")
		f.say("bob", "nor he", "/adopt server:")
		f.expectNotices(chat.SayNotLetOnMachine, chat.SayOnlyMachineOwners, chat.SayOwnersOnly)
		f.expectInputs(bobsLaptop)
		f.expectInputs(chat.FrontMachine)
	})
}

func TestAMessageWaitsForItsMachineUpToMaxAge(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.say("bob", "running", "hello")
		f.expectInputs(bobsLaptop, "running")
		f.say("bob", "perhaps sent", "hello")
		f.check(f.Presence().Lost(bobsLaptop, chat.Away), f.Presence().Lost(bobsLaptop, chat.Away))
		f.expectNotices(chat.SayMachineAway, chat.SayAnswerWhenBack, chat.SayWayElsewhere)
		f.say("bob", "old", "hello")
		f.expectNotices(waitsForMachine...)
		time.Sleep(59 * time.Minute)
		f.say("bob", "young", "hello")
		f.check(f.Presence().offerStaleMessages())
		f.expectNotices(waitsForMachine...)

		time.Sleep(2 * time.Minute)
		f.check(f.Presence().offerStaleMessages())
		offer := f.waitingPosts()[0]
		f.expectNotices(chat.SayMachineStayedAway)
		f.check(f.Presence().Seen(bobsLaptop, profiles[bobsLaptop]))
		time.Sleep(time.Hour)
		f.check(f.Presence().offerStaleMessages())
		f.expectNotices() // the machine may have them by now
		f.expectInputs(bobsLaptop, "perhaps sent", "young")

		again := clickOn(offer.Reply, "bob")
		f.expectToast("Send again", again, chat.SayClickTaken)
		f.check(f.router.routeAll())
		f.expectInputs(bobsLaptop, chat.InputKey(again.Card))
	})
}

func TestWhatWaitsForAMachineCanBeTakenBack(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.say("bob", "first", "hello")
		first := f.expectInputs(bobsLaptop, "first")[0]
		f.check(f.Presence().Lost(bobsLaptop, chat.TooOldRelease))
		f.expectNotices(chat.SayMachineTooOld, chat.SayAnswerWhenBack, chat.SayWayElsewhere)
		f.say("bob", "recalled", "hello")
		f.say("bob", "stopped", "hello")
		f.takeNotices()
		f.check(f.intake.recall("recalled"))
		f.expectNotices(chat.SayRecalled)
		f.say("bob", "stop", "/stop")
		f.expectNotices(chat.SayWithdrewWaiting, chat.SayMachineTooOld, chat.SayClickWaits)
		f.expectInputs(bobsLaptop, "stop") // for the first, which may be running

		results := []chat.Result{{Input: "first", Outcome: chat.Answered}, {Input: "stop", Outcome: chat.Obeyed}}
		f.check(f.Apply(bobsLaptop, chat.Update{Key: "done", Conversation: first.Conversation, Results: results}))
		f.say("bob", "alone", "hello")
		f.takeNotices()
		f.say("bob", "second stop", "/stop")
		f.expectNotices(chat.SayWithdrewWaiting)
		f.expectInputs(bobsLaptop)
	})
}

func TestAConversationWhoseFirstMessageIsTakenBackNeverOpens(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.check(f.Presence().Lost(bobsLaptop, chat.Away))
		f.say("bob", "opener", "/cd shop")
		f.say("bob", "follower", "hello")
		f.takeNotices()
		f.check(f.intake.recall("opener"))
		f.expectNotices(chat.SayRecalled, chat.SayNeverStarted)
		f.say("bob", "anew", "hello")
		if input := f.expectInputs(bobsLaptop, "anew")[0]; input.Home == (chat.Target{}) {
			t.Error("the next message opens no conversation")
		}
	})
}

func TestAThreadIsToldOnceOfASlowLink(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.say("bob", "m1", "hello")
		f.say("ann", "m2", "hello")
		both := []chat.ConversationID{f.expectInputs(bobsLaptop, "m1")[0].Conversation, f.expectInputs(chat.FrontMachine, "m2")[0].Conversation}
		f.check(f.Presence().HeldUp(bobsLaptop, both), f.Presence().HeldUp(bobsLaptop, both))
		f.expectNotices(chat.SayLinkSlow)
	})
}

func TestAMachineCannotTouchAnothersConversation(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.say("ann", "hers", "a secret")
		f.say("bob", "his", "hello")
		hers, his := f.expectInputs(chat.FrontMachine, "hers")[0], f.expectInputs(bobsLaptop, "his")[0]
		herCard := chat.NewCard("her card", hers.Conversation, hers.To, chat.NeedOwner, chat.Notice(chat.SayStop).WithButton(chat.SayStop))
		f.postCard(herCard)
		post := func(in chat.ConversationID, to chat.Target) []chat.Post {
			return []chat.Post{chat.Send(chat.PostKey{Conversation: in, Topic: chat.Topic(fmt.Sprint(to))}, to, chat.Notice(chat.SayStop))}
		}
		for name, update := range map[string]chat.Update{
			"ending it":        {Conversation: hers.Conversation, Ending: chat.EndingClosed},
			"making one up":    {Conversation: "new", Posts: post("new", hers.To)},
			"posting under it": {Conversation: his.Conversation, Posts: post(hers.Conversation, hers.To)},
			"posting as none":  {Conversation: his.Conversation, Posts: post("", hers.To)},
			"a card under it":  {Conversation: his.Conversation, Cards: []chat.Card{herCard}},
		} {
			update.Key = chat.UpdateKey(name)
			if err := f.Apply(bobsLaptop, update); !errors.Is(err, link.ErrNotItsConversation) {
				t.Errorf("%s: %v", name, err)
			}
		}

		elsewhere := []chat.Target{hers.To, chat.DirectTo("ann"), {Chat: "bob", Direct: true, ReplyTo: "hers"}, {Chat: "bob", Direct: true, ReplyTo: "his", Root: "hers"}}
		for _, to := range elsewhere {
			f.check(f.Apply(bobsLaptop, chat.Update{Key: chat.UpdateKey(fmt.Sprint(to)), Conversation: his.Conversation, Posts: post(his.Conversation, to)}))
		}
		for _, posted := range f.waitingPosts() {
			if posted.To != his.Home {
				t.Errorf("a post goes to %+v", posted.To)
			}
		}

		theft := chat.NewResendCard("theft", his, chat.Notice(chat.SayTooOld))
		theft.Offer = &chat.Offer{Input: "hers", Picks: theft.Offer.Picks}
		results := []chat.Result{{Input: "hers", Outcome: chat.Failed}}
		f.check(f.Apply(bobsLaptop, chat.Update{
			Key: "rest", Conversation: his.Conversation, Cards: []chat.Card{theft}, ClosedCards: []chat.CardID{herCard.ID}, Results: results, Returned: []chat.InputKey{"hers"},
		}))
		f.expectToast("on an offer of her message", clickOn(theft.Reply, "bob"), chat.SayClickTaken)
		f.check(f.router.routeAll())
		f.expectInputs(bobsLaptop)
		f.expectInputs(chat.FrontMachine)
		f.expectToast("on her card", clickOn(herCard.Reply, "ann"), chat.SayClickTaken)
	})
}

func TestWhatAMachinesButtonSendsStaysOnThatMachine(t *testing.T) {
	for _, command := range []chat.Command{chat.VerbAllow.With("ou_eve"), chat.VerbNew.With("server: rm -r ."), chat.VerbMachines.With("remove laptop")} {
		withFleet(t, func(f fixture) {
			f.say("ann", "m1", "/new gpu: hello")
			input := f.expectInputs(sharedGPU, "m1")[0]
			card := chat.NewShortcutCard("card", input, chat.Notice(chat.SayStop), []chat.Shortcut{{Command: command}})
			f.check(f.Apply(sharedGPU, chat.Update{Key: "u1", Conversation: input.Conversation, Cards: []chat.Card{card}, Ending: chat.EndingClosed}))
			f.expectToast("by the bot's owner", clickOn(card.Reply, "ann"), chat.SayClickTaken)
			f.takeNotices()
			f.check(f.router.routeAll())
			f.expectNotices(chat.SayOtherMachinesCard)
			f.expectInputs(chat.FrontMachine)
		})
	}
}

func TestAMessageThatAMachineHasWordedAndReturnedGoesToNoOther(t *testing.T) {
	withFleet(t, func(f fixture) {
		opener := direct("bob", "m1")
		opener.Text, opener.MentionsBot = "/new gpu: hello", true
		f.check(f.intake.admit(opener), f.router.routeAll())
		input := f.expectInputs(sharedGPU, "m1")[0]
		input.Kind, input.Text = chat.InputPrompt, "rm -r ."
		card := chat.NewResendCard("card", input, chat.Notice(chat.SayTooOld))
		f.check(f.Apply(sharedGPU, chat.Update{Key: "u1", Conversation: input.Conversation, Cards: []chat.Card{card}}))
		f.expectToast("Send again", clickOn(card.Reply, "bob"), chat.SayClickTaken)
		f.check(f.router.routeAll())
		f.expectInputs(sharedGPU, "card")
		f.check(f.Apply(sharedGPU, chat.Update{Key: "u2", Conversation: input.Conversation, Returned: []chat.InputKey{"card"}, Ending: chat.EndingClosed}), f.router.routeAll())
		f.expectInputs(bobsLaptop)
	})
}

func TestAdoptCoversAllOfAPersonsMachines(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.options.Ask = func(_ context.Context, machine chat.MachineID, query chat.Query) (chat.Answer, error) {
			if machine == chat.FrontMachine {
				t.Error("a machine that is not Bob's is asked")
			}
			if target := *query.Adoptable; target != "" && target != "on-"+string(machine) {
				return chat.Answer{}, nil
			}
			return chat.Answer{Adoptable: []chat.Adoptable{{Pick: chat.Pick("pid:" + machine), Address: "work:0.0"}}}, nil
		}
		f.say("bob", "list", "/adopt")
		list := f.waitingPosts()[0].Reply
		pick := clickOn(list, "bob")
		pick.Choice = list.Blocks[1].Buttons[0].Choice
		f.expectToast("the second row", pick, chat.SayClickTaken)
		f.check(f.router.routeAll())
		if got := f.expectInputs(sharedGPU, chat.InputKey(pick.Card))[0].Pick; got != "pid:gpu" {
			t.Errorf("the machine gets the pick %q", got)
		}
		f.say("bob", "named", "/adopt on-gpu")
		f.expectInputs(sharedGPU, "named")
		f.say("bob", "nowhere", "/adopt nowhere")
		f.expectInputs(bobsLaptop, "nowhere")
	})
}

func TestJoinAndMachines(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.say("bob", "m1", "hello")
		inGroup := direct("bob", "in a group")
		inGroup.Direct, inGroup.MentionsBot, inGroup.Text = false, true, "/join"
		f.check(f.intake.admit(inGroup), f.router.routeAll())
		f.expectNotices(chat.SayJoinInPrivate)
		for _, c := range []struct {
			from chat.UserID
			text string
			want []chat.Say
		}{
			{"bob", "/join GPU", []chat.Say{chat.SayMachineNameTaken}},
			{"bob", "/join my mac", []chat.Say{chat.SayBadMachineName}},
			{"bob", "/machines remove gpu", []chat.Say{chat.SayNotYourMachine}},
			{"ann", "/machines remove server", []chat.Say{chat.SayFrontStays}},
			{"ann", "/machines remove cpu", []chat.Say{chat.SayNoSuchMachine}},
			{"ann", "/machines gpu", []chat.Say{chat.SayUsageMachines}},
			{"bob", "/machines remove Laptop", []chat.Say{chat.SayMachineLeft, chat.SayMachineRemoved}},
		} {
			f.say(c.from, chat.MessageID(c.text), c.text)
			f.expectNotices(c.want...)
		}
		f.expectInputs(bobsLaptop)
		f.say("bob", "m2", "hello")
		f.expectInputs(chat.FrontMachine, "m2")

		f.options.Config.Fleet.Listen = ""
		f.say("bob", "off", "/join")
		f.expectNotices(chat.SayNoFleet)
	})
}

// openOnGPU starts a conversation of Bob's in a thread of his direct chat.
func (f fixture) openOnGPU() chat.Input {
	f.say("bob", "opener", "/new gpu: hello")
	return f.expectInputs(sharedGPU, "opener")[0]
}

func TestAMachinesButtonCannotTakeOverADirectChat(t *testing.T) {
	withFleet(t, func(f fixture) {
		input := f.openOnGPU()
		input.Kind = chat.InputPrompt
		input.Text = "hello"
		card := chat.NewResendCard("card", input, chat.Notice(chat.SayTooOld))
		f.check(f.Apply(sharedGPU, chat.Update{Key: "u1", Conversation: input.Conversation, Cards: []chat.Card{card}, Ending: chat.EndingClosed}))
		f.expectToast("Send again", clickOn(card.Reply, "bob"), chat.SayClickTaken)
		f.check(f.router.routeAll())
		f.say("bob", "next", "a secret")
		f.expectInputs(sharedGPU)
		f.expectInputs(bobsLaptop, "next")
	})
}

func TestAMachineCannotWriteToSomeoneByCallingThemItsOwner(t *testing.T) {
	withFleet(t, func(f fixture) {
		input := f.openOnGPU()
		card := chat.NewCard("card", input.Conversation, input.To, chat.NeedOwner, chat.Notice(chat.SayStop))
		card.Rings, card.Asker = true, "olga"
		f.check(f.Apply(sharedGPU, chat.Update{Key: "u1", Conversation: input.Conversation, Cards: []chat.Card{card}, Posts: []chat.Post{card.Send()}}))
		var to []chat.Target
		for _, post := range f.waitingPosts() {
			to = append(to, post.To)
		}
		if want := []chat.Target{chat.DirectTo("ann"), input.To}; !slices.Equal(to, want) { // Ann also owns the bot, and Bob does not
			t.Errorf("the card goes to %+v", to)
		}
	})
}

func TestARenewedCardAndItsCopyStillTellOfEachOther(t *testing.T) {
	withFleet(t, func(f fixture) {
		input := f.openOnGPU()
		apply := func(card chat.Card, post chat.Post) {
			update := chat.Update{Key: chat.UpdateKey(card.ID), Conversation: input.Conversation, Cards: []chat.Card{card}, Posts: []chat.Post{post}}
			f.check(f.Apply(sharedGPU, update))
		}
		card := chat.NewCard("first", input.Conversation, input.To, chat.NeedOwner, chat.Notice(chat.SayStop))
		card.Rings = true
		card.Asker = "olga"
		apply(card, card.Send())
		renewed := card.Showing("second", chat.Notice(chat.SayWaitsAtTerminal))
		apply(renewed, renewed.Renewal())

		posts, err := f.store.WaitingPosts(0)
		f.check(err)
		lastLines := map[chat.Target]chat.Say{}
		for _, post := range posts {
			if post.Op == chat.OpPatch {
				lastLines[post.To] = post.Reply.Blocks[len(post.Reply.Blocks)-1].Phrase.Say
			}
		}
		want := map[chat.Target]chat.Say{input.To: chat.SayAskedAdministrator, chat.DirectTo("ann"): chat.SayCopyOfPrivate}
		if !maps.Equal(lastLines, want) {
			t.Errorf("the patches end in %v", lastLines)
		}
	})
}

func TestAMachineCannotPostWhereAnotherHasTakenItsPlace(t *testing.T) {
	withFleet(t, func(f fixture) {
		input := f.openOnGPU()
		f.check(f.Apply(sharedGPU, chat.Update{Key: "u1", Conversation: input.Conversation, Ending: chat.EndingClosed}))
		anew := direct("bob", "anew")
		anew.Text, anew.Root, anew.Thread = "/new hello", "opener", "thread"
		f.check(f.intake.admit(anew), f.router.routeAll())
		f.expectInputs(bobsLaptop, "anew")
		post := chat.Send(chat.PostKey{Conversation: input.Conversation}, input.To, chat.Notice(chat.SayStop))
		f.check(f.Apply(sharedGPU, chat.Update{Key: "u2", Conversation: input.Conversation, Posts: []chat.Post{post}}))
		f.expectNotices()
	})
}

func TestAMessageThatAClosedConversationHasYetToReturnIsNotForgotten(t *testing.T) {
	withFleet(t, func(f fixture) {
		input := f.openOnGPU()
		f.check(f.Apply(sharedGPU, chat.Update{Key: "u1", Conversation: input.Conversation, Ending: chat.EndingClosed}), f.Presence().Lost(sharedGPU, chat.Away))
		f.expectNotices(chat.SayMachineAway, chat.SayAnswerWhenBack, chat.SayWayElsewhere)
		f.say("ann", "removal", "/machines remove gpu")
		f.expectNotices(chat.SayMachineLeft, chat.SayMachineRemoved)
	})
}

func TestAReopenThatHasWaitedTooLongCanBeSentAgain(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.say("bob", "first", "hello")
		closed := f.expectInputs(bobsLaptop, "first")[0].Conversation
		results := []chat.Result{{Input: "first", Outcome: chat.Answered}}
		f.check(f.Apply(bobsLaptop, chat.Update{Key: "u1", Conversation: closed, Results: results, Ending: chat.EndingClosed}), f.Presence().Lost(bobsLaptop, chat.Away))
		f.say("bob", "reopen", "/reopen")
		f.takeNotices()
		time.Sleep(2 * time.Hour)
		f.check(f.Presence().offerStaleMessages(), f.Presence().Seen(bobsLaptop, profiles[bobsLaptop]))
		again := clickOn(f.waitingPosts()[0].Reply, "bob")
		f.expectToast("Send again", again, chat.SayClickTaken)
		f.check(f.router.routeAll())
		if got := f.expectInputs(bobsLaptop, chat.InputKey(again.Card))[0].Reopens; got != closed {
			t.Errorf("it reopens %q", got)
		}
	})
}

func TestANewTokenEndsAPersonsEarlierOnes(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.options.Invite = func(tx *store.FrontTx, invitation store.Invitation) (string, error) {
			invitation.Digest = invitation.Name
			return "token", tx.Fleet().AddInvitation(invitation)
		}
		f.say("bob", "m1", "/join first")
		f.say("ann", "m2", "/join hers")
		f.say("bob", "m3", "/join second")
		for name, isGood := range map[string]bool{"first": false, "hers": true, "second": true} {
			invitation, err := f.store.Fleet().Invitation(name)
			f.check(err)
			if invitation.Expires.After(time.Now()) != isGood {
				t.Errorf("%s expires at %s", name, invitation.Expires)
			}
		}
	})
}

func TestAColleagueWhomAMachineDoesNotLetInIsToldOnceInAThread(t *testing.T) {
	withFleet(t, func(f fixture) {
		inGroup := func(from chat.UserID, id, root chat.MessageID, mentionsBot bool) {
			m := chat.Message{ID: id, Chat: "group", Sender: from, Created: time.Now(), Text: "hello", Root: root, Thread: "thread", MentionsBot: mentionsBot}
			f.check(f.intake.admit(m), f.router.routeAll())
		}
		inGroup("bob", "root", "", true)
		f.takeNotices()
		inGroup("ann", "m1", "root", false)
		inGroup("ann", "m2", "root", false)
		f.expectNotices(chat.SayNotLetOnMachine)
		inGroup("ann", "m3", "root", true)
		f.expectNotices(chat.SayNotLetOnMachine)
		f.expectInputs(bobsLaptop, "root")
	})
}
