package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/chat"
)

// ErrDown means that no daemon listens on the state directory's socket.
var ErrDown = errors.New("botmux is not running")

var errCut = errors.New("botmux did not answer")

// patience bounds every call that does not wait for a person.
const patience = 10 * time.Second

// Client is the state directory whose daemon is called.
type Client string

func (c Client) call(ctx context.Context, req request) (resp response, err error) {
	var conn net.Conn
	err = withAddress(string(c), func(address string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", address)
		return err
	})
	if err != nil {
		return resp, fmt.Errorf("%w on %s: start it with `botmux run`, or check --config", ErrDown, string(c))
	}
	defer conn.Close() //nolint:errcheck // the answer is in by then
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	err = errors.Join(json.NewEncoder(conn).Encode(req), json.NewDecoder(conn).Decode(&resp))
	if resp.Error != "" { // it can come before all of the request was taken
		return resp, errors.New(resp.Error)
	}
	if err != nil {
		return resp, fmt.Errorf("%w: see its log: %w", errCut, err)
	}
	return resp, nil
}

func (c Client) quickly(ctx context.Context, req request) (response, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return c.call(ctx, req)
}

// Status asks how the daemon is doing.
func (c Client) Status(ctx context.Context) (Status, error) {
	resp, err := c.quickly(ctx, request{})
	return resp.Status, err
}

// Wake resumes a managed conversation that is asleep.
func (c Client) Wake(ctx context.Context, id chat.ConversationID) error {
	_, err := c.quickly(ctx, request{Wake: id})
	return err
}

// Send returns once the note is in the outbox of the calling Claude's conversation.
func (c Client) Send(ctx context.Context, n Note) error {
	_, err := c.quickly(ctx, request{Send: &n})
	return err
}

// Hook passes on a hook call. If the daemon is down it fails at once. If the daemon
// goes down while a person is being asked, it calls again for as long as Claude lives.
func (c Client) Hook(ctx context.Context, h hook.Call, claudeLives func() bool) (hook.Decision, error) {
	const again, gone = 200 * time.Millisecond, 10 * time.Minute
	if h.Event != hook.PermissionRequest {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_, err := c.call(ctx, request{Hook: &h})
		return hook.Decision{}, err
	}
	var reached time.Time
	for {
		resp, err := c.call(ctx, request{Hook: &h})
		if errors.Is(err, errCut) {
			reached = time.Now()
		} else if !errors.Is(err, ErrDown) {
			return resp.Decision, err
		}
		if time.Since(reached) > gone || ctx.Err() != nil || !claudeLives() {
			return hook.Decision{}, err
		}
		time.Sleep(again)
	}
}
