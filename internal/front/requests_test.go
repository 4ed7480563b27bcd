package front

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/request"
	"github.com/botmux/botmux/internal/store"
)

const (
	builds  chat.ChatID = "oc_builds"
	private chat.ChatID = "oc_ann"
)

func withCallers(t *testing.T, test func(*daemon)) {
	withDaemon(t, func(d *daemon) {
		d.stop()
		d.options.Config.Projects = config.Projects{{Name: "shop"}, {Name: "site"}, {Name: "vault", Chats: []string{string(builds)}}}
		d.options.Config.Callers = config.Callers{
			{Name: "ci", Chats: []string{string(builds)}, Projects: []string{"shop", "site"}},
			{Name: "monitor", Chats: []string{string(builds), string(private)}},
		}
		d.start()
		test(d)
	})
}

func inBuilds(caller, text string) request.Ask {
	return request.Ask{Caller: caller, Key: text, Chat: builds, Text: text}
}

// ask returns a request that Lark has not taken yet, unless it repeats another.
func (d *daemon) ask(ask request.Ask) store.Request {
	d.t.Helper()
	asked, err := d.Requests.Ask(d.t.Context(), ask, 0)
	d.check(err)
	return asked
}

// deliverPosts takes the part of the outbox and of Lark, and returns the new messages.
func (d *daemon) deliverPosts() []store.Outgoing {
	d.t.Helper()
	synctest.Wait()
	posts := d.waitingPosts()
	for _, post := range posts {
		post.Progress.Sent = []chat.MessageID{chat.MessageID(fmt.Sprint("post", post.Seq))}
		if post.To.Root != "" {
			post.Progress.Thread = threadOf(post.To.Root).Thread
		}
		d.check(d.store.Update(func(tx *store.FrontTx) error { return tx.Outbox().Finish(post) }))
	}
	d.pass(10 * time.Second)
	return posts
}

// losePosts has Lark refuse every new message for good.
func (d *daemon) losePosts() {
	synctest.Wait()
	for _, post := range d.waitingPosts() {
		post.Progress.Loss = "add the bot to the chat"
		d.check(d.store.Update(func(tx *store.FrontTx) error { return tx.Outbox().Finish(post) }))
	}
	synctest.Wait()
}

func (d *daemon) onlyInput() chat.Input {
	d.t.Helper()
	inputs := d.takeInputs()
	if len(inputs) != 1 {
		d.t.Fatalf("the host gets %+v, want one input", inputs)
	}
	return inputs[0]
}

// askAndRoute returns a request as its conversation gets it.
func (d *daemon) askAndRoute(ask request.Ask) chat.Input {
	d.t.Helper()
	d.ask(ask)
	d.deliverPosts()
	return d.onlyInput()
}

// open has ann start a conversation in a thread of the group.
func (d *daemon) open(id chat.MessageID, text string) chat.Input {
	d.t.Helper()
	d.say(chat.Message{ID: id, Chat: builds, Sender: "ann", MentionsBot: true, Text: text})
	d.pass(10 * time.Second)
	return d.onlyInput()
}

// end has the host give an input its outcome.
func (d *daemon) end(input chat.Input, outcome chat.Outcome, answer string, posts ...chat.Post) {
	d.t.Helper()
	result := chat.Result{Input: input.Key, Outcome: outcome, Answer: answer}
	update := chat.Update{Key: chat.UpdateKey(input.Key), Conversation: input.Conversation, Results: []chat.Result{result}, Posts: posts}
	d.check(d.Apply(chat.FrontMachine, update))
}

func (d *daemon) close(id chat.ConversationID) {
	d.t.Helper()
	d.check(d.Apply(chat.FrontMachine, chat.Update{Key: chat.UpdateKey(id), Conversation: id, Ending: chat.EndingClosed}))
}

func (d *daemon) restart() {
	d.kill()
	d.start()
}

