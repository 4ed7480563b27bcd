package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/support/retry"
)

const (
	// A client whose daemon has gone down calls again every redialPause, for up to redialFor.
	redialPause = 200 * time.Millisecond
	redialFor   = 10 * time.Minute
	// waitPerCall is how long each call waits for an outcome. A daemon that takes frozenAfter longer does not answer at all.
	waitPerCall = time.Minute
	frozenAfter = 15 * time.Second
)

var errConnectionLost = errors.New("botmux went down before it answered")

// Client calls the API over a daemon's local socket.
type Client struct{ Socket http.RoundTripper }

// Send returns once the daemon has the message. If the daemon is down it fails at once.
// If the daemon goes down during the call it calls again, which the key makes harmless.
func (c Client) Send(ctx context.Context, key string, message NewMessage) (Message, error) {
	body, err := json.Marshal(message)
	if err != nil {
		return Message{}, err
	}
	post := func() (Message, error) { return c.call(ctx, http.MethodPost, path, key, body) }
	sent, err := post()
	if errors.Is(err, errConnectionLost) {
		return retryThroughRestarts(ctx, post)
	}
	return sent, err
}

// Await returns once a message has its outcome, or ctx has ended. It outlasts restarts of the daemon.
func (c Client) Await(ctx context.Context, message Message) (Message, error) {
	address := fmt.Sprintf("%s/%s?wait=%.0f", path, message.ID, waitPerCall.Seconds())
	get := func() (Message, error) { return c.call(ctx, http.MethodGet, address, "", nil) }
	for message.State != Done {
		latest, err := retryThroughRestarts(ctx, get)
		if err != nil {
			return message, err
		}
		message = latest
	}
	return message, nil
}

func retryThroughRestarts(ctx context.Context, call func() (Message, error)) (Message, error) {
	giveUpAt := time.Now().Add(redialFor)
	for {
		message, err := call()
		isRestarting := errors.Is(err, errConnectionLost) || errors.Is(err, control.ErrDown)
		if !isRestarting || time.Now().After(giveUpAt) {
			return message, err
		}
		if err := retry.Sleep(ctx, redialPause); err != nil {
			return message, err
		}
	}
}

func (c Client) call(ctx context.Context, method, address, key string, body []byte) (Message, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, waitPerCall+frozenAfter, control.ErrFrozen)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, method, "http://botmux"+address, bytes.NewReader(body))
	if err != nil {
		return Message{}, err
	}
	r.Header.Set(keyHeader, key)
	response, err := c.Socket.RoundTrip(r)
	switch {
	case err == nil:
		defer response.Body.Close()
		return readResponse(response)
	case ctx.Err() != nil:
		return Message{}, context.Cause(ctx)
	case errors.Is(err, control.ErrDown):
		return Message{}, err
	}
	return Message{}, fmt.Errorf("%w: %w", errConnectionLost, err)
}

func readResponse(response *http.Response) (Message, error) {
	var body struct {
		Message
		failure
	}
	if response.Header.Get("Content-Type") != "application/json" {
		return Message{}, errors.New("the daemon is of an earlier release, which takes no messages: restart it")
	}
	err := json.NewDecoder(response.Body).Decode(&body)
	switch {
	case err != nil, response.StatusCode == http.StatusServiceUnavailable:
		return Message{}, errConnectionLost
	case body.Error != "":
		return Message{}, errors.New(body.Error)
	}
	return body.Message, nil
}
