package lark

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/support/retry"
)

func TestPushedMessageIsAckedOnlyAfterItsHandler(t *testing.T) {
	release, got := make(chan struct{}), make(chan chat.Message)
	r := newRig(t, larksim.Options{}).listen(Handler{Message: func(m chat.Message) error {
		got <- m
		<-release
		return nil
	}})
	id := r.sim.Say(larksim.Say{From: ann, Text: "hello"})
	want := chat.Message{ID: id, Chat: larksim.DirectChat(ann), Direct: true, Sender: ann, Created: r.sim.Message(id).Created, Text: "hello"}
	if m := receive(r, got); !reflect.DeepEqual(m, want) || r.sim.Acked(id) {
		t.Errorf("got %+v, acked %t; want %+v, not acked", m, r.sim.Acked(id), want)
	}
	close(release)
	r.ok(r.sim.WaitAck(r.ctx, id))
}

func TestFailedOrPanickingHandlerGetsTheMessageAgain(t *testing.T) {
	var tries atomic.Int32
	r := newRig(t, larksim.Options{}).listen(Handler{Message: func(chat.Message) error {
		switch tries.Add(1) {
		case 1:
			return errors.New("disk full")
		case 2:
			panic("bug")
		}
		return nil
	}})
	r.ok(r.sim.WaitAck(r.ctx, r.sim.Say(larksim.Say{From: ann, Text: "a private prompt"})))
	if tries.Load() != 3 {
		t.Errorf("acked after %d tries, want 3", tries.Load())
	}
	r.sim.DropConnections()
	r.awaitConnect()
	var logged strings.Builder
	for _, entry := range r.logs.All() {
		fmt.Fprintln(&logged, entry.Message, entry.ContextMap())
	}
	for word, want := range map[string]bool{"disk full": true, "panicked": true, "private prompt": false, larksim.Ticket: false, larksim.AppSecret: false, "t-sim": false} {
		if strings.Contains(logged.String(), word) != want {
			t.Errorf("%q in the log: want %t\n%s", word, want, &logged)
		}
	}
}

func TestSilentSocketIsReplacedAndNotReportedAsConnected(t *testing.T) {
	t.Parallel()
	r := newRig(t, larksim.Options{PingInterval: time.Second}).listen(Handler{})
	release := make(chan struct{})
	r.sim.FailNext(larksim.APIBootstrap, larksim.Fault{Before: release})
	r.sim.Mute()
	r.wait(func() bool { return r.sim.Count(larksim.APIBootstrap) == 2 })
	if link := r.Link(); link.Connected || !strings.Contains(link.Problem, "timeout") {
		t.Errorf("with a silent socket the link is %+v", link)
	}
	close(release)
	r.awaitConnect()
	if m := r.hear(larksim.Say{From: ann, Text: "back"}); m.Text != "back" || !r.Link().Connected {
		t.Errorf("got %q over %+v", m.Text, r.Link())
	}
}

func TestIdleConnectionStaysUpWithoutCalls(t *testing.T) {
	t.Parallel()
	r := newRig(t, larksim.Options{PingInterval: time.Second}).listen(Handler{})
	before := r.sim.Count()
	for range 9 { // pings, for longer than a silent socket would last
		receive(r, r.sim.Changed())
	}
	if r.sim.Count() != before || r.sim.Connects() != 1 {
		t.Errorf("%d calls and %d connects while idle", r.sim.Count()-before, r.sim.Connects()-1)
	}
}

func TestStartDuringAnOutageConnectsOnceItEnds(t *testing.T) {
	r := newRig(t, larksim.Options{})
	r.sim.SetDown(true)
	r.start(Handler{})
	r.wait(func() bool { return r.sim.Count(larksim.APIBootstrap) >= 3 })
	if link, warnings := r.Link(), r.logs.FilterMessageSnippet("not connected").Len(); link.Connected || !strings.Contains(link.Problem, "503") || warnings != 1 {
		t.Errorf("in an outage: %+v and %d warnings, want one", link, warnings)
	}
	r.sim.SetDown(false)
	r.awaitConnect()
	if m := r.hear(larksim.Say{From: ann, Group: group, AtBot: true, Text: "hi"}); !m.MentionsBot {
		t.Errorf("the bot did not know itself in %+v", m)
	}
}

