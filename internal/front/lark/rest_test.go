package lark

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func TestSendReachesItsTarget(t *testing.T) {
	r := newRig(t, larksim.Options{})
	root := r.sim.Say(larksim.Say{From: ann, Group: group, Text: "root"})
	for i, c := range []struct {
		to       chat.Target
		replyTo  chat.MessageID
		inThread bool
	}{
		{chat.Target{Chat: group}, "", false},
		{chat.Target{Chat: group, ReplyTo: root}, root, false},
		{chat.Target{Chat: group, ReplyTo: root, Root: root}, root, true},
		{chat.Target{Chat: group, Root: root}, root, true},
	} {
		sent := must(r.Send(r.ctx, c.to, text(`"<b>" & 中`), strconv.Itoa(i)))
		if m := r.sim.Message(sent.ID); m.Chat != group || m.ReplyTo != c.replyTo || m.InThread() != c.inThread || m.Thread != sent.Thread || m.Text != `"<b>" & 中` {
			t.Errorf("to %+v: %+v", c.to, m)
		}
	}
	r.reported("token", 0)
}

func TestPatchAndReactions(t *testing.T) {
	r := newRig(t, larksim.Options{})
	to := r.asked()
	reaction := must(r.React(r.ctx, to.ReplyTo))
	sent := must(r.Send(r.ctx, to, markdownCard("working"), "u"))
	r.ok(r.Patch(r.ctx, sent.ID, markdownCard("done")))
	r.ok(r.Unreact(r.ctx, to.ReplyTo, reaction))
	if asked, answer := r.sim.Message(to.ReplyTo), r.sim.Message(sent.ID); asked.Reacted != 1 || len(asked.Reactions) != 0 || answer.Text != "done" {
		t.Errorf("%+v\n%+v", asked, answer)
	}
}

func TestTokenRefusedBeforeItsExpiryIsReplacedOnce(t *testing.T) {
	r := newRig(t, larksim.Options{NoRateLimits: true})
	to := r.asked()
	must(r.Bot(r.ctx))
	r.sim.ExpireTokens()
	var senders sync.WaitGroup
	for i := range 10 {
		senders.Go(func() {
			if _, err := r.Send(r.ctx, to, text("answer"), strconv.Itoa(i)); err != nil {
				t.Error(err)
			}
		})
	}
	senders.Wait()
	if posts := len(r.sim.Posts()); posts != 10 {
		t.Errorf("%d posts, want 10", posts)
	}
	r.reported("token", 0, 0)
}

func TestTokenIsRenewedWhenItIsOld(t *testing.T) {
	r := newRig(t, larksim.Options{})
	to := r.asked()
	must(r.React(r.ctx, to.ReplyTo))
	r.sim.Advance(2 * time.Hour)
	r.tokens.expires = r.tokens.expires.Add(-2 * time.Hour)
	must(r.Send(r.ctx, to, text("answer"), "u"))
	r.reported("send", 0)
}

func TestSendWithoutATokenHasNotLanded(t *testing.T) {
	r := newRig(t, larksim.Options{})
	r.sim.FailNext(larksim.APIToken, larksim.Fault{Status: 500}, larksim.Fault{Lose: true}, larksim.Fault{Code: 12345})
	for _, class := range []Class{Temporary, Temporary, Parked} {
		_, err := r.Send(r.ctx, r.asked(), text("answer"), "u")
		_ = r.fails(err, class)
	}
	r.reported("send")
}

func TestLostResponseIsUnknownAndItsRetryPostsNoSecondCopy(t *testing.T) {
	r := newRig(t, larksim.Options{})
	to := r.asked()
	r.sim.FailNext(larksim.APISend, larksim.Fault{Lose: true})
	_, err := r.Send(r.ctx, to, text("answer"), "u")
	_ = r.fails(err, Unknown)
	sent := must(r.Send(r.ctx, to, text("answer"), "u"))
	if posts := r.sim.Posts(); len(posts) != 1 || posts[0].ID != sent.ID {
		t.Errorf("sent %+v, posts %+v", sent, posts)
	}
	r.reported("send", -1, 0)
}

