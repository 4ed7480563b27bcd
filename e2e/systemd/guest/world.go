package main

import (
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// The addresses are the same at every boot, since the daemon starts before it could be told of others.
const (
	larkAddress  = "127.0.0.1:7001"
	modelAddress = "127.0.0.1:7002"
)

// world is what lies outside the machine in real life: Lark and the model.
type world struct {
	lark *larksim.Sim

	mu sync.Mutex
	// turns are by their prompts.
	turns map[string]*turn
}

// turn is a message whose answer the model keeps back until it is told to finish.
type turn struct {
	prompt  string
	message chat.MessageID
	// asked has the first request for it.
	asked    chan model.Request
	released chan struct{}
}

func (t *turn) answer() string { return "re: " + t.prompt }

func newWorld() *world {
	w := &world{lark: startLark(), turns: map[string]*turn{}}
	w.serve()
	return w
}

// newWorldAfterReboot makes up for the simulated Lark's loss of memory. Old messages take all the
// ids that the first boot can have used, so that those can be replied to, and are not given out again.
func newWorldAfterReboot() *world {
	const usedIDs = 2000
	w := &world{lark: startLark(), turns: map[string]*turn{}}
	lastYear := time.Now().AddDate(-1, 0, 0)
	for range usedIDs {
		w.lark.Say(larksim.Say{From: rig.Owner, Text: "before the reboot", Created: lastYear, Unpushed: true})
	}
	w.serve()
	return w
}

func startLark() *larksim.Sim {
	lark, err := larksim.Start(larksim.Options{})
	check(err)
	return lark
}

// serve listens for as long as this process lives.
func (w *world) serve() {
	larkURL, err := url.Parse(w.lark.URL())
	check(err)
	for address, handler := range map[string]http.Handler{
		larkAddress:  httputil.NewSingleHostReverseProxy(larkURL),
		modelAddress: model.Handler(w.script),
	} {
		listener, err := net.Listen("tcp", address)
		check(err)
		go func() { check(http.Serve(listener, handler)) }()
	}
}

func (w *world) script(r model.Request) model.Reply {
	t := w.turnOf(r.Prompt())
	if t == nil {
		return model.Reply{Text: "That was not expected."}
	}
	select {
	case t.asked <- r:
	default:
	}
	select {
	case <-t.released:
	case <-r.Done:
	}
	return model.Reply{Text: t.answer()}
}

func (w *world) turnOf(typed string) *turn {
	w.mu.Lock()
	defer w.mu.Unlock()
	for prompt, t := range w.turns {
		if strings.Contains(typed, prompt) {
			return t
		}
	}
	return nil
}

// begin has the owner write in the direct chat, and returns once the model is at work on it.
// The text may start with /new.
func (w *world) begin(text string) (*turn, model.Request) {
	t := &turn{prompt: strings.TrimPrefix(text, "/new "), asked: make(chan model.Request, 1), released: make(chan struct{})}
	w.mu.Lock()
	w.turns[t.prompt] = t
	w.mu.Unlock()
	t.message = w.lark.Say(larksim.Say{From: rig.Owner, Text: text})
	wait("the model to get "+t.prompt, func() bool { return len(t.asked) > 0 })
	return t, <-t.asked
}

// finish lets the model answer, and waits until that is posted.
func (w *world) finish(t *turn) {
	close(t.released)
	w.awaitReply(t.message, t.answer())
}

// talk makes a whole turn, and returns what the model was asked.
func (w *world) talk(text string) model.Request {
	t, request := w.begin(text)
	w.finish(t)
	return request
}

func (w *world) awaitReply(to chat.MessageID, text string) {
	wait("a reply with "+text, func() bool { return countWith(w.lark.Replies(to), text) > 0 })
}

func countWith(posts []larksim.Message, text string) int {
	return len(slices.DeleteFunc(posts, func(m larksim.Message) bool { return !strings.Contains(m.Text, text) }))
}
