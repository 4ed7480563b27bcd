package lark

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

const (
	ann   chat.UserID = "ou_ann"
	group chat.ChatID = "oc_group"
)

func TestMain(m *testing.M) {
	// The SDK starts one goroutine for each of its clients that nothing can stop.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/larksuite/oapi-sdk-go/v3/cache.(*cron).start"))
}

// rig is a Client at a simulated Lark.
type rig struct {
	*Client
	t    testing.TB
	ctx  context.Context
	sim  *larksim.Sim
	logs *observer.ObservedLogs

	messages  chan chat.Message
	connected chan struct{}

	mu    sync.Mutex
	codes map[string][]int
}

func newRig(t testing.TB, opts larksim.Options) *rig {
	t.Helper()
	sim := must(larksim.Start(opts))
	t.Cleanup(sim.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	core, logs := observer.New(zap.DebugLevel)
	r := &rig{t: t, ctx: ctx, sim: sim, logs: logs, codes: map[string][]int{}, messages: make(chan chat.Message, 1000), connected: make(chan struct{}, 100)}
	r.Client = New(Config{larksim.AppID, larksim.AppSecret, sim.URL() + "/"}, zap.New(core), func(api string, code int) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.codes[api] = append(r.codes[api], code)
	})
	return r
}

// start runs Listen until the test ends. Unless h says otherwise, messages go to r.messages.
func (r *rig) start(h Handler) {
	if h.Message == nil {
		h.Message = func(m chat.Message) error { r.messages <- m; return nil }
	}
	h.Connected = func() { r.connected <- struct{}{} }
	done := make(chan error)
	go func() { done <- r.Listen(r.ctx, h) }()
	r.t.Cleanup(func() {
		if err := <-done; err != nil || r.Link().Connected {
			r.t.Errorf("Listen ended with %v and %+v", err, r.Link())
		}
	})
}

func (r *rig) listen(h Handler) *rig {
	r.start(h)
	r.awaitConnect()
	return r
}

func (r *rig) awaitConnect() {
	r.t.Helper()
	receive(r, r.connected)
	r.wait(func() bool { return r.sim.Connections() == 1 })
}

func (r *rig) wait(cond func() bool) {
	r.t.Helper()
	r.ok(r.sim.Wait(r.ctx, cond))
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// hear returns a message as the handler gets it.
func (r *rig) hear(say larksim.Say) chat.Message {
	r.t.Helper()
	r.sim.Say(say)
	return receive(r, r.messages)
}

// asked is the target of an answer to a new direct message.
func (r *rig) asked() chat.Target {
	return chat.Target{Chat: larksim.DirectChat(ann), Direct: true, ReplyTo: r.sim.Say(larksim.Say{From: ann, Text: "hi", Unpushed: true})}
}

func (r *rig) fails(err error, class Class) *Error {
	r.t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Class != class {
		r.t.Fatalf("got %#v, want an error of class %s", err, class)
	}
	return e
}

func (r *rig) reported(api string, want ...int) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.codes[api], want) {
		r.t.Errorf("the codes of %s are %v, want %v", api, r.codes[api], want)
	}
}

func receive[T any](r *rig, from <-chan T) T {
	r.t.Helper()
	select {
	case v := <-from:
		return v
	case <-r.ctx.Done():
		r.t.Fatal("nothing came")
		panic("unreachable")
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func text(s string) chat.Body {
	return chat.Body{Type: chat.BodyText, Content: string(encode(map[string]string{"text": s}))}
}

func card(elements string) chat.Body {
	return chat.Body{Type: chat.BodyCard, Content: `{"schema":"2.0","config":{"update_multi":true},"body":{"elements":[` + elements + `]}}`}
}

func markdownCard(s string) chat.Body {
	return card(`{"tag":"markdown","content":` + string(encode(s)) + `}`)
}
