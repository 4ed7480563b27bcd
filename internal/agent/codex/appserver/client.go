// Package appserver is a client of `codex app-server`: JSON-RPC in WebSocket frames on a Unix socket.
//
// Codex calls this protocol experimental. So a message or a field that we do not know is ignored,
// and a method that the server does not know is a MissingMethodError.
package appserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gorilla/websocket"
)

// ClientName is how botmux introduces itself. Codex records it as the originator of each thread on a server that botmux has started.
const ClientName = "botmux"

// The errors of a connection. After any error but a Refusal, it is not known whether the server has acted on a call.
var (
	ErrNoServer = errors.New("no Codex listens there")
	ErrClosed   = errors.New("the connection to Codex has closed")
)

// Refusal is the server's answer to a call that it has not carried out.
type Refusal struct{ Message string }

func (r *Refusal) Error() string { return r.Message }

// IsRefusal reports whether the server itself has turned a call down.
func IsRefusal(err error) bool {
	_, isRefusal := errors.AsType[*Refusal](err)
	return isRefusal
}

// MissingMethodError is the Refusal of a method that this release of Codex does not have.
type MissingMethodError struct{ Method Method }

func (e *MissingMethodError) Error() string { return "this Codex has no method " + string(e.Method) }

func (e *MissingMethodError) Unwrap() error { return &Refusal{Message: e.Error()} }

// frame is a call, a response or a notification.
type frame struct {
	ID     RequestID       `json:"id,omitempty"`
	Method Method          `json:"method,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  *Refusal        `json:"error,omitempty"`
}

// Client is one connection. It is safe for concurrent use.
type Client struct {
	socket *websocket.Conn
	// closed is closed once nothing more will be read.
	closed  chan struct{}
	writing sync.Mutex
	// isStalled says that a call has run out of time, and that the server has sent nothing since.
	isStalled atomic.Bool

	mu      sync.Mutex
	calls   int
	waiting map[RequestID]chan frame
}

// unwanted are the notifications that come in floods, and that botmux has no use for.
var unwanted = []string{
	"item/commandExecution/outputDelta", "item/fileChange/outputDelta", "turn/diff/updated",
	"item/reasoning/textDelta", "item/reasoning/summaryTextDelta",
}

// Dial connects to a server. The listener hears of each of its messages in order, and must not block.
// It gets a zero Message once the connection has closed.
func Dial(ctx context.Context, path string, listener func(Message)) (*Client, error) {
	socket, err := openSocket(ctx, path)
	if err != nil {
		return nil, err
	}
	c := &Client{socket: socket, closed: make(chan struct{}), waiting: map[RequestID]chan frame{}}
	go c.read(listener)

	err = c.call(ctx, methodInitialize, object{
		"clientInfo":   object{"name": ClientName, "version": "1"},
		"capabilities": object{"experimentalApi": true, "optOutNotificationMethods": unwanted},
	}, nil)
	if err == nil {
		err = c.write(ctx, frame{Method: "initialized"})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func openSocket(ctx context.Context, path string) (*websocket.Conn, error) {
	// Codex makes the path a link to a socket whose own path is short enough to connect to.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoServer, err)
	}
	stream, err := new(net.Dialer).DialContext(ctx, "unix", target)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%w: %w", ErrNoServer, err)
	} else if err != nil {
		return nil, err
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = stream.Close() }) // the handshake heeds only a deadline
	defer stopWatching()

	dialer := websocket.Dialer{NetDial: func(string, string) (net.Conn, error) { return stream, nil }}
	socket, _, err := dialer.DialContext(ctx, "ws://localhost/", nil) //nolint:bodyclose // an upgrade's response has none
	return socket, err
}

// Close ends the connection, and returns once the listener has heard of that. The server goes on.
func (c *Client) Close() {
	_ = c.socket.Close() // it may be closed already
	<-c.closed
}

// IsStalled reports whether a call has run out of time, and the server has sent nothing since.
func (c *Client) IsStalled() bool { return c.isStalled.Load() }

func (c *Client) read(listener func(Message)) {
	defer close(c.closed)
	defer listener(Message{})
	for {
		_, data, err := c.socket.ReadMessage()
		if err != nil {
			return
		}
		c.isStalled.Store(false)
		var received frame
		if err := json.Unmarshal(data, &received); err != nil {
			continue
		}
		if received.Method != "" {
			listener(newMessage(received))
			continue
		}
		if caller := c.takeWaiting(received.ID); caller != nil {
			caller <- received
		}
	}
}

func (c *Client) addWaiting() (RequestID, <-chan frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls++
	id := RequestID(strconv.Itoa(c.calls))
	c.waiting[id] = make(chan frame, 1)
	return id, c.waiting[id]
}

func (c *Client) takeWaiting(id RequestID) chan<- frame {
	c.mu.Lock()
	defer c.mu.Unlock()
	caller := c.waiting[id]
	delete(c.waiting, id)
	return caller
}

// object is a JSON object that is about to be sent.
type object = map[string]any

// call waits for the response, and decodes it into result unless that is nil.
func (c *Client) call(ctx context.Context, method Method, params object, result any) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return err
	}
	id, answered := c.addWaiting()
	defer c.takeWaiting(id)
	if err := c.write(ctx, frame{ID: id, Method: method, Params: encoded}); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}

	select {
	case <-ctx.Done():
		c.isStalled.Store(true)
		return fmt.Errorf("%s: %w", method, ctx.Err())
	case <-c.closed:
		return fmt.Errorf("%s: %w", method, ErrClosed)
	case response := <-answered:
		return response.decode(method, result)
	}
}

func (f frame) decode(method Method, result any) error {
	switch {
	case f.Error != nil && strings.Contains(f.Error.Message, "unknown variant `"+string(method)+"`"):
		return &MissingMethodError{Method: method}
	case f.Error != nil:
		return f.Error
	case result == nil:
		return nil
	}
	return decodeLeniently(f.Result, result)
}

// decodeLeniently leaves out a field that has changed its type, as it does one that is missing.
func decodeLeniently(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, isOfAnotherType := errors.AsType[*json.UnmarshalTypeError](err); isOfAnotherType {
		return nil
	}
	return err
}

// write closes the connection if it fails, since half a frame may be on its way.
func (c *Client) write(ctx context.Context, f frame) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	deadline, _ := ctx.Deadline()
	_ = c.socket.SetWriteDeadline(deadline) // it only notes the time
	err := c.socket.WriteJSON(f)
	if err != nil {
		_ = c.socket.Close() // the reader tells the listener
	}
	return err
}

// respond answers a request of the server's. It never sends an error, which Codex would take for a refusal by the person.
func (c *Client) respond(ctx context.Context, id RequestID, result object) error {
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return c.write(ctx, frame{ID: id, Result: encoded})
}
