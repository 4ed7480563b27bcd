package front

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/missed"
	"github.com/botmux/botmux/internal/store"
)

func failWith(class lark.Class) func(context.Context, chat.Place) error {
	return func(context.Context, chat.Place) error { return &lark.Error{Class: class} }
}

func hang(ctx context.Context, _ chat.Place) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestAMessageThatIsNeverPushedIsFoundForOneCall(t *testing.T) {
	for name, message := range map[string]func(chat.MessageID) chat.Message{
		"in a thread":      func(id chat.MessageID) chat.Message { return replyTo("root0", id) },
		"in a direct chat": func(id chat.MessageID) chat.Message { return direct("ann", id) },
	} {
		t.Run(name, func(t *testing.T) {
			withDaemon(t, func(d *daemon) {
				d.openThreads(3)
				d.write(message("delete"))
				d.pass(5 * time.Minute)
				for _, id := range []chat.MessageID{"keep", "really", "please"} {
					d.say(message(id))
					d.pass(30 * time.Second)
				}
				d.expectInputs("at once", "keep", "really", "please")
				d.expectCalls("so far", 0)

				d.pass(30 * time.Second)
				if found := d.takeInputs(); len(found) != 1 || found[0].Key != "delete" || !found[0].Missed {
					t.Errorf("two minutes after the first activity, the host got %+v", found)
				}
				d.expectCalls("for the burst", 1)

				d.settle()
				d.pass(30 * day)
				d.expectCalls("while idle", 0)
			})
		})
	}
}

func TestAShortTurnSharesOneLookWithItsAnswer(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		m := d.say(direct("ann", "question"))
		d.pass(5 * time.Second)
		d.Posted(m.Place())
		d.pass(day)
		d.expectCalls("for the turn", 1)
	})
}

func TestALostReplyToALateAnswerIsFound(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		root := d.openThreads(1)[0]
		d.Posted(threadOf(root))
		d.pass(time.Minute)
		d.write(replyTo(root, "go on"))
		d.pass(time.Minute)
		d.expectInputs("two minutes after the answer", "go on")
	})
}

func TestTalkThatIsNotForTheBotCostsNoCall(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.openThreads(1)
		d.say(chatter("lunch?"))
		d.say(replyTo("lunch?", "yes"))
		knock := d.say(direct("stranger", "hello"))
		d.Posted(knock.Place())
		d.pass(day)
		d.expectCalls("in all", 0)
		d.expectOutcome("yes", chat.Stray)
	})
}

func TestAReplyHasItsLostRootFetched(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.write(mention("root"))
		d.say(replyTo("root", "and this"))
		d.pass(100 * time.Millisecond)
		d.kill()
		d.start()
		d.pass(2 * time.Second)
		d.expectInputs("after two seconds", "root", "and this")
		d.expectCalls("for the root", 1)
	})
}

func TestARootThatIsOnlyLateIsNotFetched(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		root := d.write(mention("root"))
		d.say(replyTo("root", "and this"))
		d.pass(200 * time.Millisecond)
		d.push(root)
		d.pass(time.Minute)
		d.expectInputs("in all", "root", "and this")
		d.expectCalls("in all", 0)
	})
}

func TestAnUnseenRootThatIsNotForTheBotIsFetchedOnce(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.write(chatter("old"))
		for _, id := range []chat.MessageID{"one", "two", "three"} {
			d.say(replyTo("old", id))
			d.pass(time.Hour)
			d.expectOutcome(id, chat.Stray)
		}
		d.expectCalls("in all", 1)
	})
}

func TestWhatWasSaidInAThreadBeforeTheBotWasCalledIsLeftAlone(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.say(chatter("root"))
		d.write(replyTo("root", "among people"))
		call := replyTo("root", "help us")
		call.MentionsBot = true
		d.say(call)
		d.pass(2 * time.Minute)
		d.expectInputs("in all", "help us")
		d.expectOutcome("among people", chat.Stray)
	})
}

func TestALateMessageDoesNotReopenAConversationThatWasClosedAfterIt(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.say(direct("ann", "hello"))
		late := d.write(direct("ann", "delete"))
		d.say(direct("ann", "/close"))
		d.pass(time.Second)
		closing := d.takeInputs()[1]
		results := []chat.Result{{Input: closing.Key, Outcome: chat.Obeyed}}
		d.check(d.Apply(chat.FrontMachine, chat.Update{Key: "closed", Conversation: closing.Conversation, Results: results, Ending: chat.EndingClosed}))

		d.push(late)
		d.say(direct("ann", "anew"))
		d.pass(time.Second)
		d.expectOutcome("delete", chat.Overtaken)
		d.expectInputs("afterwards", "anew")
	})
}

