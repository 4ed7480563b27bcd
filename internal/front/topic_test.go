package front

import (
	"testing"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/store"
)

// threadless is a front before a simulated Lark whose events name no thread.
type threadless struct {
	fixture
	sim *larksim.Sim
}

func newThreadless(t *testing.T) threadless {
	f := threadless{fixture: fixture{t: t}}
	st, err := store.Open(t.TempDir())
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
	f.Front = New(Options{Config: cfg, Store: st, Lark: client, Log: zap.NewNop()})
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
	f.check(f.admit(topic), f.admit(f.event(larksim.Say{From: "ann", Thread: topic.ID})), f.routeAll())
	if inputs := f.takeInputs(); len(inputs) != 2 || inputs[0].Conversation != inputs[1].Conversation {
		t.Errorf("the host gets %+v", inputs)
	}
}

func TestAReplyInATopicThatWasNeverPushedIsNotLost(t *testing.T) {
	f := newThreadless(t)
	topic := f.event(larksim.Say{From: "ann", Topic: true, AtBot: true})
	f.check(f.admit(f.event(larksim.Say{From: "ann", Thread: topic.ID})), f.routeAll())
	f.check(f.catchUp.finder.fetchRoot(t.Context(), topic.ID), f.routeAll(), f.routeAll())
	if inputs := f.takeInputs(); len(inputs) != 2 || inputs[0].Conversation != inputs[1].Conversation {
		t.Errorf("the host gets %+v", inputs)
	}
}

func TestAQuotationOfAConversationsRootStaysOutOfIt(t *testing.T) {
	f := newThreadless(t)
	root := f.event(larksim.Say{From: "ann", AtBot: true})
	f.send(root)
	f.check(f.admit(f.event(larksim.Say{From: "ann", Quote: root.ID})), f.routeAll())
	if inputs := f.takeInputs(); len(inputs) != 0 {
		t.Errorf("the host gets %+v", inputs)
	}
}

func TestRepliesThatCannotBeForTheBotCostNoCall(t *testing.T) {
	f := newThreadless(t)
	ours := f.event(larksim.Say{From: "ann", Topic: true, AtBot: true})
	f.send(ours)
	theirs := f.event(larksim.Say{From: "eve", Topic: true})
	f.check(f.admit(theirs))
	f.check(f.admit(f.event(larksim.Say{From: "ann", Thread: theirs.ID})), f.admit(f.event(larksim.Say{From: "eve", Thread: ours.ID, AtBot: true})))
	if calls := f.sim.Calls(); len(calls) != 0 {
		t.Errorf("calls: %+v", calls)
	}
}

func TestAReplyIsLeftWithLarkWhileItsThreadCannotBeAskedFor(t *testing.T) {
	f := newThreadless(t)
	topic := f.event(larksim.Say{From: "ann", Topic: true, AtBot: true})
	first := f.send(topic)
	reply := f.event(larksim.Say{From: "ann", Thread: topic.ID, AtBot: true})
	f.sim.FailNext(larksim.APIGet, larksim.Fault{Status: 502})
	if f.admit(reply) == nil {
		t.Error("it was acknowledged")
	}
	if again := f.send(reply); again.Conversation != first.Conversation {
		t.Errorf("pushed again, it became %+v", again)
	}
}
