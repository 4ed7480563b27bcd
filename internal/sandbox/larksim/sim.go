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
	"sync"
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
	// MissingScopes are not granted to the app.
	MissingScopes []string
	// WrongBrand makes this the host of the brand that the app does not belong to.
	WrongBrand bool
}

const defaultPingInterval = 90 * time.Second

var defaultLadder = []time.Duration{
	200 * time.Millisecond, 500 * time.Millisecond, time.Second, 3 * time.Second, 10 * time.Second,
}

// Sim is a running simulated Lark.
type Sim struct {
	opts    Options
	url     string
	server  *http.Server
	closed  chan struct{}
	running sync.WaitGroup

	mu      sync.Mutex
	changed chan struct{} // closed and replaced by every change
	serial  int           // the number in the latest id
	skew    time.Duration // how far Advance has moved the clock

	messages map[chat.MessageID]*stored
	chats    map[chat.ChatID]*room
	threads  map[chat.ThreadID][]*stored
	posts    []*stored
	files    map[string]File // the bot's uploads, by key
	uuids    map[string]uuidUse

	tokens    map[string]time.Time // when each expires
	lastToken string
	rates     map[string][]time.Time // the recent calls that count against each limit
	scan      Scan

	sockets  []*socket
	connects int
	inFlight map[string]*delivery // by the frame's message_id

	calls         []Call
	counts        map[API]int
	intercept     func(Call) Fault
	interceptPush func(Message) PushFault
	down          bool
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
	s := &Sim{
		opts:     opts,
		url:      "http://" + listener.Addr().String(),
		closed:   make(chan struct{}),
		changed:  make(chan struct{}),
		messages: map[chat.MessageID]*stored{},
		chats:    map[chat.ChatID]*room{},
		threads:  map[chat.ThreadID][]*stored{},
		files:    map[string]File{},
		uuids:    map[string]uuidUse{},
		tokens:   map[string]time.Time{},
		rates:    map[string][]time.Time{},
		counts:   make(map[API]int),
		inFlight: map[string]*delivery{},
	}
	s.server = &http.Server{Handler: s.routes(), ReadHeaderTimeout: time.Minute}
	s.running.Go(func() { _ = s.server.Serve(listener) }) // It ends only when the Sim is closed.
	return s, nil
}

// URL is the base of every address: the value for lark.domain.
func (s *Sim) URL() string { return s.url }

// Close drops every connection, releases held calls and waits for its goroutines.
func (s *Sim) Close() {
	s.update(func() {
		if !s.isClosed() {
			close(s.closed)
		}
	})
	_ = s.server.Close() // This fails only if it was closed before.
	s.DropConnections()
	s.running.Wait()
}

func (s *Sim) isClosed() bool {
	select {
	case <-s.closed:
		return true
	default:
		return false
	}
}

// Changed returns a channel that the next change of any kind closes.
func (s *Sim) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changed
}

// Wait returns once cond holds, or with ctx's error. It calls cond after every
// change, and cond may call any method that changes nothing.
func (s *Sim) Wait(ctx context.Context, cond func() bool) error {
	for {
		changed := s.Changed()
		if cond() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Advance ages every uuid, token, rate limit and card by d. New messages are
// still stamped with the real time, which the daemon shares.
func (s *Sim) Advance(d time.Duration) { s.update(func() { s.skew += d }) }

// update makes a change under the lock and wakes those who wait. Unexported
// methods expect the lock to be held, unless they serve a connection.
func (s *Sim) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Sim) now() time.Time { return time.Now().Add(s.skew) }

func (s *Sim) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s_%06d", prefix, s.serial)
}