func TestSendCutShortIsUnknownButOneNeverDialledIsNot(t *testing.T) {
	r := newRig(t, larksim.Options{})
	to := r.asked()
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	r.sim.Intercept(func(call larksim.Call) larksim.Fault {
		if call.API != larksim.APISend {
			return larksim.Fault{}
		}
		cancel()
		return larksim.Fault{After: r.ctx.Done()}
	})
	if _, err := r.Send(ctx, to, text("answer"), "u"); !errors.Is(r.fails(err, Unknown), context.Canceled) {
		t.Errorf("%v does not tell why", err)
	}
	r.sim.Close()
	_, err := r.Send(r.ctx, to, text("answer"), "u")
	_ = r.fails(err, Temporary)
}

func TestEachFailureHasItsClass(t *testing.T) {
	r := newRig(t, larksim.Options{})
	to := r.asked()
	for _, c := range []struct {
		fault larksim.Fault
		class Class
		says  string
	}{
		{larksim.Fault{Status: 429, Code: 99991400, Wait: 7 * time.Second}, Temporary, "99991400"},
		{larksim.Fault{Status: 429}, Temporary, "HTTP 429"},
		{larksim.Fault{Status: 403}, Temporary, "HTTP 403"},
		{larksim.Fault{Code: 230020}, Temporary, ""},
		{larksim.Fault{Code: 99991663}, Temporary, ""},
		{larksim.Fault{Status: 502}, Unknown, "HTTP 502"},
		{larksim.Fault{Status: 500, Code: 55001}, Unknown, ""},
		{larksim.Fault{Code: 230049}, Unknown, ""},
		{larksim.Fault{Status: 429, Code: 99991403}, Parked, "monthly quota"},
		{larksim.Fault{Code: 230002}, Parked, "add the bot"},
		{larksim.Fault{Code: 99991672}, Parked, "grant the scope"},
		{larksim.Fault{Code: 230011}, AnchorGone, ""},
		{larksim.Fault{Code: 230071}, NoThreads, ""},
		{larksim.Fault{Code: 230028}, Audit, ""},
		{larksim.Fault{Code: 230099}, Refused, ""},
		{larksim.Fault{Code: 230025}, Refused, ""},
		{larksim.Fault{Status: 413}, Refused, ""},
		{larksim.Fault{Code: 99991401}, Parked, "IP allowlist"},
		{larksim.Fault{Code: 99991662}, Parked, "enable it"},
		{larksim.Fault{Code: 99991673}, Parked, "enable it"},
		{larksim.Fault{Code: 99991665}, Temporary, ""},
		{larksim.Fault{Code: 11233}, Temporary, ""},
		{larksim.Fault{Code: 11247}, Temporary, ""},
		{larksim.Fault{Code: 232096}, Temporary, ""},
		{larksim.Fault{Code: 234019}, Temporary, ""},
		{larksim.Fault{Code: 230050}, AnchorGone, ""},
		{larksim.Fault{Code: 230111}, AnchorGone, ""},
		{larksim.Fault{Code: 239999}, Unfamiliar, "239999"},
	} {
		r.sim.FailNext(larksim.APISend, c.fault, c.fault)
		_, err := r.Send(r.ctx, to, text("answer"), "u")
		if e := r.fails(err, c.class); e.Code != c.fault.Code || e.Wait != c.fault.Wait || !strings.Contains(e.Error(), c.says) {
			t.Errorf("%+v gave %#v, want it to say %q", c.fault, e, c.says)
		}
	}
}

// server stands in for a Lark that misbehaves below its API.
func server(t *testing.T, handle http.HandlerFunc) *Client {
	s := httptest.NewServer(handle)
	t.Cleanup(s.Close)
	c := New(Config{Domain: s.URL}, zap.NewNop(), nil)
	c.tokens.value, c.tokens.expires = "token", time.Now().Add(time.Hour)
	return c
}

