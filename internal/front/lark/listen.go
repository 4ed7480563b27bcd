package lark

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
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
	l := &listener{client: c, handler: h, log: c.log, pauses: retry.Backoff(firstPause, longestPause)}
	return l.run(ctx)
}

// listener is one run of Listen. It connects again and again, and hands the events to its handler.
type listener struct {
	client  *Client
	handler Handler
	log     *zap.Logger
	pauses  retry.Pauses

	// connectedAt is when the current attempt connected, or zero if it has not.
	connectedAt time.Time
	// loggedProblem is kept so that a lasting problem is logged only once.
	loggedProblem string
}

func (l *listener) run(ctx context.Context) error {
	prototype := l.newSocketClient()
	for attempt := 1; ctx.Err() == nil; attempt++ {
		l.connectedAt = time.Time{}
		err := clone(prototype).Start(ctx)
		if l.handler.Disconnected != nil {
			l.handler.Disconnected()
		}
		if ctx.Err() != nil {
			break
		}

		failure := l.classify(ctx, err)
		l.setDisconnected(failure.Error())
		hasNeverConnected := attempt == 1 && l.connectedAt.IsZero()
		if failure.Class == Parked && hasNeverConnected {
			return failure
		}
		if failure.Error() != l.loggedProblem {
			l.loggedProblem = failure.Error()
			l.log.Warn("not connected to Lark; trying again", zap.Error(failure))
		}
		_ = retry.Sleep(ctx, l.nextPause(failure)) // The loop's condition notices if ctx has ended.
	}
	l.setDisconnected("stopped")
	return nil //nolint:nilerr // The end of ctx is how Listen is stopped.
}

// nextPause advances the backoff. Only a connection that lasted resets it: one that drops at once must not cause a busy loop.
func (l *listener) nextPause(failure *Error) time.Duration {
	pause := l.pauses.NextBackOff()
	hasLasted := !l.connectedAt.IsZero() && time.Since(l.connectedAt) > pause
	switch {
	case failure.Class == Parked:
		return parkedPause
	case hasLasted:
		l.pauses.Reset()
		return l.pauses.NextBackOff()
	}
	return pause
}

// setConnected is called by the SDK in the goroutine that runs Start.
func (l *listener) setConnected() {
	l.connectedAt = time.Now()
	l.loggedProblem = ""
	l.client.link.Store(&Link{Connected: true, Since: l.connectedAt})
	l.log.Info("connected to Lark")
	if l.handler.Connected != nil {
		l.handler.Connected()
	}
}

// prefetchBot gets a token and the bot's id, so that the first message need not wait for them.
// A failure does no harm, since the first message that needs them asks again.
func (c *Client) prefetchBot(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, ackDeadline)
	defer cancel()
	_, _ = c.Bot(ctx)
}

// newSocketClient returns an SDK client that does not reconnect by itself, because Lark tells the SDK to wait
// up to 90 s before it does.
func (l *listener) newSocketClient() *larkws.Client {
	c := l.client
	return larkws.NewClient(c.cfg.AppID, c.cfg.AppSecret,
		larkws.WithDomain(c.base),
		larkws.WithAutoReconnect(false),
		larkws.WithEventHandler(l.newDispatcher()),
		larkws.WithLogger(silentLogger{}),
		larkws.WithHttpClient(&http.Client{Transport: c.http.Transport, Timeout: callTimeout}),
		larkws.WithWebSocketDialer(&websocket.Dialer{
			Proxy:            http.ProxyFromEnvironment,
			NetDialContext:   dialWatched(l.handler.Heard),
			HandshakeTimeout: callTimeout,
		}),
		larkws.WithOnReady(l.setConnected),
		// The loss is noted here too, because Start returns only after the handlers, and one may be stuck.
		larkws.WithOnDisconnected(func() { l.setDisconnected("the connection has ended") }),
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

func (l *listener) setDisconnected(problem string) {
	link := l.client.Link()
	if link.Connected {
		link.Since = time.Now()
	}
	l.client.link.Store(&Link{Since: link.Since, Problem: problem})
}

// classify explains the error with which the SDK's client has stopped.
func (l *listener) classify(ctx context.Context, err error) *Error {
	if refused, ok := errors.AsType[*larkws.ClientError](err); ok {
		return l.client.socketRefusal(ctx, refused.Code, refused.Msg)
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
