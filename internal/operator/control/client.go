package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/retry"
)

var (
	// ErrDown means that no daemon listens on the state directory's socket.
	ErrDown = errors.New("botmux is not running")
	// ErrFrozen means that a daemon has the socket, and has not answered in time.
	ErrFrozen = errors.New("botmux is running, but does not answer")
)

// errConnectionLost means that a daemon took the call, and the connection ended before its answer.
var errConnectionLost = errors.New("botmux did not answer")

const (
	// callTimeout bounds a call that does not wait for a person.
	callTimeout = 10 * time.Second
	// notifyTimeout is shorter, since the agent stands still until its hook has ended.
	notifyTimeout = 3 * time.Second
	// A hook whose daemon has gone down calls again every redialPause, for up to redialFor.
	redialPause = 200 * time.Millisecond
	redialFor   = 10 * time.Minute
)

// Client calls a daemon. Its value is that daemon's state directory.
type Client string

// Status asks how the daemon is doing.
func (c Client) Status(ctx context.Context) (Status, error) { return c.status(ctx, "/status") }

// BriefStatus is Status without most of the conversations that are asleep.
func (c Client) BriefStatus(ctx context.Context) (Status, error) {
	return c.status(ctx, "/status?brief")
}

func (c Client) status(ctx context.Context, route string) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var status Status
	encoded, err := c.call(ctx, http.MethodGet, route, nil)
	if errors.Is(err, errConnectionLost) {
		if old, oldErr := c.firstReleaseStatus(ctx); oldErr == nil {
			return old, nil
		}
	}
	if err == nil {
		err = json.Unmarshal(encoded, &status)
	}
	return status, err
}

// PID asks the kernel which process has the socket, so it also works on a daemon that is frozen.
func (c Client) PID(ctx context.Context) (int, error) {
	conn, err := c.dial(ctx, "", "")
	if err != nil {
		return 0, err
	}
	defer conn.Close() //nolint:errcheck // nothing was written
	pid, err := peerOf(conn)
	if err == nil && pid <= 0 {
		return 0, errors.New("botmux runs in another container: run this command in there")
	}
	return pid, err
}

// Wake resumes a managed conversation that is asleep.
func (c Client) Wake(ctx context.Context, id chat.ConversationID) error {
	return c.post(ctx, callTimeout, "/wake/"+url.PathEscape(string(id)), nil)
}

// MendStream has a conversation's stream rebuilt if it is missing or damaged, and waits for that.
func (c Client) MendStream(ctx context.Context, id chat.ConversationID) error {
	const timeout = time.Minute // enough for a transcript of gigabytes
	return c.post(ctx, timeout, "/mend/"+url.PathEscape(string(id)), nil)
}

// ReadRemoteStream is a convstream.Remote.
func (c Client) ReadRemoteStream(ctx context.Context, id chat.ConversationID, read json.RawMessage) (json.RawMessage, error) {
	return c.call(ctx, http.MethodPost, "/stream/"+url.PathEscape(string(id)), read)
}

// Send returns once the note is committed for the calling agent's conversation.
func (c Client) Send(ctx context.Context, note Note) error {
	encoded, err := json.Marshal(note)
	if err != nil {
		return err
	}
	return c.post(ctx, callTimeout, "/send", encoded)
}

// Notify passes on a hook call that needs no person, and returns the daemon's answer.
func (c Client) Notify(ctx context.Context, call json.RawMessage) (json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	return c.call(ctx, http.MethodPost, "/hook", call)
}

// Ask passes on a hook call, and waits for its decision. If the daemon is down it fails at once.
// If the daemon goes down while a person is being asked, it calls again for as long as the agent lives.
func (c Client) Ask(ctx context.Context, call json.RawMessage, agentLives func() bool) (json.RawMessage, error) {
	var giveUpAt time.Time // in the past until a daemon has been reached
	for {
		decision, err := c.call(ctx, http.MethodPost, "/hook", call)
		wasReached := errors.Is(err, errConnectionLost)
		if !wasReached && !errors.Is(err, ErrDown) {
			return decision, err
		}
		if wasReached {
			giveUpAt = time.Now().Add(redialFor)
		}
		if time.Now().After(giveUpAt) || !agentLives() {
			return nil, err
		}
		if err := retry.Sleep(ctx, redialPause); err != nil {
			return nil, err
		}
	}
}

func (c Client) post(ctx context.Context, timeout time.Duration, path string, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_, err := c.call(ctx, http.MethodPost, path, body)
	return err
}

func (c Client) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	if len(body) > maxRequestMB<<20 {
		return nil, errTooLarge
	}
	response, err := c.send(ctx, method, path, body)
	if errors.Is(err, ErrDown) {
		return nil, err
	}
	var answer []byte
	if err == nil {
		defer response.Body.Close()
		answer, err = io.ReadAll(response.Body)
	}
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, ErrFrozen
	case err != nil:
		return nil, fmt.Errorf("%w: see its log, or restart it if botmux has just been upgraded: %w", errConnectionLost, err)
	case response.StatusCode != http.StatusOK:
		return nil, errors.New(strings.TrimSpace(string(answer)))
	}
	return answer, nil
}

func (c Client) send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://botmux"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return c.Transport().RoundTrip(request)
}

// Transport leads to the daemon, whatever a request's host is. It fails with ErrDown if there is none.
func (c Client) Transport() http.RoundTripper {
	return &http.Transport{DialContext: c.dial, DisableKeepAlives: true}
}

func (c Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	var conn net.Conn
	err := withAddress(string(c), func(address string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", address)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%w on %s", ErrDown, string(c))
	}
	return conn, nil
}