func TestPageThatIsNotLarksIsNoSuccess(t *testing.T) {
	for _, page := range []string{"<html>Sign in to the Wi-Fi</html>", "", "{}", `{"code":0,"data":{`} {
		c := server(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
		if _, err := c.Send(t.Context(), chat.Target{Chat: group}, text("answer"), "u"); classOf(err) != Unknown {
			t.Errorf("%q gave %v", page, err)
		}
	}
}

func TestFilesTravelByteForByte(t *testing.T) {
	r := newRig(t, larksim.Options{}).listen(Handler{})
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for i, file := range []larksim.File{{Name: "报告 \"1\".bin", Data: data}, {Name: "a.json", Data: []byte(`{"code":1}`)}, {Data: append([]byte("\x89PNG\r\n\x1a\n"), data...), Image: true}} {
		m := r.hear(larksim.Say{From: ann, Files: []larksim.File{file}})
		var got bytes.Buffer
		r.ok(r.Download(r.ctx, m.Attachments[0], &got, int64(len(file.Data))))
		body := must(r.Upload(r.ctx, m.Attachments[0].Name, file.Image, &got))
		back := r.sim.Message(must(r.Send(r.ctx, chat.Target{Chat: m.Chat}, body, strconv.Itoa(i))).ID).Files[0]
		if !bytes.Equal(back.Data, file.Data) || back.Name != file.Name || back.Image != file.Image {
			t.Errorf("%q came back as %q with %d of %d bytes", file.Name, back.Name, len(back.Data), len(file.Data))
		}
		if err := r.Download(r.ctx, m.Attachments[0], &got, int64(len(file.Data)-1)); !errors.Is(err, ErrTooBig) || got.Len() >= len(file.Data) {
			t.Errorf("one byte over the limit: %v, with %d bytes written", err, got.Len())
		}
	}
}

func TestBrokenDownloadIsNotTakenForTheFile(t *testing.T) {
	c := server(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "half")
	})
	if err := c.Download(t.Context(), chat.Attachment{Message: "om_1", Key: "k"}, io.Discard, 1000); classOf(err) != Unknown {
		t.Errorf("got %v", err)
	}
}

func TestUploadThatCannotSucceedMakesNoCall(t *testing.T) {
	r := newRig(t, larksim.Options{})
	for _, from := range []io.Reader{rand.NewChaCha8([32]byte{}), iotest.ErrReader(io.ErrClosedPipe)} {
		_, err := r.Upload(r.ctx, "a.png", true, from)
		_ = r.fails(err, Refused)
	}
	r.reported("upload")
}

func texts(messages []chat.Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}

func TestHistoryHasEveryPageSinceATimeOldestFirst(t *testing.T) {
	r := newRig(t, larksim.Options{})
	start := time.Now().Add(-time.Hour)
	root := r.sim.Say(larksim.Say{From: ann, Group: group, Text: "root", Created: start, Unpushed: true})
	var want []string
	for i := range 300 {
		at := start.Add(time.Duration(i+1) * 10 * time.Millisecond)
		r.sim.Say(larksim.Say{From: ann, Group: group, Text: strconv.Itoa(i), Created: at, Unpushed: true})
		r.sim.Say(larksim.Say{From: ann, Thread: root, Text: strconv.Itoa(i), Created: at, Unpushed: true})
		want = append(want, strconv.Itoa(i))
	}
	r.sim.FailNext(larksim.APIList, larksim.Fault{}, larksim.Fault{Status: 429, Code: codeRateLimit})
	for _, place := range []chat.Place{{Chat: group}, {Chat: group, Thread: r.sim.Message(root).Thread}} {
		if got := texts(must(r.History(r.ctx, place, start.Add(1810*time.Millisecond)))); !slices.Equal(got, want[180:]) {
			t.Errorf("at %+v: %v", place, got)
		}
	}
	r.reported("list", 0, codeRateLimit, 0, 0, 0, 0, 0)

	r.sim.FailNext(larksim.APIList, larksim.Fault{}, larksim.Fault{Status: 500})
	if got, err := r.History(r.ctx, chat.Place{Chat: group}, start); got != nil || err == nil {
		t.Errorf("a broken list gave %d messages and %v", len(got), err)
	}
}

func TestListedMessageEqualsThePushedOne(t *testing.T) {
	r := newRig(t, larksim.Options{}).listen(Handler{})
	pushed := r.hear(larksim.Say{
		From: ann, Group: group, AtBot: true, Text: "ask @_user_1\nabout this",
		Mentions: []chat.Person{{ID: "ou_bo", Name: "Bo"}}, Files: []larksim.File{{Image: true}, {Name: "a.log"}},
	})
	r.sim.Recall(r.hear(larksim.Say{From: ann, Group: group, Text: "oops"}).ID)
	r.sim.Say(larksim.Say{Group: group, Body: chat.Body{Type: typeSystem, Content: "{}"}, Unpushed: true})
	must(r.Send(r.ctx, chat.Target{Chat: group}, markdownCard("answer"), "u"))
	listed := must(r.History(r.ctx, chat.Place{Chat: group}, time.Time{}))
	if len(listed) != 3 || !reflect.DeepEqual(listed[0], pushed) || pushed.Text != "ask @Bo\nabout this" || len(pushed.Attachments) != 2 {
		t.Fatalf("pushed %+v\nlisted %+v", pushed, listed)
	}
	if !listed[1].Recalled || listed[1].Text != "" || listed[1].Unreadable != nil || !listed[2].FromBot {
		t.Errorf("the recalled message and the bot's: %+v", listed[1:])
	}
	r.reported("get")
}

