package larksim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"
	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"

	"github.com/botmux/botmux/internal/chat"
)

// These tests use the SDK's own types and clients, which check the wire format
// independently of botmux's client.

const (
	ann   chat.UserID = "ou_ann"
	group chat.ChatID = "oc_group"
)

type rig struct {
	*Sim
	t   *testing.T
	ctx context.Context
	im  *larkim.V1
}

func newRig(t *testing.T, opts Options) rig {
	s := must(Start(opts))
	t.Cleanup(s.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	cfg := &larkcore.Config{BaseUrl: s.URL(), AppId: AppID, AppSecret: AppSecret, AppType: larkcore.AppTypeSelfBuilt, EnableTokenCache: true, LogLevel: larkcore.LogLevelError, TokenCache: noCache{}}
	larkcore.NewLogger(cfg)
	larkcore.NewCache(cfg)
	larkcore.NewSerialization(cfg)
	larkcore.NewHttpClient(cfg)
	return rig{s, t, ctx, larkim.New(cfg)}
}

// noCache keeps the SDK from carrying a token from one simulator to the next.
type noCache struct{}

func (noCache) Set(context.Context, string, string, time.Duration) error { return nil }
func (noCache) Get(context.Context, string) (string, error)              { return "", nil }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (r rig) wait(cond func() bool) {
	r.t.Helper()
	if err := r.Wait(r.ctx, cond); err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) connect(handle func(*larkim.P2MessageReceiveV1Data) error) {
	events := dispatcher.NewEventDispatcher("", "").OnP2MessageReceiveV1(func(_ context.Context, e *larkim.P2MessageReceiveV1) error { return handle(e.Event) })
	client := larkws.NewClient(AppID, AppSecret, larkws.WithDomain(r.URL()), larkws.WithEventHandler(events), larkws.WithLogLevel(larkcore.LogLevelError))
	before := r.Connections()
	var running sync.WaitGroup
	running.Go(func() { _ = client.Start(r.ctx) }) // it ends with the test
	r.t.Cleanup(running.Wait)
	r.wait(func() bool { return r.Connections() > before })
}

func (r rig) reply(to chat.MessageID, body chat.Body, uuid string) *larkim.ReplyMessageResp {
	return must(r.im.Message.Reply(r.ctx, larkim.NewReplyMessageReqBuilder().MessageId(string(to)).Body(
		larkim.NewReplyMessageReqBodyBuilder().MsgType(string(body.Type)).Content(body.Content).ReplyInThread(true).Uuid(uuid).Build()).Build()))
}

func (r rig) root() chat.MessageID {
	return r.Say(Say{From: ann, Group: group, Text: "root", Unpushed: true})
}

func plain(s string) chat.Body {
	return chat.Body{Type: chat.BodyText, Content: encode(object{"text": s})}
}

func cardOf(elements ...object) chat.Body {
	return chat.Body{Type: chat.BodyCard, Content: encode(object{"schema": "2.0", "config": object{"update_multi": true}, "body": object{"elements": elements}})}
}

func md(s string) object { return object{"tag": "markdown", "content": s} }

func TestSDKReadsAPushedMessage(t *testing.T) {
	r := newRig(t, Options{SplitAt: 300})
	events := make(chan *larkim.P2MessageReceiveV1Data, 10)
	r.connect(func(e *larkim.P2MessageReceiveV1Data) error { events <- e; return nil })
	root := r.root()
	id := r.Say(Say{From: ann, Thread: root, AtBot: true, Text: "hi"})
	r.wait(func() bool { return r.Acked(id) })
	e := <-events
	m := e.Message
	got := []string{*e.Sender.SenderId.OpenId, *m.MessageId, *m.RootId, *m.ParentId, *m.ThreadId, *m.ChatType, *m.Content, *m.Mentions[0].Key, *m.Mentions[0].Id.OpenId}
	want := []string{"ou_ann", string(id), string(root), string(root), string(r.Message(root).Thread), "group", `{"text":"@_user_1 hi"}`, "@_user_1", "ou_bot"}
	if !slices.Equal(got, want) || r.AckedAt(id).Before(r.Message(id).Arrived) {
		t.Errorf("got %q, want %q; acked at %v", got, want, r.AckedAt(id))
	}
}

func TestEventClimbsTheLadderUntilItIsAcked(t *testing.T) {
	r := newRig(t, Options{Ladder: []time.Duration{time.Millisecond, time.Millisecond}})
	var tries atomic.Int32
	r.connect(func(*larkim.P2MessageReceiveV1Data) error {
		if tries.Add(1) < 3 {
			return errors.New("not yet")
		}
		return nil
	})
	id := r.Say(Say{From: ann, Text: "hi"})
	r.wait(func() bool { return r.Acked(id) })
	if err := r.Event(r.ctx, "unhandled", nil); tries.Load() != 3 || !errors.Is(err, ErrNotAcked) {
		t.Errorf("%d tries; an event with no handler gave %v", tries.Load(), err)
	}
}

func TestPushesFollowScopesAndFaults(t *testing.T) {
	r := newRig(t, Options{MissingScopes: []string{scopeGroup}})
	heard := make(chan string, 10)
	r.connect(func(e *larkim.P2MessageReceiveV1Data) error { heard <- *e.Message.MessageId; return nil })
	r.InterceptPushes(func(m Message) PushFault {
		return map[string]PushFault{"drop": {Drop: true}, "twice": {Twice: true}, "late": {Delay: 50 * time.Millisecond}}[m.Text]
	})
	r.Say(Say{From: ann, Group: group, Text: "no mention"})
	r.Say(Say{From: ann, Text: "drop"})
	late, twice := r.Say(Say{From: ann, Text: "late"}), r.Say(Say{From: ann, Group: group, AtBot: true, Text: "twice"})
	got := slices.Sorted(slices.Values([]string{<-heard, <-heard, <-heard}))
	r.wait(func() bool { return r.Acked(late) })
	if want := []string{string(late), string(twice), string(twice)}; !slices.Equal(got, want) || r.AckedAt(late).Sub(r.Message(late).Arrived) < 50*time.Millisecond {
		t.Errorf("heard %v, want %v, the first of them late", got, want)
	}
}

func TestConnectionsShareTheEvents(t *testing.T) {
	r := newRig(t, Options{})
	var heard [2]atomic.Int32
	for i := range heard {
		r.connect(func(*larkim.P2MessageReceiveV1Data) error { heard[i].Add(1); return nil })
	}
	for range 64 {
		id := r.Say(Say{From: ann, Text: "hi"})
		r.wait(func() bool { return r.Acked(id) })
	}
	if a, b := heard[0].Load(), heard[1].Load(); a == 0 || b == 0 || a+b != 64 {
		t.Errorf("the connections heard %d and %d of 64", a, b)
	}
}

func TestUUIDHoldsForOneHour(t *testing.T) {
	r := newRig(t, Options{})
	first := *r.reply(r.root(), plain("a"), "u").Data.MessageId
	r.Advance(59 * time.Minute)
	again := *r.reply(r.root(), plain("b"), "u").Data.MessageId
	r.Advance(2 * time.Minute)
	late := *r.reply(r.root(), plain("c"), "u").Data.MessageId
	if again != first || late == first || len(r.Posts()) != 2 || r.Count(APISend) != 3 || r.Calls(APISend)[1].Body != plain("b") {
		t.Errorf("ids %s, %s, %s; calls %+v", first, again, late, r.Calls(APISend))
	}
}

func TestContentIsRefusedAsLarkWould(t *testing.T) {
	r := newRig(t, Options{Audit: true, NoRateLimits: true})
	table := "|a|\n|-|\n|b|\n\n"
	for name, c := range map[string]struct {
		body chat.Body
		want string
	}{
		"three tables":           {cardOf(md(strings.Repeat(table, 3))), "0 success"},
		"seven tables":           {cardOf(md(strings.Repeat(table, 4)), md(strings.Repeat(table, 3))), "11310"},
		"201 elements":           {cardOf(slices.Repeat([]object{md("a")}, 201)...), "11310"},
		"image by path":          {cardOf(md("![plot](./out.png)")), "200570"},
		"image in code":          {cardOf(md("`![plot](./out.png)`")), "0 success"},
		"unknown person":         {cardOf(md("<at id=nobody></at>")), "100290"},
		"unknown property":       {cardOf(object{"tag": "div", "text": object{"tag": "plain_text", "content": "a", "bold": true}}), "property: bold"},
		"another tag's property": {cardOf(object{"tag": "hr", "content": "a"}), "property: content"},
		"address in Chinese":     {cardOf(md("http://localhost:3000，然后")), "invalid url"},
		"address with a gap":     {cardOf(md("http://host/{id}")), "invalid url"},
		"old tag":                {cardOf(object{"tag": "note"}), "200861"},
		"form, no submit":        {cardOf(object{"tag": "form", "name": "f"}), "230099"},
		"bad JSON":               {chat.Body{Type: chat.BodyCard, Content: "{"}, "200621"},
		"big card":               {cardOf(md(strings.Repeat("a", 31<<10))), "230025"},
		"big once escaped":       {cardOf(md(strings.Repeat("<", 6<<10))), "230025"},
		"as big, as text":        {plain(strings.Repeat("a ", 20<<10)), "0 success"},
		"e-mail address":         {plain("ann@a.example"), "230028"},
		"file not uploaded":      {chat.Body{Type: chat.BodyFile, Content: `{"file_key":"k"}`}, "230001"},
	} {
		if resp := r.reply(r.root(), c.body, ""); !strings.Contains(fmt.Sprint(resp.Code, " ", resp.Msg), c.want) {
			t.Errorf("%s: got %d %s, want %s", name, resp.Code, resp.Msg, c.want)
		}
	}
	if len(r.Posts()) != 3 {
		t.Errorf("%d posts, want the 3 that were taken", len(r.Posts()))
	}
}

func TestLiveTagsNotifyAndEscapedOnesAreText(t *testing.T) {
	r := newRig(t, Options{NoRateLimits: true})
	for _, c := range []struct {
		body     chat.Body
		text     string
		notified []chat.UserID
	}{
		{cardOf(md("<at id=all></at>")), "@all", []chat.UserID{"all"}},
		{plain(`<at user_id="ou_bo"></at>`), "@ou_bo", []chat.UserID{"ou_bo"}},
		{cardOf(md("<person id='ou_bo'></person>")), "@ou_bo", nil},
		{cardOf(md("&#60;at id=all> `&#60;`")), "<at id=all> `&#60;`", nil},
		{plain("<\u200bat id=all>"), "<at id=all>", nil},
	} {
		if m := r.Message(chat.MessageID(*r.reply(r.root(), c.body, "").Data.MessageId)); m.Text != c.text || !slices.Equal(m.Notified, c.notified) {
			t.Errorf("%s shows %q and notifies %v", c.body.Content, m.Text, m.Notified)
		}
	}
}

func TestRateLimitsRefuseAndLift(t *testing.T) {
	r := newRig(t, Options{})
	root := r.root()
	until := func(code int) *larkim.ReplyMessageResp {
		for {
			if resp := r.reply(root, plain("a"), ""); resp.Code == code {
				return resp
			}
		}
	}
	if _ = until(230020); len(r.Posts()) < perChatRate {
		t.Errorf("the chat was limited after %d posts", len(r.Posts()))
	}
	if resp := until(99991400); resp.StatusCode != 429 || resp.Header.Get("x-ogw-ratelimit-reset") == "" {
		t.Errorf("the app's limit came as %d with %v", resp.StatusCode, resp.Header)
	}
	r.Advance(time.Minute)
	if resp := r.reply(root, plain("a"), ""); !resp.Success() {
		t.Errorf("a minute later: %v", resp.CodeError)
	}
}

func TestSDKListsChatsWithoutTheirThreads(t *testing.T) {
	r := newRig(t, Options{})
	root := r.root()
	thread := *r.reply(root, plain("inside"), "").Data.ThreadId
	second := r.root()
	list := func(kind, id string) (ids []string) {
		pages := must(r.im.Message.ListByIterator(r.ctx, larkim.NewListMessageReqBuilder().ContainerIdType(kind).ContainerId(id).PageSize(1).Build()))
		for {
			more, m, err := pages.Next()
			if !must(more, err) {
				return ids
			}
			ids = append(ids, *m.MessageId+" "+*m.Sender.SenderType)
		}
	}
	if got := list("chat", string(group)); !slices.Equal(got, []string{string(root) + " user", string(second) + " user"}) {
		t.Errorf("the chat has %v", got)
	}
	if got := list("thread", thread); !slices.Equal(got, []string{string(root) + " user", string(r.Replies(root)[0].ID) + " app"}) {
		t.Errorf("the thread has %v", got)
	}
}

func TestSDKPatchesReactsAndMovesFiles(t *testing.T) {
	r := newRig(t, Options{})
	asked := r.Say(Say{From: ann, Files: []File{{Key: "k", Name: "a.log", Data: []byte("trace")}}, Unpushed: true})
	reaction := must(r.im.MessageReaction.Create(r.ctx, larkim.NewCreateMessageReactionReqBuilder().MessageId(string(asked)).Body(
		larkim.NewCreateMessageReactionReqBodyBuilder().ReactionType(larkim.NewEmojiBuilder().EmojiType("OnIt").Build()).Build()).Build()))
	_ = must(r.im.MessageReaction.Delete(r.ctx, larkim.NewDeleteMessageReactionReqBuilder().MessageId(string(asked)).ReactionId(*reaction.Data.ReactionId).Build()))
	if m := r.Message(asked); m.Reacted != 1 || len(m.Reactions) != 0 {
		t.Errorf("reactions: %+v", m)
	}

	download := must(r.im.MessageResource.Get(r.ctx, larkim.NewGetMessageResourceReqBuilder().MessageId(string(asked)).FileKey("k").Type("file").Build()))
	upload := must(r.im.File.Create(r.ctx, larkim.NewCreateFileReqBuilder().Body(
		larkim.NewCreateFileReqBodyBuilder().FileType("stream").FileName("b.log").File(bytes.NewReader(must(io.ReadAll(download.File)))).Build()).Build()))
	_ = r.reply(asked, chat.Body{Type: chat.BodyFile, Content: encode(object{"file_key": *upload.Data.FileKey})}, "")
	if file := r.Posts()[0].Files[0]; file.Name != "b.log" || string(file.Data) != "trace" {
		t.Errorf("the file came back as %+v", file)
	}

	id := *r.reply(asked, cardOf(md("working")), "").Data.MessageId
	patch := larkim.NewPatchMessageReqBuilder().MessageId(id).Body(larkim.NewPatchMessageReqBodyBuilder().Content(cardOf(md("done")).Content).Build()).Build()
	_ = must(r.im.Message.Patch(r.ctx, patch))
	m := must(r.WaitPost(r.ctx, func(m Message) bool { return m.Text == "done" }))
	r.Advance(15 * 24 * time.Hour)
	if late := must(r.im.Message.Patch(r.ctx, patch)); string(m.ID) != id || len(m.Earlier) != 1 || late.Code != 230031 {
		t.Errorf("patched %+v; after 15 days: %v", m, late.CodeError)
	}
}

func TestTenThousandMessagesInTwoHundredChats(t *testing.T) {
	r := newRig(t, Options{NoRateLimits: true})
	r.connect(func(*larkim.P2MessageReceiveV1Data) error { return nil })
	for range 50 {
		var round []chat.MessageID
		for person := range 200 {
			round = append(round, r.Say(Say{From: chat.UserID("ou_" + strconv.Itoa(person)), Text: "hi"}))
		}
		for _, id := range round {
			r.wait(func() bool { return r.Acked(id) })
		}
	}
	if n := len(r.Chat(DirectChat("ou_199"))); n != 50 {
		t.Errorf("the last chat has %d messages, want 50", n)
	}
}