func TestARequestIsPostedOnceAndRunsOnceThroughRestarts(t *testing.T) {
	withCallers(t, func(d *daemon) {
		ask := inBuilds("ci", "/close")
		first := d.ask(ask)
		d.restart()
		d.expectInputs("before it is posted")
		if again := d.ask(ask); again.ID != first.ID {
			t.Errorf("the repeat is %s, and the first %s", again.ID, first.ID)
		}
		d.kill()
		posts := d.deliverPosts()
		d.start()
		d.pass(10 * time.Second)

		input := d.onlyInput()
		want := chat.Principal{User: "caller:ci", Name: "ci", Unattended: true}
		if input.Kind != chat.InputPrompt || input.Text != "/close" || input.From != want || input.To.Root != chat.MessageID(input.Key) {
			t.Errorf("the host gets %+v", input)
		}
		if len(posts) != 1 || posts[0].Reply.Title.Say != chat.SayAskedByCaller || posts[0].Reply.Blocks[0].Phrase.Args[0].Text != "/close" {
			t.Errorf("the chat gets %+v", posts)
		}

		var answering sync.WaitGroup
		answering.Go(func() {
			time.Sleep(time.Minute)
			d.end(input, chat.Answered, "done")
		})
		waited, err := d.Requests.Ask(d.t.Context(), ask, time.Hour)
		answering.Wait()
		d.check(err)
		d.restart()
		for _, got := range []store.Request{waited, d.ask(ask)} {
			if got.ID != first.ID || got.Answer != "done" || got.Outcome != chat.Answered || got.Conversation != input.Conversation {
				t.Errorf("the result is %+v", got)
			}
		}
		d.expectInputs("after the repeats")
		d.expectNotices()
	})
}

func TestWhatACallerMayNotAskIsRefusedBeforeAnythingIsPosted(t *testing.T) {
	withCallers(t, func(d *daemon) {
		closed := d.open("closed", "hello").Conversation
		d.close(closed)
		adopted := d.adopt("adopted")
		elsewhere := d.askAndRoute(request.Ask{Caller: "monitor", Chat: private, Text: "hello"}).Conversation
		d.askAndRoute(inBuilds("ci", "used"))

		for fault, asks := range map[request.Fault][]request.Ask{
			request.Malformed: {
				{Text: " \n", Chat: builds},
				{Text: "x"},
				{Text: "x", Chat: builds, Conversation: closed},
				{Text: "x", Chat: "ou_ann"},
				{Text: "x", Conversation: closed, Project: "shop"},
				{Text: "x", Chat: builds, Key: strings.Repeat("k", 201)},
			},
			request.TooLarge:  {{Text: strings.Repeat("x", 100<<10+1), Chat: builds}},
			request.Forbidden: {{Text: "x", Chat: private}, {Text: "x", Chat: builds, Project: "vault"}, {Text: "x", Conversation: adopted}},
			request.NotFound:  {{Text: "x", Conversation: "none"}, {Text: "x", Conversation: elsewhere}},
			request.Ended:     {{Text: "x", Conversation: closed}},
			request.KeyReused: {{Text: "other", Chat: builds, Key: "used"}, {Text: "used", Chat: builds, Project: "site", Key: "used"}},
		} {
			for _, ask := range asks {
				ask.Caller = "ci"
				d.expectFault(ask, fault)
			}
		}
		d.expectFault(request.Ask{Caller: "monitor", Text: "x", Chat: builds, Project: "shop"}, request.Forbidden)
		d.expectFault(request.Ask{Caller: config.LocalCaller, Text: "x", Chat: builds, Project: "none"}, request.NotFound)
		d.expectFault(request.Ask{Caller: config.LocalCaller, Text: "x", Conversation: adopted}, request.Forbidden)
		d.expectNotices()
	})
}

func (d *daemon) expectFault(ask request.Ask, want request.Fault) {
	d.t.Helper()
	_, err := d.Requests.Ask(d.t.Context(), ask, 0)
	if refusal, isRefusal := errors.AsType[*request.Refusal](err); !isRefusal || refusal.Fault != want {
		d.t.Errorf("%.200v gives %v, want fault %d", fmt.Sprint(ask), err, want)
	}
}

