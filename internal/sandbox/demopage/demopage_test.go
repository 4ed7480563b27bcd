package demopage

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/sandbox/browser"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

const (
	me       chat.UserID = "ou_me"
	teammate chat.UserID = "ou_teammate"
	group    chat.ChatID = "oc_group"
)

// rig is the page in a phone's browser, with the test as the bot.
type rig struct {
	t      *testing.T
	tab    context.Context
	sim    *larksim.Sim
	bot    *lark.Client
	cards  *render.Renderer
	heard  chan chat.Message
	clicks chan chat.Click
}

func open(t *testing.T, opts Options) rig {
	opts.Owner, opts.Teammate, opts.Group = me, teammate, group
	sim := must(larksim.Start(larksim.Options{NoRateLimits: true}))
	t.Cleanup(sim.Close)
	page := New(sim, opts)
	server := httptest.NewServer(page)
	t.Cleanup(server.Close)
	r := rig{
		t: t, tab: browser.New(t), sim: sim, cards: render.New(opts.Language, time.UTC),
		bot:   lark.New(lark.Config{AppID: larksim.AppID, AppSecret: larksim.AppSecret, Domain: sim.URL()}, zap.NewNop(), nil),
		heard: make(chan chat.Message, 10), clicks: make(chan chat.Click, 10),
	}
	done := make(chan error)
	go func() {
		done <- r.bot.Listen(t.Context(), lark.Handler{
			Message: func(m chat.Message) error { r.heard <- m; return nil },
			Click: func(c chat.Click) chat.ClickResponse {
				r.clicks <- c
				return chat.ClickResponse{Toast: chat.Toast{Text: "<b>" + string(c.Choice), Refused: c.Choice == "deny"}}
			},
		})
	}()
	t.Cleanup(func() { r.ok(<-done) })
	r.ok(sim.Wait(r.tab, func() bool { return sim.Connections() == 1 }))
	r.do(chromedp.EmulateViewport(375, 800), chromedp.Navigate(page.URL(server.Listener.Addr())))
	return r
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func next[T any](r rig, from <-chan T) (v T) {
	r.t.Helper()
	select {
	case v = <-from:
	case <-r.tab.Done():
		r.t.Fatal("the bot got nothing")
	}
	return v
}

func (r rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r rig) do(steps ...chromedp.Action[chromedp.Void]) {
	r.t.Helper()
	r.ok(chromedp.Do(r.tab, steps...))
}

// until waits for a JavaScript expression to hold, in which $ is querySelector.
func (r rig) until(expression string) {
	r.t.Helper()
	browser.Until(r.tab, r.t, fmt.Sprintf("(($) => %s)((s) => document.querySelector(s))", expression))
}

func (r rig) shows(selector, text string) {
	r.t.Helper()
	r.until(fmt.Sprintf("$(%q)?.checkVisibility() && $(%[1]q).textContent.includes(%q)", selector, text))
}

func (r rig) say(text string) chat.Message {
	r.t.Helper()
	r.do(chromedp.SendKeys("#text", text), chromedp.Click("#send"))
	return next(r, r.heard)
}

func (r rig) card(reply chat.Reply) chat.Body {
	return r.cards.Parts(reply)[0].In(render.FormCard, false).Body
}

func (r rig) send(to chat.Target, body chat.Body) chat.MessageID {
	return must(r.bot.Send(r.tab, to, body, "")).ID
}

// snap checks that nothing is wider than the phone. With -artifacts, the picture is kept.
func (r rig) snap() {
	r.t.Helper()
	r.until(`[document.documentElement, $("#messages")].every((e) => e.scrollWidth <= 375)`)
	r.ok(os.WriteFile(filepath.Join(r.t.ArtifactDir(), "page.png"), must(chromedp.Run(r.tab, chromedp.CaptureScreenshot())), 0o600))
}

func answer(markdown string) chat.Reply {
	return chat.Reply{Blocks: []chat.Block{{Markdown: markdown}}}
}

func TestConversationWithReactionsThreadsAndPatches(t *testing.T) {
	r := open(t, Options{Language: "en", Suggestions: []string{"Show me a table", `Say "<hi>"`, "Ask me a question", "/status"}})
	r.shows("#banner", "scripted")
	asked := r.say("What failed?")
	if asked.Text != "What failed?" || asked.Sender != me || !asked.Direct {
		t.Fatalf("the bot got %+v", asked)
	}
	reaction := must(r.bot.React(r.tab, asked.ID))
	r.shows(".mine .reaction", "On it")
	id := r.send(chat.Target{ReplyTo: asked.ID}, r.card(answer("Working")))
	r.shows(".bot", "Working")
	r.ok(r.bot.Patch(r.tab, id, r.card(answer("**Two** tests, see [the log](https://a.example):\n\n|test|time|\n|-|-:|\n|`TestA`|1 s|\n\n```go\n"+strings.Repeat("x := a < b; ", 20)+"\n```"))))
	r.ok(r.bot.Unreact(r.tab, asked.ID, reaction))
	r.shows(".bot td code", "TestA")
	r.shows(".bot pre", "x := a < b;")
	r.until(`$(".bot pre").scrollWidth == $(".bot pre").clientWidth`)
	r.until(`!$(".reaction") && document.querySelectorAll(".bot").length == 1`)

	r.do(chromedp.Click("#messages > section:first-child > .reply"), chromedp.Click("#suggestions button:nth-child(2)"))
	inner := next(r, r.heard)
	if !inner.InThread() || inner.Root != asked.ID || inner.Text != `Say "<hi>"` {
		t.Fatalf("in the thread, the bot got %+v", inner)
	}
	r.send(chat.Target{ReplyTo: inner.ID, Root: asked.ID}, r.card(answer("<hi>")))
	r.shows(".thread .bot", "<hi>")
	r.snap()
	r.do(chromedp.Click("#target button"))
	if m := r.say("outside"); m.InThread() {
		t.Errorf("after leaving the thread, the bot got %+v", m)
	}
	r.do(chromedp.Reload())
	r.shows(".thread .bot", "<hi>")
}

func TestASecondPersonInTheGroupStaysInTheThreadAndRecalls(t *testing.T) {
	r := open(t, Options{Language: "en"})
	browser.Follow(r.tab, t, "Teammate")
	browser.Follow(r.tab, t, "Group")
	asked := r.say("hello")
	if asked.Sender != teammate || asked.Chat != group || !asked.MentionsBot {
		t.Fatalf("the bot got %+v", asked)
	}
	r.send(chat.Target{ReplyTo: asked.ID, Root: asked.ID}, r.card(answer("welcome")))
	r.shows("#target", "hello")
	r.do(chromedp.Reload())
	r.shows("#target", "hello")
	inner := r.say("a slip")
	if inner.Root != asked.ID {
		t.Fatalf("after a reload, the bot got %+v", inner)
	}
	r.do(chromedp.Click(".thread .recall"))
	r.shows(".thread .mine", english.Recalled)
	browser.Follow(r.tab, t, "Administrator")
	r.shows(".theirs .sender", "Teammate")
	r.snap()
}

func TestFormsButtonsAndToastsInChinese(t *testing.T) {
	r := open(t, Options{Language: "zh", Live: true, Suggestions: []string{"问我一个问题"}})
	r.shows("#banner", "模型是真实的")
	asked := r.say("部署")
	id := r.send(chat.Target{ReplyTo: asked.ID}, r.card(chat.Reply{
		Title: chat.Verbatim("运行这条命令？"), Tone: chat.ToneAsk,
		Blocks: []chat.Block{{Code: "make deploy"}, {Phrase: chat.SayVerbatim.With(chat.Arg{Person: me})}},
		Fields: []chat.Field{
			{Name: "why", Label: chat.Verbatim("理由")},
			{Name: "where", Label: chat.Verbatim("环境"), Options: []string{"测试", "生产"}},
			{Name: "what", Label: chat.Verbatim("组件"), Options: []string{"前端", "后端", "数据库"}, Multi: true},
		},
		Buttons: []chat.Button{
			{Label: chat.Verbatim("允许"), Tone: chat.ToneGood, Card: "c1", Choice: "allow"},
			{Label: chat.Verbatim("拒绝"), Tone: chat.ToneBad, Card: "c1", Choice: "deny"},
		},
	}))
	r.shows(".bot h2.orange", "运行这条命令？")
	r.shows(".bot", "@管理员")
	r.do(chromedp.SendKeys(`input[name="field.why"]`, "急用"), chromedp.SetValue(".bot select", "1"),
		chromedp.Click(`.bot input[value="0"]`), chromedp.Click(`.bot input[value="2"]`), chromedp.Click(".bot button.primary"))
	want := chat.Click{By: me, Chat: asked.Chat, Message: id, Card: "c1", Choice: "allow", Fields: map[string][]string{"why": {"急用"}, "where": {"1"}, "what": {"0", "2"}}}
	if got := next(r, r.clicks); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	r.shows("#toast:not(.refused)", "<b>allow")
	r.snap()
	r.do(chromedp.SendKeys(`input[name="field.why"]`, "\r"))
	r.shows("#toast.refused", "<b>deny")
	r.do(chromedp.Click("#send"))
	r.shows("#toast.refused", chinese.Empty)
}

func TestFilesAndImagesGoBothWaysAndMarkupStaysText(t *testing.T) {
	r := open(t, Options{Language: "en"})
	const markup = `<img id=live src=x><script>document.title="ran"</script>`
	var picture bytes.Buffer
	r.ok(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 600, 80))))
	paths := []string{filepath.Join(t.TempDir(), "<i>.html"), filepath.Join(t.TempDir(), "a.png")}
	r.ok(os.WriteFile(paths[0], []byte(markup), 0o600))
	r.ok(os.WriteFile(paths[1], picture.Bytes(), 0o600))
	r.do(chromedp.SetUploadFiles("#files", paths))
	r.shows("#attached", "<i>.html, a.png")
	asked := r.say(markup)
	if asked.Text != markup || len(asked.Attachments) != 2 {
		t.Fatalf("the bot got %+v", asked)
	}
	to := chat.Target{ReplyTo: asked.ID}
	for _, a := range asked.Attachments {
		var data bytes.Buffer
		r.ok(r.bot.Download(r.tab, a, &data, 1<<20))
		r.send(to, must(r.bot.Upload(r.tab, a.Name, a.Image, &data)))
	}
	r.until(`$(".mine img")?.naturalWidth == 600 && $(".bot img")?.naturalWidth == 600`)
	r.shows(".bot a.file", "<i>.html")
	resp, err := http.Get(must(chromedp.Run(r.tab, chromedp.Evaluate[string](`document.querySelector(".bot a.file").href`))))
	r.ok(err)
	defer resp.Body.Close()
	if got := must(io.ReadAll(resp.Body)); string(got) != markup || !strings.HasPrefix(resp.Header.Get("Content-Disposition"), "attachment") {
		t.Errorf("the file is %q with %v", got, resp.Header)
	}

	r.send(to, chat.Body{Type: chat.BodyCard, Content: `{"schema":"2.0","header":{"title":{"tag":"plain_text","content":` + strconv.Quote(markup) + `}},
		"body":{"elements":[{"tag":"markdown","content":` + strconv.Quote(markup+"\n\n[link](javascript:alert(1))") + `}]}}`})
	for _, selector := range []string{".mine", ".bot h2", ".bot .markdown"} {
		r.shows(selector, markup)
	}
	r.until(`!$("#live, #messages script, a[href^=javascript]")`)
	r.snap()
}