func TestOnlyWrongCredentialsOrBrandEndListen(t *testing.T) {
	r := newRig(t, larksim.Options{})
	r.cfg.AppSecret = "wrong"
	if e := r.fails(r.Listen(r.ctx, Handler{}), Parked); !strings.Contains(e.Error(), "lark.app_secret") {
		t.Errorf("no fix in %q", e)
	}
	r = newRig(t, larksim.Options{WrongBrand: true})
	if e := r.fails(r.Listen(r.ctx, Handler{}), Parked); !strings.Contains(e.Error(), "other brand") {
		t.Errorf("no fix in %q", e)
	}
	for _, code := range []int{1000040345, 1000040350, 77} { // while the credentials are good
		r = newRig(t, larksim.Options{})
		r.sim.FailNext(larksim.APIBootstrap, larksim.Fault{Status: 200, Code: code})
		r.listen(Handler{})
	}
}

func TestRefusalAfterTheFirstConnectIsReportedAndOutlasted(t *testing.T) {
	r := newRig(t, larksim.Options{}).listen(Handler{})
	r.sim.FailNext(larksim.APIBootstrap, larksim.Fault{Status: 200, Code: 1000040351})
	r.sim.DropConnections()
	r.awaitProblem("other brand") // and Listen must still end with nil
}

func TestStuckHandlerDoesNotKeepALostLinkConnected(t *testing.T) {
	entered := make(chan struct{}, 1)
	r := newRig(t, larksim.Options{}).listen(Handler{Message: func(chat.Message) error {
		entered <- struct{}{}
		<-t.Context().Done()
		return nil
	}})
	r.sim.Say(larksim.Say{From: ann, Text: "hi"})
	receive(r, entered)
	r.sim.DropConnections()
	r.awaitProblem("has ended")
}

func (r *rig) awaitProblem(words string) {
	r.t.Helper()
	for link := r.Link(); link.Connected || !strings.Contains(link.Problem, words); link = r.Link() {
		if err := retry.Sleep(r.ctx, time.Millisecond); err != nil {
			r.t.Fatalf("the link is %+v, want the problem %q", link, words)
		}
	}
}

func TestReconnectingLeavesNoGoroutineBehind(t *testing.T) {
	sweepers := func() int {
		var stacks strings.Builder
		_ = pprof.Lookup("goroutine").WriteTo(&stacks, 2)
		return strings.Count(stacks.String(), "created by github.com/larksuite/oapi-sdk-go/v3/cache.")
	}
	r := newRig(t, larksim.Options{}).listen(Handler{})
	before := sweepers()
	for range 3 {
		r.sim.DropConnections()
		r.awaitConnect()
	}
	if after := sweepers(); before == 0 || after != before {
		t.Errorf("the SDK had %d goroutines of its cache, and now has %d", before, after)
	}
}

func TestListenWaitsForRunningHandlers(t *testing.T) {
	r := newRig(t, larksim.Options{})
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	var finished atomic.Bool
	r.sim.Say(larksim.Say{From: ann, Text: "sent before the start"})
	r.ok(r.Listen(ctx, Handler{Message: func(chat.Message) error {
		stop()
		finished.Store(r.sim.Wait(r.ctx, func() bool { return r.sim.Connections() == 0 }) == nil)
		return nil
	}}))
	if !finished.Load() {
		t.Error("Listen returned before its handler")
	}
}

func TestEventInSeveralFramesIsReadWhole(t *testing.T) {
	long := strings.Repeat("长", 2000)
	if m := newRig(t, larksim.Options{SplitAt: 2500}).listen(Handler{}).hear(larksim.Say{From: ann, Text: long}); m.Text != long {
		t.Errorf("got %d bytes of %d", len(m.Text), len(long))
	}
}

func TestThreadsQuotationsAndTopicsAreToldApart(t *testing.T) {
	r := newRig(t, larksim.Options{}).listen(Handler{})
	root := r.hear(larksim.Say{From: ann, Group: group, Text: "root"})
	if m := r.hear(larksim.Say{From: ann, Quote: root.ID, Text: "quote"}); m.InThread() || m.Parent != root.ID || m.Direct {
		t.Errorf("a quotation came as %+v", m)
	}
	if m := r.hear(larksim.Say{From: ann, Thread: root.ID, Text: "reply"}); !m.InThread() || m.Root != root.ID {
		t.Errorf("a reply came as %+v", m)
	}

	topic := r.hear(larksim.Say{From: ann, Group: "oc_topics", Topic: true, AtBot: true, Text: "topic"})
	sent := must(r.Send(r.ctx, chat.Target{Chat: topic.Chat, ReplyTo: topic.ID, Root: topic.ID}, text("answer"), "u"))
	next := r.hear(larksim.Say{From: ann, Thread: topic.ID, Text: "more"})
	if topic.InThread() || sent.Thread == "" || next.Thread != sent.Thread || next.Root != topic.ID {
		t.Errorf("topic %+v, answer %+v, reply %+v", topic, sent, next)
	}
}

