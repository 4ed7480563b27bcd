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

	"github.com/tidwall/gjson"

	"github.com/botmux/botmux/internal/chat"
)

// The SDK's REST client is not used: it holds a download in memory whole, never
// lets go of a refused token, and drops the fields that its types do not know.

const (
	callTimeout     = 15 * time.Second
	transferTimeout = 5 * time.Minute
	// maxAnswer is several times a page of the largest messages.
	maxAnswer = 32 << 20
	messages  = "/open-apis/im/v1/messages"
)

// dialer finds a dead peer in half a minute, as after a suspend or a change of network.
var dialer = net.Dialer{
	Timeout:         10 * time.Second,
	KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 15 * time.Second, Interval: 5 * time.Second, Count: 3},
}

type request struct {
	api          string // its name in metrics
	method, path string
	query        url.Values
	body         []byte
	contentType  string        // JSON if empty
	timeout      time.Duration // callTimeout if zero
	// download, if set, takes a successful response, which is then not JSON.
	download func(*http.Response) error
}

func messagePath(id chat.MessageID) string { return messages + "/" + url.PathEscape(string(id)) }

func encode[T any](v T) []byte {
	data, _ := json.Marshal(v) // only strings and booleans are passed
	return data
}

// call makes a request as the bot, and once more if its token was refused.
func (c *Client) call(ctx context.Context, r request) (answer gjson.Result, err error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.timeout, callTimeout))
	defer cancel()
	var token string
	for range 2 {
		if token, err = c.token(ctx, token); err != nil {
			break
		}
		if answer, err = c.exchange(ctx, r, token); !refusesToken(err) {
			break
		}
	}
	return answer, err
}

// exchange makes one HTTP request.
func (c *Client) exchange(ctx context.Context, r request, token string) (gjson.Result, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path, bytes.NewReader(r.body))
	if err != nil {
		return gjson.Result{}, &Error{Class: Parked, Msg: `lark.domain must be "feishu", "lark" or a base URL`, cause: err}
	}
	req.URL.RawQuery = r.query.Encode()
	req.Header.Set("Content-Type", cmp.Or(r.contentType, "application/json; charset=utf-8"))
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := c.http.Do(req)
	if err != nil {
		c.onCall(r.api, -1)
		return gjson.Result{}, unanswered(err)
	}
	defer resp.Body.Close()
	if r.download != nil && resp.StatusCode == http.StatusOK {
		c.onCall(r.api, 0)
		return gjson.Result{}, r.download(resp)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer))
	if err != nil {
		c.onCall(r.api, -1)
		return gjson.Result{}, unanswered(err)
	}

	var answer gjson.Result
	if gjson.ValidBytes(body) {
		answer = gjson.ParseBytes(body)
	}
	code := answer.Get("code")
	if resp.StatusCode == http.StatusOK && code.Raw == "0" {
		c.onCall(r.api, 0)
		return answer, nil
	}
	failure := answered(resp.StatusCode, int(code.Int()), answer.Get("msg").Str)
	if seconds, err := strconv.Atoi(resp.Header.Get("x-ogw-ratelimit-reset")); err == nil {
		failure.Wait = time.Duration(seconds) * time.Second
	}
	c.onCall(r.api, cmp.Or(failure.Code, resp.StatusCode))
	return gjson.Result{}, failure
}