func TestOnlyLoopbackWithTheTokenGetsIn(t *testing.T) {
	sim := must(larksim.Start(larksim.Options{}))
	defer sim.Close()
	page := New(sim, Options{Owner: me})
	status := func(method, target, peer string) int {
		req, w := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
		req.RemoteAddr = peer
		page.ServeHTTP(w, req)
		return w.Code
	}
	const here, token = "127.0.0.1:1", "?token="
	for _, route := range []string{"GET /", "GET /events", "GET /app.js", "GET /files/om_1/0", "POST /say", "POST /click", "POST /recall"} {
		method, path, _ := strings.Cut(route, " ")
		for _, code := range []int{status(method, path, here), status(method, path+token+"wrong", here), status(method, path+token+page.token, "192.0.2.1:1")} {
			if code != http.StatusForbidden {
				t.Errorf("%s gave %d", route, code)
			}
		}
	}
	for route, want := range map[string]int{"GET /": 200, "GET /files/om_1/-1": 404, "POST /say": 400, "POST /click": 502, "POST /recall": 404} {
		method, path, _ := strings.Cut(route, " ")
		if code := status(method, path+token+page.token, here); code != want {
			t.Errorf("with the token, %s gave %d, want %d", route, code, want)
		}
	}
}

func TestEveryWordHasBothLanguages(t *testing.T) {
	en, zh := reflect.ValueOf(english), reflect.ValueOf(chinese)
	for field, word := range en.Fields() {
		if other := zh.FieldByIndex(field.Index).String(); word.String() == "" || other == "" || other == word.String() {
			t.Errorf("%s is %q and %q", field.Name, word, other)
		}
	}
}
