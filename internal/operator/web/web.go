// Package web serves conversations over HTTP, for reading only: the read side
// of the Durable Streams protocol, a list of conversations, metrics and a page.
//
// Everything private needs the bearer token. Each reader goes at its own pace.
// One that stalls blocks nobody else, and is disconnected after a while.
package web

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"strings"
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

// Options is what the handler serves. Every field but Log is required.
type Options struct {
	// Token reads every conversation. If it is empty, nobody gets in.
	Token         string
	Streams       Streams
	Conversations func() []Conversation
	// Health returns why the daemon cannot do its job. The reason is not shown.
	Health  func() error
	Metrics http.Handler
	Log     *zap.Logger
}

//go:embed page
var page embed.FS

// contentPolicy lets the page run no script but its own, and forbids it to parse text as HTML.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// Server is the handler of every route. Each answers GET and HEAD only.
type Server struct{ http.Handler }

// New returns a server that does nothing until Serve is called.
func New(o Options) *Server {
	if o.Log == nil {
		o.Log = zap.NewNop()
	}
	mux := http.NewServeMux()
	mux.Handle("GET /v1/streams/{conversation}", o.requireToken(streamHandler{o.Streams, o.Log}))
	mux.Handle("GET /v1/conversations", o.requireToken(http.HandlerFunc(o.listConversations)))
	mux.Handle("GET /metrics", o.requireToken(o.Metrics))
	mux.HandleFunc("GET /healthz", o.reportHealth)
	for route, file := range map[string]string{"{$}": "index.html", "app.js": "app.js", "app.css": "app.css"} {
		mux.HandleFunc("GET /"+route, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, page, "page/"+file)
		})
	}
	return &Server{http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Cache-Control", "no-store")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Content-Security-Policy", contentPolicy)
		mux.ServeHTTP(w, r)
	})}
}

// requireToken refuses requests that lack the bearer token.
func (o Options) requireToken(next http.Handler) http.Handler {
	// Hashes are compared, so that the time taken reveals nothing about the token, not even its length.
	want := sha256.Sum256([]byte(o.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(token)))
		isBearer := strings.EqualFold(scheme, "Bearer")
		matches := subtle.ConstantTimeCompare(got[:], want[:]) == 1
		if o.Token == "" || !isBearer || !matches {
			const advice = `send "Authorization: Bearer TOKEN", with the token under [http] in the configuration`
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, advice, http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (o Options) listConversations(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	all := append([]Conversation{}, o.Conversations()...)                          // [] rather than null
	_ = json.NewEncoder(w).Encode(map[string][]Conversation{"conversations": all}) // fails only if the reader has left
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
