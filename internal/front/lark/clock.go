package lark

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// Now is the time by Lark's clock, which stamps its messages. It is ours until a response shows that to
// be wrong, and then right to about a second. By the first connect there has been such a response.
func (c *Client) Now() time.Time { return c.clock.at(time.Now()) }

// ClockAhead is how far Lark's clock is ahead of ours, or behind it if negative.
func (c *Client) ClockAhead() time.Duration {
	now := time.Now()
	return c.clock.at(now).Sub(now).Round(time.Millisecond)
}

// ByLarksClock converts a time of ours. If no response has shown that clock yet, it gets the token that the next call needs.
func (c *Client) ByLarksClock(ctx context.Context, ours time.Time) (time.Time, error) {
	_, err := c.token(ctx, "")
	return ours.Add(c.ClockAhead()), err
}

// clock follows Lark's clock. It runs on from its last setting by our monotonic
// clock, so it does not jump when ours is set.
type clock struct {
	mu sync.Mutex
	// It was set to showed at the moment setAt.
	showed, setAt time.Time
}

func newClock(now time.Time) *clock { return &clock{showed: now.Round(0), setAt: now} }

func (c *clock) at(moment time.Time) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.showed.Add(moment.Sub(c.setAt))
}

// correct sets the clock if it disagrees with the Date of a response. Lark wrote that at
// some moment between the request and the response, and left out the fraction of a second.
func (c *clock) correct(date, sent, received time.Time) {
	isBehind := c.at(received).Before(date)
	isAhead := c.at(sent).After(date.Add(time.Second))
	if !isBehind && !isAhead {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.showed = date
	c.setAt = received
}

// datedTransport corrects a clock by each successful response. A failure may be a proxy's, by a clock of its own.
type datedTransport struct {
	*http.Transport
	clock *clock
}

func (t datedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	sent := time.Now()
	response, err := t.Transport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		t.clock.correct(date, sent, time.Now())
	}
	return response, nil
}