func TestACallerHasItsOwnKeysMessagesAndLimit(t *testing.T) {
	withCallers(t, func(d *daemon) {
		var last chat.Input
		for i := range 20 {
			last = d.askAndRoute(inBuilds("ci", fmt.Sprint(i)))
		}
		d.expectFault(inBuilds("ci", "one more"), request.TooMany)
		own, others := d.ask(inBuilds("ci", "0")), d.ask(inBuilds("monitor", "0"))
		if _, err := d.Requests.Await(d.t.Context(), "monitor", own.ID, 0); err == nil || own.ID == others.ID {
			t.Errorf("one caller reads another's message: %s, %s", own.ID, others.ID)
		}
		d.end(last, chat.Answered, "")
		d.ask(inBuilds("ci", "one more"))
	})
}

func TestACallersConversationStartsInOneOfItsProjects(t *testing.T) {
	withCallers(t, func(d *daemon) {
		for _, c := range []struct {
			caller, named, want string
			onlyIn              []string
		}{
			{caller: "ci", want: "shop", onlyIn: []string{"shop", "site"}},
			{caller: "ci", named: "SITE", want: "site", onlyIn: []string{"site"}},
			{caller: "monitor", want: "vault"},
			{caller: config.LocalCaller, named: "shop", want: "shop", onlyIn: []string{"shop"}},
		} {
			input := d.askAndRoute(request.Ask{Caller: c.caller, Chat: builds, Project: c.named, Text: "hello"})
			if input.Project != c.want || !slices.Equal(input.OnlyIn, c.onlyIn) {
				t.Errorf("%+v starts in %q, and may run in %q", c, input.Project, input.OnlyIn)
			}
		}
	})
}

func TestARequestInADirectChatGetsAThreadOfItsOwn(t *testing.T) {
	withCallers(t, func(d *daemon) {
		d.say(chat.Message{ID: "hello", Chat: private, Direct: true, Sender: "ann", Text: "hello"})
		d.pass(10 * time.Second)
		own := d.onlyInput()
		inThread := d.askAndRoute(request.Ask{Caller: "monitor", Chat: private, Text: "one"})
		if inThread.Conversation == own.Conversation || !inThread.To.Direct || inThread.Home.Root == "" {
			t.Errorf("the host gets %+v", inThread)
		}
		inChat := d.askAndRoute(request.Ask{Caller: "monitor", Conversation: own.Conversation, Text: "two"})
		if inChat.Conversation != own.Conversation || !inChat.To.Direct || inChat.To.Root != "" {
			t.Errorf("the host gets %+v", inChat)
		}
	})
}

func TestARequestForAConversationGoesBehindItsMessagesAndToNoOther(t *testing.T) {
	withCallers(t, func(d *daemon) {
		id := d.open("root", "hello").Conversation
		d.ask(request.Ask{Caller: "monitor", Conversation: id, Text: "slow to be posted"})
		reply := replyTo("root", "written later")
		reply.Chat = builds
		d.say(reply)
		d.deliverPosts()
		inputs := d.takeInputs()
		if len(inputs) != 2 || inputs[1].Conversation != id || inputs[1].To.Root != "root" || inputs[1].Created.Before(inputs[0].Created) {
			t.Fatalf("the host gets %+v", inputs)
		}

		late := request.Ask{Caller: "monitor", Key: "late", Conversation: id, Text: "too late"}
		d.ask(late)
		d.close(id)
		reply.ID, reply.MentionsBot = "successor", true
		d.say(reply)
		d.deliverPosts()
		d.expectInputs("once another conversation has the thread", "successor")
		if got := d.ask(late); got.Outcome != chat.Refused || got.Notice.Blocks[0].Phrase.Say != chat.SayEnded {
			t.Errorf("the result is %+v", got)
		}
	})
}