func TestALateAllowDoesNotUndoALaterRevoke(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		help := d.write(direct("ann", "/help"))
		allow := d.write(direct("ann", "/allow ou_sam"))
		d.say(direct("olga", "/revoke ou_sam"))
		d.pass(time.Second)
		d.push(allow)
		d.push(help)
		d.say(direct("ou_sam", "let me in"))
		d.pass(time.Second)
		d.expectOutcome(allow.ID, chat.Overtaken)
		d.expectOutcome(help.ID, chat.Obeyed)
		d.expectOutcome("let me in", chat.Stranger)
	})
}

func TestABurstOfReconnectsSharesTwoSweeps(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		const threads = 300
		roots := d.openThreads(8)
		d.check(d.store.Update(func(tx *store.FrontTx) (err error) { // to be listed, the others need no conversation
			for i := len(roots); i < threads && err == nil; i++ {
				err = tx.Places().Upsert(threadOf(chat.MessageID(fmt.Sprint("other", i))), d.lark.Now())
			}
			return err
		}))
		d.say(replyTo(roots[5], "busiest"))
		d.settle()

		var want []chat.InputKey
		for i := range 8 {
			d.gap(func() {
				id := d.write(replyTo(roots[i], chat.MessageID(fmt.Sprint("in gap ", i)))).ID
				want = append(want, chat.InputKey(id))
			})
			d.pass(5600 * time.Millisecond)
		}
		d.pass(50 * time.Second)
		if got := d.takeKeys(); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("found %q", got)
		}
		listed, _ := d.lark.takeCalls()
		if places := threads + 1; len(listed) > 2*places {
			t.Errorf("%d calls for %d places", len(listed), places)
		}
		const sideBySide = 4
		if first := listed[:sideBySide]; !slices.Contains(first, threadOf(roots[5])) {
			t.Errorf("the first calls are for %v", first)
		}
	})
}

func TestTheCostOfABusyGroupFollowsTheGap(t *testing.T) {
	restart := func(d *daemon, meanwhile func()) {
		d.pass(time.Millisecond)
		d.kill()
		meanwhile()
		d.start()
	}
	for name, c := range map[string]struct {
		gap       func(*daemon, func())
		mostCalls int
	}{"a reconnect": {(*daemon).gap, 1}, "a kill": {restart, 2}} {
		t.Run(name, func(t *testing.T) {
			withDaemon(t, func(d *daemon) {
				d.say(mention("hello"))
				d.settle()
				for i := range 20_000 {
					d.say(chatter(chat.MessageID(fmt.Sprint(i))))
				}
				c.gap(d, func() { d.write(mention("in the gap")) })
				d.pass(time.Minute)
				d.expectInputs("after the gap", "in the gap")
				if listed, _ := d.lark.takeCalls(); len(listed) > c.mostCalls {
					t.Errorf("the gap cost %d calls", len(listed))
				}
			})
		})
	}
}

// Other bots' messages are in the history, and are never pushed.
func TestPongsKeepTheGapShort(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.say(mention("hello"))
		d.gap(func() {})
		d.settle()
		for i := range 1000 {
			d.write(chat.Message{ID: chat.MessageID(fmt.Sprint(i)), Chat: group, FromBot: true})
			d.pass(90 * time.Second)
			d.catchUp.heard()
		}
		d.pass(time.Millisecond)
		d.kill()
		d.start()
		d.pass(time.Minute)
		d.expectCalls("after a kill", 1)
	})
}

func TestNothingInAGapStaysUnfound(t *testing.T) {
	talk := func(d *daemon, name string, say func(chat.Message) chat.Message) {
		for i := range 200 {
			say(chatter(chat.MessageID(fmt.Sprint(name, i))))
			d.pass(time.Second)
		}
	}
	for name, c := range map[string]struct {
		fault func(context.Context, chat.Place) error
		then  func(*daemon)
	}{
		"if the sweep fails":           {failWith(lark.Temporary), func(*daemon) {}},
		"if it is refused at first":    {failWith(lark.Parked), func(d *daemon) { d.gap(func() {}) }},
		"if it is cut short by a kill": {hang, func(d *daemon) { d.kill(); d.start() }},
		"if it is cut short by a stop": {hang, func(d *daemon) { d.stop(); d.start() }},
	} {
		t.Run(name, func(t *testing.T) {
			withDaemon(t, func(d *daemon) {
				d.openThreads(1)
				d.write(mention("on a dead socket")) // it takes minutes to show that it is
				talk(d, "unheard", d.write)
				d.lark.setFault(c.fault)
				d.gap(func() {})
				talk(d, "heard", d.say)
				d.expectInputs("while no listing works")

				d.lark.setFault(nil)
				c.then(d)
				d.pass(10 * time.Minute)
				d.expectInputs("in the end", "on a dead socket")
			})
		})
	}
}

