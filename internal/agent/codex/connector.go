package codex

import (
	"context"
	"errors"
	"time"

	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/support/wakeup"
)

const (
	// joinTimeout is long, since a server has to read the whole of a thread that it resumes.
	joinTimeout = time.Minute
	// startPause is the time between two attempts to reach a server that is starting, and retryPause that after any other failure.
	startPause = 25 * time.Millisecond
	retryPause = time.Second
)

// connector makes connections in the background, so that a slow server never holds up a look.
type connector struct {
	changed wakeup.Signal
	// attempt is nil unless one is under way, or has ended and was not taken yet.
	attempt *attempt
	// retryAt is when the next may begin.
	retryAt time.Time
}

type attempt struct {
	cancel context.CancelFunc
	// connection and err are set once done is closed.
	done       chan struct{}
	connection *connection
	err        error
}

// connect begins an attempt if it is time for one, and returns the result of one that has ended. Until then both are nil.
func (c *connector) connect(now time.Time, to joiner) (*connection, error) {
	if c.attempt == nil {
		if !now.Before(c.retryAt) {
			c.begin(to)
		}
		return nil, nil
	}
	select {
	case <-c.attempt.done:
	default:
		return nil, nil
	}

	ended := c.attempt
	c.attempt = nil
	switch {
	case ended.err == nil:
	case errors.Is(ended.err, appserver.ErrNoServer) && to.saved.Server.Starting != nil:
		c.retryAt = now.Add(startPause)
	default:
		c.retryAt = now.Add(retryPause)
	}
	return ended.connection, ended.err
}

func (c *connector) begin(to joiner) {
	ctx, cancel := context.WithTimeout(context.Background(), joinTimeout)
	current := &attempt{cancel: cancel, done: make(chan struct{})}
	c.attempt = current
	to.inbox = &inbox{changed: c.changed}
	go func() {
		defer c.changed.Raise()
		defer close(current.done)
		defer cancel()
		current.connection, current.err = to.join(ctx)
	}()
}

// wake is when connect has to be called again, or zero if the end of an attempt will say.
func (c *connector) wake(now time.Time) time.Time {
	if c.attempt != nil {
		return time.Time{}
	}
	return later(now, c.retryAt)
}

// abandon ends any attempt, and waits for that.
func (c *connector) abandon() {
	if c.attempt == nil {
		return
	}
	c.attempt.cancel()
	<-c.attempt.done
	if c.attempt.err == nil {
		c.attempt.connection.client.Close()
	}
	c.attempt = nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
