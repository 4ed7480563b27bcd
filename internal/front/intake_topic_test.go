package front

import (
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/store/storetest"
)

// threadless is a front before a simulated Lark whose events name no thread.
type threadless struct {
	fixture
	sim *larksim.Sim
}

func newThreadless(t *testing.T) threadless {
	f := threadless{fixture: fixture{t: t}}
	st, err := store.Open(storetest.NewDir(t))
	f.check(err)
	f.sim, err = larksim.Start(larksim.Options{})
	f.check(err)
	t.Cleanup(func() {
		f.sim.Close()
		f.check(st.Close())
	})
	cfg, err := config.Load("/dev/null")
	f.check(err)
	cfg.Access.Owners = []string{"ann"}
	client := lark.New(lark.Config{AppID: larksim.AppID, AppSecret: larksim.AppSecret, Domain: f.sim.URL()}, zap.NewNop(), nil)
	f.Front = New(Options{Config: cfg, Store: st.Front(), Lark: client, Log: zap.NewNop()})
	f.connectWithoutSweep()
	return f
}

// event has a person say something in a group, and returns the message as its event gives it.
func (f threadless) event(say larksim.Say) chat.Message {
	say.Group = "group"
	say.Text = "words"
	m := f.sim.Message(f.sim.Say(say))
	return chat.Message{ID: m.ID, Chat: m.Chat, Sender: m.Sender, Created: m.Created, Root: m.Root, Parent: m.ReplyTo, Text: m.Text, MentionsBot: say.AtBot}
}

func TestRepliesInSomeoneElsesTopicShareOneConversation(t *testing.T) {
	f := newThreadless(t)
	topic := f.event(larksim.Say{From: "eve", Topic: true})
	first := f.send(f.event(larksim.Say{From: "ann", Thread: topic.ID, AtBot: true}))
	second := f.send(f.event(larksim.Say{From: "ann", Thread: topic.ID}))
	if first.Conversation != second.Conversation || second.To.Root != topic.ID {
		t.Errorf("the replies became %+v and %+v", first, second)
	}
}

func TestAReplyRightBehindItsTopicIsNotLost(t *testing.T) {
	f := newThreadless(t)
	topic := f.event(larksim.Say{From: "ann", Topic: true, AtBot: true})
	f.check(f.intake.admit(topic), f.intake.admit(f.event(larksim.Say{From: "ann", Thread: topic.ID})), f.router.routeAll())
	if inputs := f.takeInputs(); len(inputs) != 2 || inputs[0].Conversation != inputs[1].Conversation {
		t.Errorf("the host gets %+v", inputs)
	}
}

func TestAReplyInATopicThatWasNeverPushedIsNotLost(t *testing.T) {
	f := newThreadless(t)
	topic := f.event(larksim.Say{From: "ann", Topic: true, AtBot: true})
	f.check(f.intake.admit(f.event(larksim.Say{From: "ann", Thread: topic.ID})), f.router.routeAll())
	f.check(f.catchUp.finder.fetchRoot(t.Context(), topic.ID), f.router.routeAll(), f.router.routeAll())
	if inputs := f.takeInputs(); len(inputs) != 2 || inputs[0].Conversation != inputs[1].Conversation {
		t.Errorf("the host gets %+v", inputs)
	}
}

func TestAQuotationOfAConversationsRootStaysOutOfIt(t *testing.T) {
	f := newThreadless(t)
	root := f.event(larksim.Say{From: "ann", AtBot: true})
	f.send(root)
	f.check(f.intake.admit(f.event(larksim.Say{From: "ann", Quote: root.ID})), f.router.routeAll())
	if inputs := f.takeInputs(); len(inputs) != 0 {
		t.Errorf("the host gets %+v", inputs)
	}
}

func TestRepliesThatCannotBeForTheBotCostNoCall(t *testing.T) {
	f := newThreadless(t)
	ours := f.event(larksim.Say{From: "ann", Topic: true, AtBot: true})
	f.send(ours)
	earlier := len(f.sim.Calls())
	theirs := f.event(larksim.Say{From: "eve", Topic: true})
	f.check(f.intake.admit(theirs))
	f.check(f.intake.admit(f.event(larksim.Say{From: "ann", Thread: theirs.ID})), f.intake.admit(f.event(larksim.Say{From: "eve", Thread: ours.ID, AtBot: true})))
	if calls := f.sim.Calls()[earlier:]; len(calls) != 0 {
		t.Errorf("calls: %+v", calls)
	}
}

func TestAReplyIsLeftWithLarkWhileItsThreadCannotBeAskedFor(t *testing.T) {
	f := newThreadless(t)
	topic := f.event(larksim.Say{From: "ann", Topic: true, AtBot: true})
	first := f.send(topic)
	reply := f.event(larksim.Say{From: "ann", Thread: topic.ID, AtBot: true})
	f.sim.FailNext(larksim.APIGet, larksim.Fault{Status: 502})
	if f.intake.admit(reply) == nil {
		t.Error("it was acknowledged")
	}
	if again := f.send(reply); again.Conversation != first.Conversation {
		t.Errorf("pushed again, it became %+v", again)
	}
}

// sayWithoutThread pushes a reply with no thread in its event, and does not wait for the ack.
func (d *daemon) sayWithoutThread(m chat.Message) {
	m = d.write(m)
	m.Thread = ""
	go func() {
		if err := d.intake.admit(m); err != nil {
			d.t.Error(err)
		}
	}()
	synctest.Wait()
}

func TestAskingForAThreadHoldsUpOnlyThatThread(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		root := d.openThreads(1)[0]
		d.sayWithoutThread(replyTo(root, "first"))
		d.say(replyTo(root, "second"))
		d.say(direct("bob", "elsewhere"))
		d.pass(2 * burstGap)
		d.expectInputs("during the call", "elsewhere")
		d.pass(threadCallTime)
		d.expectInputs("after the call", "first", "second")
	})
}

func TestAReplyRightBehindTheCallIntoSomeoneElsesTopicIsNotLost(t *testing.T) {
	for name, pause := range map[string]time.Duration{"while that is stored": 0, "before that is routed": threadCallTime} {
		t.Run(name, func(t *testing.T) {
			withDaemon(t, func(d *daemon) {
				d.say(chatter("topic"))
				call := replyTo("topic", "look at this")
				call.MentionsBot = true
				d.sayWithoutThread(call)
				d.pass(pause)
				d.sayWithoutThread(replyTo("topic", "the file"))
				d.pass(2 * threadCallTime)
				d.expectInputs("after the calls", "look at this", "the file")
			})
		})
	}
}

func TestATopicThatWasNotStoredDoesNotCountAsSeen(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		working := d.intake.store
		broken, err := store.Open(d.t.TempDir())
		d.check(err, broken.Close())
		d.intake.store = broken.Front()
		if d.intake.admit(d.write(mention("topic"))) == nil {
			t.Error("it was acknowledged")
		}
		d.intake.store = working
		d.sayWithoutThread(replyTo("topic", "and this"))
		d.pass(5 * time.Second)
		d.expectInputs("after the calls", "topic", "and this")
	})
}

func TestAStrangersReplyInATopicStaysOutOnceTheyAreLetIn(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		root := d.openThreads(1)[0]
		early := replyTo(root, "delete it all")
		early.Sender = "ou_sam"
		d.sayWithoutThread(early)
		d.say(replyTo(root, "/allow ou_sam"))
		d.pass(5 * time.Minute)
		d.expectOutcome("/allow ou_sam", chat.Obeyed)
		d.expectInputs("after the look")
	})
}
