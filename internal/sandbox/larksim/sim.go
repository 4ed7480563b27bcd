// Package larksim is a simulated Lark on loopback, with one app and its bot,
// that the real SDK talks to. It follows Lark's published behaviour, limits and
// refusals; where Lark's behaviour is not published, it assumes what is harder for the bot.
//
// Tests and the demo play the people (Say, Press, Recall), look at what the bot
// did (WaitPost, Posts, Replies, Calls, Wait) and break things (FailNext, Intercept,
// InterceptPushes, SetDown, Mute, ExpireTokens).
// A Sim is safe for concurrent use, and what it returns is a snapshot.
package larksim

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// The one app that the simulator knows.
const (
	AppID                 = "cli_sim"
	AppSecret             = "sim-app-secret"
	BotID     chat.UserID = "ou_bot"
	BotName               = "botmux"
)

// Options vary the simulated tenant. The zero value is a good one.
type Options struct {
	// PingInterval is what clients are told, in whole seconds; 90 s by default.
	// The SDK gives up on a silent socket after twice this plus 5 s.
	PingInterval time.Duration
	// Ladder holds the waits before each redelivery of an event that was not acked.
	// The default is 0.2, 0.5, 1, 3 and 10 s, where Lark's takes seven hours.
	Ladder []time.Duration
	// SplitAt is the payload size above which an event comes in several frames; 0 for never.
	SplitAt int
	// NoRateLimits lifts the limits per API, per chat and per card.
	NoRateLimits bool
	// Audit refuses content that holds an e-mail address or a mobile number.
	Audit bool
	// OmitFormValue leaves the button's value out of a form's submit.
	OmitFormValue bool
	// MissingScopes are not granted to the app.
	MissingScopes []string
	// MissingSubscriptions are events and callbacks that the app is not subscribed to, and never gets.
	MissingSubscriptions []string
	// Flaw, if set, breaks one thing that botmux relies on.
	Flaw Flaw
	// WrongBrand makes this the host of the brand that the app does not belong to.
	WrongBrand bool
	// ClockAhead is how far Lark's clock is ahead of this machine's, or behind it if negative.
	// It shows in the stamps of messages and events, and in the Date of responses.
	ClockAhead time.Duration
	// DateBehind is how far that Date is behind the stamps.
	DateBehind time.Duration
}

const defaultPingInterval = 90 * time.Second

var defaultLadder = []time.Duration{
	200 * time.Millisecond, 500 * time.Millisecond, time.Second, 3 * time.Second, 10 * time.Second,
}

// Sim is a running simulated Lark. Its methods take the lock of the world, and call the parts below.
type Sim struct {
	world  *world
	server *http.Server

	archive   *archive
	registrar *registrar
	app       *app
	hub       *hub
	pusher    *pusher
	clicker   *clicker
	gateway   *gateway
}

// Start serves a new simulated Lark on a free loopback port, until Close.
func Start(opts Options) (*Sim, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the simulated Lark: %w", err)
	}
	opts.PingInterval = max(cmp.Or(opts.PingInterval, defaultPingInterval), time.Second)
	if opts.Ladder == nil {
		opts.Ladder = defaultLadder
	}
	w := newWorld(opts, "http://"+listener.Addr().String())
	s := &Sim{world: w, archive: newArchive(w), app: newApp(w), hub: newHub(w)}
	s.registrar = &registrar{world: w, app: s.app}
	limiter := newLimiter(w)
	files := &fileAPI{world: w, archive: s.archive, uploads: uploads{}}
	sending := &sendAPI{world: w, archive: s.archive, limiter: limiter, uploads: files.uploads, uuids: map[string]uuidUse{}}
	s.pusher = &pusher{world: w, archive: s.archive, app: s.app, hub: s.hub}
	s.clicker = &clicker{world: w, archive: s.archive, hub: s.hub, uploads: files.uploads}
	s.gateway = &gateway{world: w, app: s.app, limiter: limiter, counts: map[API]int{}}
	routes := s.routes(sending, &readAPI{archive: s.archive, app: s.app}, &reactionAPI{world: w, archive: s.archive}, files)
	s.server = &http.Server{Handler: w.withDate(routes), ReadHeaderTimeout: time.Minute}
	w.running.Go(func() { _ = s.server.Serve(listener) }) // It ends only when the Sim is closed.
	return s, nil
}