func TestReplyAlsoSentToTheChatIsOneMessage(t *testing.T) {
	r := newRig(t, larksim.Options{}).listen(Handler{})
	root := r.hear(larksim.Say{From: ann, Text: "root"})
	first := r.hear(larksim.Say{From: ann, Thread: root.ID, AlsoToChat: true, Text: "both"})
	second := receive(r, r.messages)
	listed := must(r.History(r.ctx, chat.Place{Chat: root.Chat, Direct: true}, time.Time{}))
	if !first.InThread() || !reflect.DeepEqual(first, second) || len(listed) != 2 || !reflect.DeepEqual(first, listed[1]) {
		t.Errorf("pushed %+v and %+v, listed %+v", first, second, listed)
	}

	r = newRig(t, larksim.Options{MissingScopes: []string{"im:message:readonly"}}).listen(Handler{})
	root = r.hear(larksim.Say{From: ann, Text: "root"})
	first = r.hear(larksim.Say{From: ann, Thread: root.ID, AlsoToChat: true, Text: "both"})
	if second = receive(r, r.messages); first.ID != second.ID {
		t.Errorf("when the original cannot be fetched, the ids are %s and %s", first.ID, second.ID)
	}
}

func TestMessageThatAnEventOnlyHintsAtIsFetched(t *testing.T) {
	r := newRig(t, larksim.Options{}).listen(Handler{})
	r.sim.FailNext(larksim.APIGet, larksim.Fault{Status: 500})
	if m := r.hear(larksim.Say{From: ann, Body: markdownCard("build **failed**")}); m.Text != "build **failed**" || !m.Direct {
		t.Errorf("a card came as %+v", m)
	}
}

func TestRecallAndOtherEventsAreAcked(t *testing.T) {
	recalled := make(chan chat.MessageID, 1)
	r := newRig(t, larksim.Options{}).listen(Handler{Recall: func(id chat.MessageID) error { recalled <- id; return nil }})
	m := r.hear(larksim.Say{From: ann, Text: "oops"})
	r.sim.Recall(m.ID)
	if id := receive(r, recalled); id != m.ID {
		t.Errorf("recalled %s, want %s", id, m.ID)
	}
	r.ok(r.sim.WaitAck(r.ctx, m.ID))
	r.ok(r.sim.Event(r.ctx, "im.message.reaction.created_v1", map[string]any{"message_id": m.ID}))
	r.ok(r.sim.Event(r.ctx, eventMessage, map[string]any{"message": 7}))
	if len(r.messages) > 0 {
		t.Errorf("an event with no message gave %+v", <-r.messages)
	}
}

func TestClickCarriesItsFormAndGetsItsToast(t *testing.T) {
	clicks := make(chan chat.Click, 1)
	r := newRig(t, larksim.Options{}).listen(Handler{Click: func(c chat.Click) chat.ClickResponse {
		clicks <- c
		return chat.ClickResponse{Toast: chat.Toast{Text: "by " + string(c.By), Refused: c.By != ann}}
	}})
	sent := must(r.Send(r.ctx, r.asked(), card(`{"tag":"form","name":"f","elements":[
		{"tag":"input","name":"why"},{"tag":"input","name":"blank"},{"tag":"multi_select_static","name":"which"},
		{"tag":"button","name":"go","form_action_type":"submit","text":{"tag":"plain_text","content":"Deny"},
		 "behaviors":[{"type":"callback","value":{"card":"c1","choice":"deny"}}]}]}`), "u"))
	fields := map[string][]string{"why": {"not now"}, "which": {"0", "2"}}
	for _, by := range []chat.UserID{ann, "ou_eve"} {
		toast := must(r.sim.Press(r.ctx, by, sent.ID, "Deny", fields))
		want := chat.Click{By: by, Chat: larksim.DirectChat(ann), Message: sent.ID, Card: "c1", Choice: "deny", Fields: fields}
		if got := receive(r, clicks); !reflect.DeepEqual(got, want) || toast != (chat.Toast{Text: "by " + string(by), Refused: by != ann}) {
			t.Errorf("got %+v and %+v, want %+v", got, toast, want)
		}
	}
}

func BenchmarkPushToHandler(b *testing.B) {
	r := newRig(b, larksim.Options{}).listen(Handler{})
	for b.Loop() {
		r.hear(larksim.Say{From: ann, Group: group, AtBot: true, Text: "run the tests and tell me what fails"})
	}
}
