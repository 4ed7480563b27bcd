package lark

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/support/retry"
)

// The pauses between attempts to connect.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 15 * time.Second
	parkedPause  = time.Minute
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
	c.prefetchBot(ctx)

	var connectedAt time.Time // when the current attempt connected, or zero if it has not
	var loggedProblem string  // kept so that a lasting problem is logged only once
	prototype := c.newSocketClient(c.newDispatcher(h), h.Heard, func() {
		connectedAt = time.Now()
		loggedProblem = ""
		c.link.Store(&Link{Connected: true, Since: connectedAt})
		c.log.Info("connected to Lark")
		if h.Connected != nil {
			h.Connected()
		}
	})
	pauses := retry.Backoff(firstPause, longestPause)
	for attempt := 1; ctx.Err() == nil; attempt++ {
		connectedAt = time.Time{}
		err := clone(prototype).Start(ctx)
		if h.Disconnected != nil {
			h.Disconnected()
		}
		if ctx.Err() != nil {
			break
		}
		failure := c.socketFailure(ctx, err)
		c.setDisconnected(failure.Error())
		wasConnected := !connectedAt.IsZero()
		if failure.Class == Parked && attempt == 1 && !wasConnected {
			return failure
		}
		if failure.Error() != loggedProblem {
			loggedProblem = failure.Error()
			c.log.Warn("not connected to Lark; trying again", zap.Error(failure))
		}

		pause := pauses.NextBackOff()
		switch {
		case failure.Class == Parked:
			pause = parkedPause
		case wasConnected && time.Since(connectedAt) > pause:
			// Only a connection that lasted resets the backoff. One that drops at once must not cause a busy loop.
			pauses.Reset()
			pause = pauses.NextBackOff()
		}
		_ = retry.Sleep(ctx, pause) // The loop's condition notices if ctx has ended.
	}
	c.setDisconnected("stopped")
	return nil
}

// prefetchBot gets a token and the bot's id, so that the first message need not wait for them.
// A failure does no harm, since the first message that needs them asks again.
func (c *Client) prefetchBot(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, ackDeadline)
	defer cancel()
	_, _ = c.Bot(ctx)
}

// newSocketClient returns an SDK client that does not reconnect by itself, because Lark tells the SDK to wait
// up to 90 s before it does. The client calls onConnect in the goroutine that runs Start.
func (c *Client) newSocketClient(events *dispatcher.EventDispatcher, onRead, onConnect func()) *larkws.Client {
	return larkws.NewClient(c.cfg.AppID, c.cfg.AppSecret,
		larkws.WithDomain(c.base),
		larkws.WithAutoReconnect(false),
		larkws.WithEventHandler(events),
		larkws.WithLogger(silentLogger{}),
		larkws.WithHttpClient(&http.Client{Transport: c.http.Transport, Timeout: callTimeout}),
		larkws.WithWebSocketDialer(&websocket.Dialer{
			Proxy:            http.ProxyFromEnvironment,
			NetDialContext:   dialWatched(onRead),
			HandshakeTimeout: callTimeout,
		}),
		larkws.WithOnReady(onConnect),
		// The loss is noted here too, because Start returns only after the handlers, and one may be stuck.
		larkws.WithOnDisconnected(func() { c.setDisconnected("the connection has ended") }),
	)
}

// dialWatched makes connections that call onRead, if it is not nil, after each read. The SDK does not tell of pongs.
func dialWatched(onRead func()) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil || onRead == nil {
			return conn, err
		}
		return watchedConn{conn, onRead}, nil
	}
}

type watchedConn struct {
	net.Conn
	onRead func()
}

func (c watchedConn) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	if n > 0 {
		c.onRead()
	}
	return n, err
}

// clone copies an SDK client that was never started. One that has run cannot start
// again, and making each anew would leave a goroutine behind at every reconnect.
func clone[T any](prototype *T) *T {
	fresh := *prototype
	return &fresh
}

func (c *Client) setDisconnected(problem string) {
	link := c.Link()
	if link.Connected {
		link.Since = time.Now()
	}
	c.link.Store(&Link{Since: link.Since, Problem: problem})
}

// socketFailure classifies the error with which the SDK's client has stopped.
func (c *Client) socketFailure(ctx context.Context, err error) *Error {
	if refused, ok := errors.AsType[*larkws.ClientError](err); ok {
		return c.socketRefusal(ctx, refused.Code, refused.Msg)
	}
	return networkError(err)
}

// socketRefusal explains why Lark refused a connection. Most of its codes for that are ambiguous,
// so the credentials are blamed only if Lark refuses to issue a token too.
func (c *Client) socketRefusal(ctx context.Context, code int, msg string) *Error {
	failure := errorForCode(code, msg)
	if failure.Class != Unfamiliar {
		return failure
	}
	_, err := c.token(ctx, "")
	if tokenErr, ok := errors.AsType[*Error](err); ok && tokenErr.Class == Parked {
		return tokenErr
	}
	failure.Class = Temporary
	return failure
}

// silentLogger drops the SDK's log, which holds whole messages.
type silentLogger struct{}

func (silentLogger) Debug(context.Context, ...any) {}
func (silentLogger) Info(context.Context, ...any)  {}
func (silentLogger) Warn(context.Context, ...any)  {}
func (silentLogger) Error(context.Context, ...any) {}