// routes serves the open endpoints to anyone, and the guarded ones only with a token and a scope.
func (s *Sim) routes(sending *sendAPI, reading *readAPI, reactions *reactionAPI, files *fileAPI) http.Handler {
	mux := http.NewServeMux()
	open := func(pattern string, api API, handle handler) {
		mux.Handle(pattern, s.gateway.endpoint(api, handle))
	}
	guarded := func(pattern string, api API, scope string, handle handler) {
		open(pattern, api, s.gateway.guard(api, scope, handle))
	}
	mux.HandleFunc("GET /ws", s.hub.serveSocket)
	open("POST /callback/ws/endpoint", APIBootstrap, s.hub.bootstrap)
	open("POST /oauth/v1/app/registration", APIRegister, s.registrar.register)
	open("POST /open-apis/auth/v3/tenant_access_token/internal", APIToken, s.app.issueToken)
	guarded("GET /open-apis/bot/v3/info", APIBot, "", botInfo)
	guarded("GET /open-apis/application/v6/scopes", APIScopes, "", s.app.listScopes)
	guarded("GET /open-apis/application/v6/applications/{app}", APIApp, "", s.app.describe)
	guarded("GET /open-apis/application/v6/applications/{app}/app_versions/{version}", APIApp, "", s.app.describeVersion)
	guarded("GET /open-apis/contact/v3/users/{id}", APIUser, scopeContacts, s.app.describePerson)
	guarded("POST /open-apis/im/v1/messages", APISend, scopeSend, sending.send)
	guarded("POST /open-apis/im/v1/messages/{id}/reply", APISend, scopeSend, sending.send)
	guarded("PATCH /open-apis/im/v1/messages/{id}", APIPatch, scopeSend, sending.patch)
	guarded("POST /open-apis/im/v1/messages/{id}/reactions", APIReact, scopeReact, reactions.react)
	guarded("DELETE /open-apis/im/v1/messages/{id}/reactions/{reaction}", APIUnreact, scopeReact, reactions.unreact)
	guarded("GET /open-apis/im/v1/messages", APIList, scopeRead, reading.list)
	guarded("GET /open-apis/im/v1/messages/{id}", APIGet, scopeRead, reading.get)
	guarded("GET /open-apis/im/v1/messages/{id}/resources/{key}", APIDownload, scopeRead, files.download)
	guarded("POST /open-apis/im/v1/images", APIUpload, scopeUpload, files.uploadImage)
	guarded("POST /open-apis/im/v1/files", APIUpload, scopeUpload, files.uploadFile)
	return mux
}

// URL is the base of every address: the value for lark.domain.
func (s *Sim) URL() string { return s.world.url }

// Close drops every connection, releases held calls and waits for its goroutines.
func (s *Sim) Close() {
	s.world.close()
	_ = s.server.Close() // This fails only if it was closed before.
	s.DropConnections()
	s.world.running.Wait()
}

// Changed returns a channel that the next change of any kind closes.
func (s *Sim) Changed() <-chan struct{} { return s.world.nextChange() }

// Wait returns once cond holds, or with ctx's error. It calls cond after every
// change, and cond may call any method that changes nothing.
func (s *Sim) Wait(ctx context.Context, cond func() bool) error { return s.world.wait(ctx, cond) }

// Advance ages every uuid, token, rate limit and card by d. It does not move
// the clock by which new messages are stamped.
func (s *Sim) Advance(d time.Duration) { s.world.update(func() { s.world.skew += d }) }