func TestAGapThatOpensDuringAListingIsListedAgain(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.say(direct("ann", "hello"))
		d.settle()
		d.lark.setFault(func(context.Context, chat.Place) error { time.Sleep(time.Second); return nil })
		d.gap(func() {})
		d.gap(func() { d.write(direct("ann", "missed")) })
		d.pass(1200 * time.Millisecond)
		d.say(direct("ann", "live"))
		d.pass(missed.LongestWait)
		d.expectInputs("in all", "missed", "live")
	})
}

func TestAMessageWaitsOnlyForItsOwnPlace(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.say(direct("ann", "hello"))
		d.settle()
		d.openThreads(10)
		d.lark.setFault(func(ctx context.Context, p chat.Place) error {
			if p.Direct {
				return nil
			}
			return hang(ctx, p)
		})
		d.gap(func() { d.write(direct("ann", "missed")) })

		d.say(direct("bob", "in a new chat"))
		d.say(mention("a new conversation"))
		d.say(direct("ann", "live"))
		d.pass(2 * burstGap)
		d.expectInputs("at once", "in a new chat", "a new conversation")
		d.pass(callTime)
		d.expectInputs("after one call", "missed", "live")

		d.say(replyTo("root5", "cannot be listed"))
		d.pass(missed.LongestWait + 2*burstGap)
		d.expectInputs("after the longest wait", "cannot be listed")
		d.say(replyTo("root5", "behind it"))
		d.pass(2 * burstGap)
		d.expectInputs("with no second wait", "behind it")
	})
}

func TestAThreadThatBeganInTheGapKeepsItsOrder(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.openThreads(1)
		d.catchUp.disconnected()
		root := mention("root")
		root.Thread = threadOf("root").Thread
		d.write(root)
		d.write(replyTo("root", "missed"))
		d.say(replyTo("root", "live")) // before the news of its connection
		d.pass(100 * time.Millisecond)
		d.connect()
		d.pass(time.Second)
		d.expectInputs("in all", "root", "missed", "live")
	})
}

func TestAThreadUnderTheBotsAnswerInADirectChatIsListed(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.say(direct("ann", "hello"))
		d.settle()
		d.gap(func() {
			d.write(chat.Message{ID: "answer", Chat: "ann", Direct: true, FromBot: true, Thread: "thread"})
			d.write(chat.Message{ID: "missed", Chat: "ann", Direct: true, Sender: "ann", Root: "answer", Thread: "thread", Text: "why?"})
		})
		d.pass(time.Second)
		d.expectInputs("after the gap", "missed")
	})
}

func TestAPlaceThatCannotBeListedIsNotAskedForAtEveryTurn(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.lark.setFault(failWith(lark.Parked))
		for i := range 10 {
			d.say(direct("ann", chat.MessageID(fmt.Sprint(i))))
			d.pass(5 * time.Minute)
		}
		d.expectCalls("in fifty minutes", 1)
	})
}

func TestOurClockNeedNotAgreeWithLarks(t *testing.T) {
	for _, ahead := range []time.Duration{-2 * time.Hour, -time.Hour, -2 * time.Minute, 2 * time.Minute, time.Hour} {
		t.Run(ahead.String(), func(t *testing.T) {
			withDaemonAt(t, ahead, func(d *daemon) {
				d.lark.messages = []chat.Message{direct("ann", "before this database")}
				d.lark.messages[0].Created = d.lark.Now().Add(-time.Second)
				d.say(direct("ann", "hello"))
				d.pass(time.Second)
				hello := d.takeInputs()[0]
				if age := time.Since(hello.WrittenAt()); age != time.Second {
					t.Errorf("the host takes it to be %s old", age)
				}

				for _, id := range []chat.MessageID{"first gap", "second gap"} {
					d.gap(func() { d.write(direct("ann", id)) })
					d.pass(time.Minute)
					d.expectInputs("after a gap", chat.InputKey(id))
				}

				waiting := d.say(direct("ann", "waiting"))
				d.expectToast("on Send again", d.offerAgain(hello), chat.SayClickTaken)
				d.pass(time.Second)
				if again := d.takeInputs()[1]; !again.Created.Equal(waiting.Created) {
					t.Errorf("it was sent again at %s, just as a message was written at %s", again.Created, waiting.Created)
				}

				d.gap(func() {
					d.write(direct("ann", "too old"))
					d.pass(time.Hour)
				})
				d.pass(time.Second)
				d.expectOutcome("too old", chat.TooOld)
			})
		})
	}
}