func TestFetchOpensBundlesAndCards(t *testing.T) {
	r := newRig(t, larksim.Options{}).listen(Handler{})
	bundle := r.hear(larksim.Say{From: ann, Forward: []larksim.Say{
		{From: "ou_bo", Text: "it broke"},
		{From: "ou_cy", Body: markdownCard("a &#60;b> tag")},
		{From: "ou_bo", Forward: []larksim.Say{{From: "ou_di", Text: "log", Files: []larksim.File{{Name: "a.log", Data: []byte("trace")}}}}},
	}})
	all := must(r.Fetch(r.ctx, bundle.ID))
	if !bundle.Forwarded || all[0].ID != bundle.ID || all[1].Sender != "ou_bo" || !slices.Equal(texts(all), []string{"", "it broke", "a <b> tag", "", "log"}) {
		t.Fatalf("%+v holds %+v", bundle, all)
	}
	var file strings.Builder
	if err := r.Download(r.ctx, all[4].Attachments[0], &file, 100); err != nil || file.String() != "trace" {
		t.Errorf("the forwarded file is %q, %v", &file, err)
	}
	_, err := r.Fetch(r.ctx, "om/../gone")
	_ = r.fails(err, AnchorGone)
}

func TestAMessageThatLarkFailsOnIsAskedForAgainAtOnce(t *testing.T) {
	r := newRig(t, larksim.Options{})
	said := []larksim.Say{{From: ann, Name: "Ann", Text: "it broke"}}
	if got := must(r.Fetch(r.ctx, r.sim.Say(larksim.Say{From: ann, Forward: said}))); got[1].SenderName != "Ann" {
		t.Errorf("a sound bundle gave %+v", got)
	}
	if got := must(r.Fetch(r.ctx, r.sim.Say(larksim.Say{From: ann, Forward: said, FailsAsOriginals: true}))); got[1].Text != "it broke" {
		t.Errorf("the failing bundle gave %+v", got)
	}
	card := must(r.Fetch(r.ctx, r.sim.Say(larksim.Say{From: ann, Body: markdownCard("disk full"), FailsAsOriginals: true})))[0]
	if card.Text != "" || !slices.Equal(card.Unreadable, []string{"card"}) {
		t.Errorf("the failing card gave %+v", card)
	}
}

func TestReadBackFindsOnlyOurPostsAtTheTarget(t *testing.T) {
	r := newRig(t, larksim.Options{NoRateLimits: true})
	say := func() chat.MessageID {
		return r.sim.Say(larksim.Say{From: ann, Group: group, Text: "hi", Unpushed: true})
	}
	one, two, three := say(), say(), say()
	inner := r.sim.Say(larksim.Say{From: ann, Thread: two, Text: "inside", Unpushed: true})
	targets := []chat.Target{{Chat: group}, {Chat: group, ReplyTo: three}, {Chat: group, ReplyTo: one, Root: one}, {Chat: group, ReplyTo: inner, Root: two}}
	for i, to := range targets {
		if posted := must(r.ReadBack(r.ctx, to, time.Time{})); len(posted) != 0 {
			t.Errorf("before posting at %+v: %+v", to, posted)
		}
		must(r.Send(r.ctx, to, markdownCard(strconv.Itoa(i)), strconv.Itoa(i)))
	}
	for i, to := range targets {
		posted := must(r.ReadBack(r.ctx, to, time.Time{}))
		if len(posted) != 1 || posted[0].Body != markdownCard(strconv.Itoa(i)) || posted[0].ID != r.sim.Posts()[i].ID {
			t.Fatalf("at %+v: %+v", to, posted)
		}
		if later := must(r.ReadBack(r.ctx, to, posted[0].Created.Add(time.Millisecond))); len(later) != 0 {
			t.Errorf("too old at %+v: %+v", to, later)
		}
	}
}

func BenchmarkSend(b *testing.B) {
	r := newRig(b, larksim.Options{NoRateLimits: true})
	to, body := r.asked(), markdownCard(strings.Repeat("All tests pass. ", 60))
	for b.Loop() {
		must(r.Send(r.ctx, to, body, ""))
	}
}
