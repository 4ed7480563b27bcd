package lark

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"
	"go.uber.org/zap"
)

// The pauses between attempts to connect.
const (
	firstPause  = 100 * time.Millisecond
	longPause   = 15 * time.Second
	parkedPause = time.Minute
)

// Link is the state of the long connection. Connected means that Lark has been
// heard from within two of its ping intervals, and TCP within half a minute.
type Link struct {
	Connected bool
	Since     time.Time // when Connected last changed
	Problem   string    // why it is not connected
}

// Link returns the state of the long connection.
func (c *Client) Link() Link { return *c.link.Load() }

// Listen keeps the long connection up and hands its events to h. When ctx ends, it
// waits for running handlers and returns nil. It gives up, with an *Error of class
// Parked, only if its very first attempt shows wrong credentials or the wrong brand.
//
// Lark gives each event to one connection of the app, so only one Listen may run, anywhere.
func (c *Client) Listen(ctx context.Context, h Handler) error {
	defer c.http.CloseIdleConnections()
	// The first message should not wait for a token or the bot's id. After a failure it asks again.
	warmUp, cancel := context.WithTimeout(ctx, ackDeadline)
	_, _ = c.Bot(warmUp)
	cancel()

	var connectedAt time.Time // in this attempt
	var logged string         // the last problem
	unused := c.socketClient(c.dispatcher(h), func() {
		connectedAt, logged = time.Now(), ""
		c.link.Store(&Link{Connected: true, Since: connectedAt})
		c.log.Info("connected to Lark")
		if h.Connected != nil {
			h.Connected()
		}
	})
	pause := firstPause
	for first := true; ; first = false {
		connectedAt = time.Time{}
		err := clone(unused).Start(ctx)
		if ctx.Err() != nil {
			break
		}
		failure := c.socketFailure(ctx, err)
		c.disconnected(failure.Error())
		switch {
		case failure.Class == Parked && first && connectedAt.IsZero():
			return failure
		case failure.Class == Parked:
			pause = parkedPause
		case !connectedAt.IsZero() && time.Since(connectedAt) > pause:
			pause = firstPause
		}
		if failure.Error() != logged {
			logged = failure.Error()
			c.log.Warn("not connected to Lark; trying again", zap.Error(failure))
		}
		if !sleep(ctx, pause/2+rand.N(pause/2)) {
			break
		}
		pause = min(2*pause, longPause)
	}
	c.disconnected("stopped")
	return nil
}

// socketClient does not reconnect by itself, which would take up to 90 s at Lark's bidding.
// It calls onConnect in the goroutine that runs Start.
func (c *Client) socketClient(events *dispatcher.EventDispatcher, onConnect func()) *larkws.Client {
	return larkws.NewClient(c.cfg.AppID, c.cfg.AppSecret,
		larkws.WithDomain(c.base),
		larkws.WithAutoReconnect(false),
		larkws.WithEventHandler(events),
		larkws.WithLogger(silent{}),
		larkws.WithHttpClient(&http.Client{Transport: c.http.Transport, Timeout: callTimeout}),
		larkws.WithWebSocketDialer(&websocket.Dialer{Proxy: http.ProxyFromEnvironment, NetDialContext: dialer.DialContext, HandshakeTimeout: callTimeout}),
		larkws.WithOnReady(onConnect),
		// Start returns only after the handlers, and one may be stuck.
		larkws.WithOnDisconnected(func() { c.disconnected("the connection has ended") }),
	)
}

// clone copies an SDK client that was never started. One that has run cannot start
// again, and making each anew would leave a goroutine behind at every reconnect.
func clone[T any](unused *T) *T {
	fresh := *unused
	return &fresh
}

func (c *Client) disconnected(problem string) {
	link := c.Link()
	if link.Connected {
		link.Since = time.Now()
	}
	c.link.Store(&Link{Since: link.Since, Problem: problem})
}

func (c *Client) socketFailure(ctx context.Context, err error) *Error {
	if refused, ok := errors.AsType[*larkws.ClientError](err); ok {
		return c.socketRefusal(ctx, refused.Code, refused.Msg)
	}
	return unanswered(err)
}

// socketRefusal explains why Lark gave no connection. Most of its codes for that are
// ambiguous, so they are put down to the credentials only if a token is refused too.
func (c *Client) socketRefusal(ctx context.Context, code int, msg string) *Error {
	failure := refusal(code, msg)
	if failure.Class != Refused {
		return failure
	}
	_, err := c.token(ctx, "")
	if noToken, ok := errors.AsType[*Error](err); ok && noToken.Class == Parked {
		return noToken
	}
	failure.Class = Passing
	return failure
}

// sleep reports whether it lasted the whole time.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// silent drops the SDK's log, which holds whole messages.
type silent struct{}

func (silent) Debug(context.Context, ...any) {}
func (silent) Info(context.Context, ...any)  {}
func (silent) Warn(context.Context, ...any)  {}
func (silent) Error(context.Context, ...any) {}
