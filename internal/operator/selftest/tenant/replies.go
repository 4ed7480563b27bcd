package tenant

import (
	"context"
	"errors"
	"slices"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
)

const fixByRepair = "run `botmux setup --repair`; and stop any other program that uses this app, since it takes a share of the events"

// checkReply returns the owner's reply, or "" if there is none to recall.
func (o *owner) checkReply(ctx context.Context) chat.MessageID {
	a := o.report.assume("reply", "A reply in the thread arrives, and names its thread")
	replies, stop := o.listener.expectReply()
	defer stop()
	request, err := o.thread.ask(ctx, o.request(3, chat.SayTestReply.With(chat.Text(o.thread.code))))
	if err != nil {
		a.failed("the card that asks for it", err)
		return ""
	}
	reply, came := await(ctx, o, a, "reply with the number on the last card", replies, stop)
	if !came {
		o.thread.stopAsking(ctx, chat.SayTestSkipped)
		return o.lookForReply(ctx, a, request)
	}
	defer o.thread.stopAsking(ctx, chat.SayTestDone)

	fetched := reply
	if !reply.InThread() { // Either the owner or Lark has left the thread out.
		fetched, err = o.thread.fetch(ctx, reply.ID)
	}
	switch {
	case err != nil:
		a.failed("it arrived without its thread, and fetching it", err)
	case !fetched.InThread():
		a.untried("it arrived, but was not sent in the thread", "run the test again, and reply inside the thread")
	case reply.Root != o.thread.to.Root:
		a.broken("it is in a thread, but its event did not name the test's first card as its root", fixByReport)
	default:
		a.held("it arrived with the thread's first message as its root")
		o.noteThreadID(a, reply.ID)
	}
	return reply.ID
}

func (o *owner) noteThreadID(a assumption, reply chat.MessageID) {
	if o.listener.shapeOf(reply).HasThreadID {
		o.report.note(a.name, "The reply's event had thread_id")
	} else {
		o.report.note(a.name, "The reply's event had no thread_id, so botmux fetches such a reply to find its thread")
	}
}

// lookForReply tells a reply that Lark did not push from one that was never written. It returns the reply, or "".
func (o *owner) lookForReply(ctx context.Context, a assumption, request chat.MessageID) chat.MessageID {
	none := "none came within " + o.waitInWords()
	said, err := o.thread.history(ctx)
	if err != nil {
		a.untried(none, "if you did reply, "+fixByRepair)
		return ""
	}
	asked := slices.IndexFunc(said, func(m chat.Message) bool { return m.ID == request })
	for _, m := range said[asked+1:] {
		if m.Sender == o.id {
			a.broken("the reply is in the thread, but no event came for it", fixByRepair)
			return m.ID
		}
	}
	a.untried(none+", and the thread holds none", "")
	return ""
}

func (o *owner) checkRecall(ctx context.Context, reply chat.MessageID) {
	a := o.report.assume("recall", "The recall of a message arrives")
	if reply == "" {
		a.untried("there is no reply to recall", "")
		return
	}
	if _, err := o.thread.ask(ctx, o.request(4, chat.SayTestRecall.With())); err != nil {
		a.failed("the card that asks for it", err)
		return
	}
	_, came := await(ctx, o, a, "recall that reply", o.listener.recallOf(reply), func() {})
	if came {
		a.held("it arrived, and named the reply")
		o.thread.stopAsking(ctx, chat.SayTestDone)
		return
	}
	o.thread.stopAsking(ctx, chat.SayTestSkipped)
	none := "none came within " + o.waitInWords()
	fetched, err := o.thread.fetch(ctx, reply)
	failure, _ := errors.AsType[*lark.Error](err)
	isGone := fetched.Recalled || failure != nil && failure.Class == lark.AnchorGone
	switch {
	case isGone:
		a.broken("the reply was recalled, but no event came for that", fixByRepair)
	case err != nil:
		a.untried(none, "if you did recall it, "+fixByRepair)
	default:
		a.untried(none+", and the reply is still there", "")
	}
}
