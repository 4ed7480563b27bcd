package store

import (
	"errors"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

const awkwardText = "words\x00'"

func message(key chat.InputKey, minute int) Message {
	return Message{
		Key:     key,
		Created: at(minute),
		State:   Unrouted,
		Message: chat.Message{ID: chat.MessageID(key), Sender: "ann", Root: "root", Text: awkwardText},
	}
}

func settled(m Message, in chat.ConversationID, outcome chat.Outcome) Message {
	m.State = Settled
	m.Conversation = in
	m.Outcome = outcome
	return m
}

func (f fixture) addMessage(m Message) (added bool) {
	return ask(f, func(tx *FrontTx) (bool, error) { return tx.Inbox().Add(m) })
}

func (f fixture) message(key chat.InputKey) *Message {
	return ask(f, func(tx *FrontTx) (*Message, error) { return tx.Inbox().WithKey(key) })
}

func (f fixture) card(id chat.CardID) *Card {
	return ask(f, func(tx *FrontTx) (*Card, error) { return tx.Cards().WithID(id) })
}

func (f fixture) keys(state MessageState) string {
	return names(must(f.Front().Messages(state)), func(m Message) chat.InputKey { return m.Key })
}

func (f fixture) places(activeAfter int) string {
	return names(must(f.Front().Places(at(activeAfter))), func(p Place) string { return string(p.Place.Chat) + "/" + string(p.Place.Thread) })
}

func TestMessagesAreAddedOnceAndComeInTheOrderOfWriting(t *testing.T) {
	f := newFixture(t)
	expect(t, "a new message", f.addMessage(message("late", 5)), true)
	expect(t, "a repeat", f.addMessage(message("late", 0)), false)
	f.addMessage(message("tie", 5))
	f.addMessage(message("early", 1))
	f.addMessage(settled(message("done", 2), "c", chat.Answered))
	expect(t, "unrouted", f.keys(Unrouted), "early late tie")
	expect(t, "text", f.message("late").Message.Text, awkwardText)
}

func TestOnlyAThreadsLaterStraysAreRoutedAgain(t *testing.T) {
	f := newFixture(t)
	f.addMessage(settled(message("before", 1), "", chat.Stray))
	f.addMessage(settled(message("after", 3), "", chat.Stray))
	f.addMessage(settled(message("ignored", 3), "", chat.Ignored))
	expect(t, "in another thread", ask(f, func(tx *FrontTx) (bool, error) { return tx.Inbox().RouteStraysAgain("other", at(0)) }), false)
	expect(t, "in its thread", ask(f, func(tx *FrontTx) (bool, error) { return tx.Inbox().RouteStraysAgain("root", at(2)) }), true)
	expect(t, "unrouted", f.keys(Unrouted), "after")
}

func TestStrangersAndGuests(t *testing.T) {
	f := newFixture(t)
	f.addMessage(settled(message("told", 4), "", chat.Stranger))
	f.updateFront(func(tx *FrontTx) error {
		expect(t, "ann, just before", must(tx.Inbox().WasStrangerTold("ann", at(3))), true)
		expect(t, "ann, since", must(tx.Inbox().WasStrangerTold("ann", at(4))), false)
		expect(t, "bob", must(tx.Inbox().WasStrangerTold("bob", at(0))), false)

		check(t, tx.Guests().Add("ann"), tx.Guests().Add("ann"))
		expect(t, "once let in", must(tx.Guests().Has("ann")), true)
		check(t, tx.Guests().Remove("ann"))
		expect(t, "once removed", must(tx.Guests().Has("ann")), false)
		return nil
	})
}

func TestAPlaceHasItsOpenConversationElseItsLastClosedOne(t *testing.T) {
	newFixture(t).updateFront(func(tx *FrontTx) error {
		bind := func(id chat.ConversationID) error {
			return tx.Bindings().Add(Binding{Conversation: id, Chat: "chat", Root: "x"})
		}
		check(t, bind("last"), tx.Bindings().End("last", chat.EndingClosed, at(20)))
		check(t, bind("first"), tx.Bindings().End("first", chat.EndingClosed, at(1)))
		check(t, bind("declined"), tx.Bindings().End("declined", chat.EndingNeverOpened, at(30)))
		expect(t, "with none open", must(tx.Bindings().At("chat", "x")).Conversation, "last")
		check(t, bind("open"))
		expect(t, "with one open", must(tx.Bindings().At("chat", "x")).Conversation, "open")
		expect(t, "in another chat", must(tx.Bindings().At("other", "x")), nil)
		return nil
	})
}

func TestOnlyListingMovesThePointThatAPlaceIsListedFrom(t *testing.T) {
	f := newFixture(t)
	direct := chat.Place{Chat: "d", Direct: true}
	old := chat.Place{Chat: "g", Thread: "old"}
	live := chat.Place{Chat: "g", Thread: "live"}
	f.updateFront(func(tx *FrontTx) error {
		return errors.Join(tx.Places().Upsert(direct, at(0)), tx.Places().MarkListed(direct, at(3)), tx.Places().Upsert(old, at(1)),
			tx.Places().Upsert(live, at(1)), tx.Places().Upsert(live, at(9)), tx.Places().Upsert(live, at(2)))
	})
	expect(t, "places", f.places(5), "d/ g/live")
	expect(t, "the one in use", *must(f.Front().Place(live)), Place{Place: live, Active: at(9), HeardUntil: at(1)})
	expect(t, "the listed one", *must(f.Front().Place(direct)), Place{Place: direct, Active: at(0), ListedUntil: at(3), HeardUntil: at(0)})
}

func TestTimesThatWereStoredByOurClockAreCorrectedOnce(t *testing.T) {
	for _, c := range []struct{ larkAhead, watermarkMoves time.Duration }{{time.Hour, 0}, {-time.Hour, -time.Hour}} {
		f := newFixture(t)
		start := must(f.Front().HistoryStart())
		group := chat.Place{Chat: "g"}
		f.updateFront(func(tx *FrontTx) error {
			return errors.Join(tx.Places().Upsert(group, start), tx.Places().MarkListed(group, start), tx.Places().UseLarksClock(c.larkAhead), tx.Places().UseLarksClock(c.larkAhead))
		})
		expect(t, "the history's start", must(f.Front().HistoryStart()), start.Add(c.larkAhead))
		expect(t, "the watermark", must(f.Front().Place(group)).ListedUntil, start.Add(c.watermarkMoves))
	}
}

func TestTheFrontDeletesOnlyWhatIsOldAndOwesNothing(t *testing.T) {
	f := newFixture(t)
	f.updateFront(func(tx *FrontTx) error {
		for _, id := range []chat.ConversationID{"old", "new", "open", "unposted", "unsettled"} {
			card := chat.Card{ID: chat.CardID(id), Post: chat.PostKey{Conversation: id}}
			check(t, tx.Bindings().Add(Binding{Conversation: id, Root: chat.MessageID(id)}), tx.Cards().Add(Card{Card: card, State: CardOpen, Created: at(1)}))
		}
		for id, minute := range map[chat.ConversationID]int{"old": 1, "new": 9, "unposted": 1, "unsettled": 1} {
			check(t, tx.Bindings().End(id, chat.EndingClosed, at(minute)))
		}
		return tx.Cards().Add(Card{Card: chat.Card{ID: "offer", Offer: &chat.Offer{Input: "m"}}, State: CardOpen, Created: at(1)})
	})
	f.post("unposted", "turn", "answer")
	owed := message("owed", 1)
	owed.Conversation = "unsettled"
	for _, m := range []Message{settled(message("m", 1), "old", chat.Lost), settled(message("kept", 1), "open", chat.Lost), owed} {
		f.addMessage(m)
	}
	expect(t, "expired", names(must(f.Front().ExpiredBindings(Period{Before: at(5)})), itself), "old")

	f.updateFront(func(tx *FrontTx) error {
		return errors.Join(tx.Bindings().Delete("old"), tx.PruneFront(Period{Before: at(0)}))
	})
	expect(t, "its card", f.card("old"), nil)
	expect(t, "its message's words", f.message("m").Message.Text, "")
	expect(t, "its message, delivered again", f.addMessage(message("m", 1)), false)
	expect(t, "a young offer is kept", f.card("offer") != nil, true)

	f.updateFront(func(tx *FrontTx) error {
		must(tx.Inbox().AddRecall("owed", at(1)))
		must(tx.Inbox().AddRecall("m", at(1)))
		check(t, tx.Places().Upsert(chat.Place{Chat: "g"}, at(1)), tx.Places().Upsert(chat.Place{Chat: "g", Thread: "t"}, at(1)), tx.PruneFront(Period{Before: at(5)}))
		expect(t, "the recall of an open message", must(tx.Inbox().IsRecalled("owed")), true)
		expect(t, "the recall of an old message", must(tx.Inbox().IsRecalled("m")), false)
		return nil
	})
	expect(t, "the old message", f.message("m"), nil)
	expect(t, "the old offer", f.card("offer"), nil)
	expect(t, "the rest is kept", f.message("kept") != nil && f.message("owed") != nil && f.card("open") != nil, true)
	expect(t, "places", f.places(0), "g/")
}
