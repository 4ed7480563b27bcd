package lark

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// The SDK's REST client is not used: it holds a download in memory whole, never
// lets go of a refused token, and drops the fields that its types do not know.

const (
	callTimeout     = 15 * time.Second
	transferTimeout = 5 * time.Minute
	// maxResponseSize is several times the size of a page of the largest messages.
	maxResponseSize = 32 << 20
	messagesPath    = "/open-apis/im/v1/messages"
)

// The codes that onCall is given when Lark has not named an error.
const (
	codeSuccess    = 0
	CodeNoResponse = -1
)

// dialer finds a dead peer in half a minute, as after a suspend or a change of network.
var dialer = net.Dialer{
	Timeout:         10 * time.Second,
	KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 15 * time.Second, Interval: 5 * time.Second, Count: 3},
}

// request describes one REST call.
type request struct {
	api         string // the call's name in metrics
	method      string
	path        string
	query       url.Values
	body        []byte
	contentType string        // JSON if empty
	timeout     time.Duration // callTimeout if zero

	// response, if set, points to the struct that a successful response is decoded into.
	response any
	// download, if set, reads a successful response, which is then a file and not JSON.
	download func(*http.Response) error
}

// responseStatus has the fields that every JSON response of Lark's has.
type responseStatus struct {
	// Code is kept raw because only a literal 0 means success. A proxy's JSON page has no code at all.
	Code json.RawMessage `json:"code"`
	Msg  string          `json:"msg"`
}

func messagePath(id chat.MessageID) string { return messagesPath + "/" + url.PathEscape(string(id)) }

// call makes a request as the bot. If Lark refuses the token, it tries once more with a new one.
func (c *Client) call(ctx context.Context, r request) error {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.timeout, callTimeout))
	defer cancel()
	token, err := c.token(ctx, "")
	if err != nil {
		return err
	}
	err = c.roundTrip(ctx, r, token)
	if !isTokenRefused(err) {
		return err
	}

	newToken, err := c.token(ctx, token)
	if err != nil {
		return err
	}
	return c.roundTrip(ctx, r, newToken)
}

// roundTrip makes one HTTP request. The token is empty for the calls that need none.
func (c *Client) roundTrip(ctx context.Context, r request, token string) error {
	req, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return &Error{Class: Parked, Msg: `lark.domain must be "feishu", "lark" or a base URL`, cause: err}
	}
	req.URL.RawQuery = r.query.Encode()
	req.Header.Set("Content-Type", cmp.Or(r.contentType, "application/json; charset=utf-8"))
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		c.onCall(r.api, CodeNoResponse)
		return networkError(err)
	}
	defer resp.Body.Close()
	if r.download != nil && resp.StatusCode == http.StatusOK {
		c.onCall(r.api, codeSuccess)
		return r.download(resp)
	}
	return c.readResponse(r, resp)
}

// readResponse decodes a successful JSON response into r.response, and turns any other response into an *Error.
func (c *Client) readResponse(r request, resp *http.Response) error {
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxResponseSize))
	if err != nil {
		c.onCall(r.api, CodeNoResponse)
		return networkError(err)
	}
	var status responseStatus
	decode(body, &status)
	if resp.StatusCode == http.StatusOK && string(status.Code) == "0" {
		c.onCall(r.api, codeSuccess)
		if r.response != nil {
			decode(body, r.response)
		}
		return nil
	}

	var code looseInt
	decode(status.Code, &code)
	failure := responseError(resp.StatusCode, int(code), status.Msg)
	if seconds, err := strconv.Atoi(resp.Header.Get("x-ogw-ratelimit-reset")); err == nil {
		failure.Wait = time.Duration(seconds) * time.Second
	}
	c.onCall(r.api, cmp.Or(failure.Code, resp.StatusCode))
	return failure
}
