package outbox

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/store/storetest"
	"github.com/botmux/botmux/internal/support/retry"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is an outbox with a real store and client, before a simulated Lark.
type fixture struct {
	testing.TB
	*larksim.Sim
	dir   string
	zone  *time.Location
	store *store.Store
	box   *Outbox
	logs  *observer.ObservedLogs
	stop  func()

	topics    int
	ahead     atomic.Int64 // how far the outbox's clock is moved on
	delivered atomic.Int64
}

// unpaced is a Lark that never says "too fast".
var unpaced = larksim.Options{NoRateLimits: true}

func start(t testing.TB, opts larksim.Options) *fixture {
	sim, err := larksim.Start(opts)
	f := &fixture{TB: t, Sim: sim, dir: storetest.NewDir(t), zone: time.UTC}
	f.check(err)
	t.Cleanup(sim.Close)
	f.run()
	t.Cleanup(func() { f.stop() })
	// What is stored before Run has read the outbox counts as an earlier run's.
	f.put(chat.Post{Key: chat.PostKey{Topic: "start"}, Op: chat.OpUnreact, Of: "nothing"})
	f.settle()
	return f
}

// run starts from nothing but the state directory.
func (f *fixture) run() {
	var err error
	f.store, err = store.Open(f.dir)
	f.check(err)
	core, logs := observer.New(zap.DebugLevel)
	client := lark.New(lark.Config{AppID: larksim.AppID, AppSecret: larksim.AppSecret, Domain: f.URL()}, zap.NewNop(), func(string, int) {})
	f.logs, f.box = logs, New(f.store.Front(), client, render.New("en", f.zone), zap.New(core), func(chat.Place, time.Duration) { f.delivered.Add(1) })
	f.box.newBackoff = func() retry.Pauses { return retry.Backoff(time.Millisecond, 20*time.Millisecond) }
	f.box.clicks.started = time.Time{}
	f.box.now = func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- f.box.Run(ctx) }()
	f.stop = func() {
		cancel()
		f.check(<-done)
		f.check(f.store.Close())
	}
}

// age lets time pass for Lark and for the outbox alike.
func (f *fixture) age(d time.Duration) {
	f.ahead.Add(int64(d))
	f.Advance(d)
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) until(what string, cond func() bool) {
	f.Helper()
	deadline := time.After(time.Minute)
	for tick := time.Tick(2 * time.Millisecond); !cond(); {
		select {
		case <-tick:
		case <-deadline:
			f.Fatalf("still waiting for %s; backlog %+v", what, f.backlog())
		}
	}
}

func (f *fixture) untilCalls(api larksim.API, n int) {
	f.Helper()
	f.until(fmt.Sprint(n, " calls of ", api), func() bool { return len(f.Calls(api)) >= n })
}

func (f *fixture) untilPosts(n int) {
	f.Helper()
	f.until(fmt.Sprint(n, " messages"), func() bool { return len(f.Posts()) >= n })
}

func (f *fixture) backlog() store.Backlog {
	b, err := f.store.Front().Backlog()
	f.check(err)
	return b
}

func (f *fixture) settle() {
	f.Helper()
	f.until("an empty outbox", func() bool { return f.backlog().Waiting == 0 })
}

// hold returns a channel to hold calls with, and what lets them go.
func hold() (<-chan struct{}, func()) {
	held := make(chan struct{})
	return held, func() { close(held) }
}

// thread starts one in a group.
func (f *fixture) thread(group chat.ChatID) chat.Target {
	root := f.Say(larksim.Say{From: "ou_ann", Group: group, Text: "question", Unpushed: true})
	return chat.Target{Chat: group, ReplyTo: root, Root: root}
}

func (f *fixture) put(posts ...chat.Post) {
	f.Helper()
	f.check(f.store.Front().Update(func(tx *store.FrontTx) error {
		for _, p := range posts {
			if err := tx.Outbox().Add(p); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (f *fixture) draft(op chat.Op, to chat.Target, text string) chat.Post {
	f.topics++
	p := chat.Post{Key: chat.PostKey{Conversation: "c", Topic: chat.Topic(fmt.Sprint(f.topics)), Kind: "first"}, Op: op, To: to}
	if text != "" {
		p.Reply.Blocks = []chat.Block{{Markdown: text}}
	}
	return p
}

func (f *fixture) answer(to chat.Target, text string) chat.Post {
	p := f.draft(chat.OpSend, to, text)
	f.put(p)
	return p
}

// change is a patch or an unreact of p.
func change(p chat.Post, op chat.Op, text string) chat.Post {
	key := p.Key
	key.Kind = chat.PostKind(string(op) + text)
	return chat.Post{Key: key, Op: op, Of: p.Key.Kind, Reply: chat.Reply{Blocks: []chat.Block{{Markdown: text}}}}
}

// wantPosts waits until all is delivered; the bot's messages must then be one for each text, and hold it.
func (f *fixture) wantPosts(texts ...string) []larksim.Message {
	f.Helper()
	f.settle()
	posts := f.Posts()
	if !slices.EqualFunc(posts, texts, func(m larksim.Message, text string) bool { return strings.Contains(m.Text, text) }) {
		var got []string
		for _, m := range posts {
			got = append(got, m.Text)
		}
		f.Fatalf("messages: %.200q, want %q", got, texts)
	}
	return posts
}

func (f *fixture) wantCalls(api larksim.API, n int) {
	f.Helper()
	if got := len(f.Calls(api)); got != n {
		f.Errorf("%d calls of %s, want %d", got, api, n)
	}
}

var (
	pass        = larksim.Fault{}
	lost        = larksim.Fault{Lose: true}
	broken      = larksim.Fault{Status: 500}
	cardRefused = larksim.Fault{Code: 230099}
)

func lines(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i)
	}
	return b.String()
}
