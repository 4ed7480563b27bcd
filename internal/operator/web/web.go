// Package web serves conversations over HTTP, for reading only: the read side
// of the Durable Streams protocol, a list of conversations, metrics and the console.
//
// Everything private needs the bearer token, or a link to that one conversation. Each reader
// goes at its own pace. One that stalls blocks nobody else, and is disconnected after a while.
package web

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
)

// Streams is the reading half of a convstream.Store.
type Streams interface {
	convstream.Reader
	Subscribe(path convstream.Path, listener func()) (unsubscribe func())
}

// Conversation is one row of /v1/conversations.
type Conversation struct {
	ID      chat.ConversationID `json:"id"`
	State   string              `json:"state"`
	Workdir string              `json:"workdir"`
	Pane    string              `json:"pane"`
	// Machine is set in a fleet.
	Machine string `json:"machine,omitempty"`
}

// Options is what the handler serves. Every field but ReadLink, Messages and Log is required.
type Options struct {
	// Token reads every conversation. If it is empty, only links get in.
	Token string
	// ReadLink returns the one conversation that a link's token may read, unless the token is unknown or has expired.
	ReadLink      func(token string) (chat.ConversationID, bool)
	Streams       Streams
	Conversations func() []Conversation
	Machines      Machines
	// Messages gets every request for /v1/messages and below. It checks its own keys.
	Messages http.Handler
	// Health returns why the daemon cannot do its job. The reason is not shown.
	Health  func() error
	Metrics http.Handler
	Log     *zap.Logger
}

//go:embed page
var page embed.FS

// contentPolicy lets the page run no script but its own, and load nothing from elsewhere.
// It may parse text as HTML in one place only, which is for Markdown that has been sanitised here.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types sanitised"

// Server is the handler of every route. Each but those of Options.Messages answers GET and HEAD only.
type Server struct {
	mux    *http.ServeMux
	routes []string
}

// New returns a server that does nothing until Serve is called.
func New(o Options) *Server {
	if o.Log == nil {
		o.Log = zap.NewNop()
	}
	gate := gate{token: o.Token, readLink: o.ReadLink}
	console := console{machines: o.Machines, log: o.Log}
	handlers := map[string]http.Handler{
		"GET /v1/streams/{conversation}": gate.forToken(streamHandler{o.Streams, o.Log}),
		"GET /v1/conversations":          gate.forToken(http.HandlerFunc(o.listConversations)),
		"GET /metrics":                   gate.forToken(o.Metrics),
		"GET /healthz":                   http.HandlerFunc(o.reportHealth),

		"GET /v1/console/conversations":                         gate.forToken(console.handler(console.list)),
		"GET /v1/console/conversations/{conversation}/entries":  gate.forTokenOrLink(console.handler(console.entries)),
		"GET /v1/console/conversations/{conversation}/terminal": gate.forTokenOrLink(console.handler(console.terminal)),

		"GET /{$}":    http.HandlerFunc(servePage),
		"GET /{file}": http.HandlerFunc(servePage),
	}
	if o.Messages != nil {
		handlers["/v1/messages"] = o.Messages
		handlers["/v1/messages/"] = o.Messages
	}
	s := &Server{mux: http.NewServeMux(), routes: slices.Sorted(maps.Keys(handlers))}
	for route, handler := range handlers {
		s.mux.Handle(route, handler)
	}
	return s
}

// Routes returns the patterns of all routes, as http.ServeMux takes them.
func (s *Server) Routes() []string { return slices.Clone(s.routes) }

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Content-Security-Policy", contentPolicy)
	h.Set("Referrer-Policy", "no-referrer")
	s.mux.ServeHTTP(w, r)
}

func servePage(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, page, "page/"+cmp.Or(r.PathValue("file"), "index.html"))
}

func writeJSON[T any](w http.ResponseWriter, body T) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // fails only if the reader has left
}

func (o Options) listConversations(w http.ResponseWriter, _ *http.Request) {
	all := append([]Conversation{}, o.Conversations()...) // [] rather than null
	writeJSON(w, map[string][]Conversation{"conversations": all})
}

func (o Options) reportHealth(w http.ResponseWriter, _ *http.Request) {
	if o.Health() != nil {
		http.Error(w, "unhealthy: run botmux status", http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}

// shutdownGrace is the time that live reads get to send their last bytes, once Serve's context has ended.
const shutdownGrace = 500 * time.Millisecond

// Serve answers on l until ctx ends, and then closes l and every connection.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	server := &http.Server{
		Handler:           s,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		WriteTimeout:      stallTimeout, // live reads renew it before each write
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(l) }()
	select {
	case err := <-stopped:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	_ = server.Shutdown(grace) // whoever has not left by then is cut off
	if err := <-stopped; !errors.Is(err, http.ErrServerClosed) {
		return errors.Join(err, server.Close())
	}
	return server.Close()
}