func TestACallerIsToldWhatTheThreadIsTold(t *testing.T) {
	withCallers(t, func(d *daemon) {
		input := d.askAndRoute(inBuilds("ci", "fails"))
		key := chat.PostKey{Conversation: input.Conversation, Topic: "turn", Kind: chat.PostReply}
		d.end(input, chat.Failed, "", chat.Send(key, input.To, chat.Notice(chat.SayFailed)))
		if got := d.ask(inBuilds("ci", "fails")); got.Outcome != chat.Failed || got.Notice.Blocks[0].Phrase.Say != chat.SayFailed {
			t.Errorf("the result is %+v", got)
		}
		d.deliverPosts()

		d.ask(inBuilds("ci", "behind an outage"))
		d.pass(2 * time.Hour)
		d.deliverPosts()
		again := d.onlyPost().Reply.Buttons[0]
		d.expectInputs("after two hours")
		if got := d.ask(inBuilds("ci", "behind an outage")); got.Outcome != chat.TooOld || got.Notice.Blocks[0].Phrase.Say != chat.SayTooOld {
			t.Errorf("the result is %+v", got)
		}

		d.expectToast("Send again", chat.Click{By: "ann", Chat: builds, Card: again.Card, Choice: again.Choice}, chat.SayClickTaken)
		if got := d.ask(inBuilds("ci", "behind an outage")); got.Outcome != "" {
			t.Errorf("once it is sent again, the result is %+v", got)
		}
		d.pass(10 * time.Second)
		d.end(d.onlyInput(), chat.Interrupted, "")
		if got := d.ask(inBuilds("ci", "behind an outage")); got.Outcome != chat.Interrupted || got.Notice.Blocks[0].Phrase.Say != chat.SaySeeThread {
			t.Errorf("in the end the result is %+v", got)
		}
	})
}

func TestARequestThatCannotBePostedDoesNotRunAndLeavesItsKeyFree(t *testing.T) {
	withCallers(t, func(d *daemon) {
		first := d.ask(inBuilds("ci", "hello"))
		d.losePosts()
		got, err := d.Requests.Await(d.t.Context(), "ci", first.ID, time.Minute)
		if err != nil || got.Outcome != chat.Unposted || got.Notice.Blocks[0].Phrase.Args[1].Text != "add the bot to the chat" {
			t.Errorf("the result is %+v, %v", got, err)
		}
		d.expectInputs("with no post")
		d.askAndRoute(inBuilds("ci", "hello"))
	})
}

func TestARequestDoesNotRunOnceItsCallerIsRemoved(t *testing.T) {
	withCallers(t, func(d *daemon) {
		asked := d.ask(inBuilds("ci", "hello"))
		d.options.Config.Callers = nil
		d.restart()
		d.deliverPosts()
		d.expectInputs("without the caller")
		if got, err := d.store.Request(asked.ID); err != nil || got.Outcome != chat.Ignored {
			t.Errorf("the result is %+v, %v", got, err)
		}
	})
}

func TestAResultIsForgottenWithTheOtherOldRows(t *testing.T) {
	withCallers(t, func(d *daemon) {
		d.options.Config.Limits.Retention.Duration = 30 * day
		d.restart()
		d.end(d.askAndRoute(inBuilds("ci", "ended")), chat.Answered, "done")
		ended, open := d.ask(inBuilds("ci", "ended")), d.ask(inBuilds("ci", "open"))
		d.stop()
		for age, isKept := range []bool{true, false} {
			time.Sleep(6 * day)
			d.check(d.Sweep())
			gotEnded, _ := d.store.Request(ended.ID)
			gotOpen, _ := d.store.Request(open.ID)
			if (gotEnded != nil) != isKept || gotOpen == nil {
				t.Errorf("after %d days there are %+v and %+v", 6*(age+1), gotEnded, gotOpen)
			}
		}
	})
}

func TestAMessageThatARemovedMachineMayHaveRunIsNotCalledRefused(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.say("bob", "running", "hello")
		f.check(f.Presence().Lost(bobsLaptop, chat.Away))
		f.say("bob", "unsent", "hello")
		f.say("bob", "removal", "/machines remove laptop")
		d := daemon{fixture: f}
		d.expectOutcome("running", chat.Lost)
		d.expectOutcome("unsent", chat.Refused)
	})
}
