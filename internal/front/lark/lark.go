// Package lark is botmux's whole contact with Lark and Feishu: the long
// connection, the REST calls, the reading of messages, and what each error means.
//
// It makes no call unless it is asked to or an event needs one. It never repeats a
// call that may have changed something: the caller does, guided by the Class of
// the *Error. A Client is safe for concurrent use.
package lark

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
)

// Config names an app.
type Config struct {
	AppID, AppSecret string
	// Domain is "feishu", "lark" or a base URL.
	Domain string
}

const (
	brandFeishu = "feishu"
	brandLark   = "lark"
)

var brandURLs = map[string]string{
	brandFeishu: "https://open.feishu.cn",
	brandLark:   "https://open.larksuite.com",
}

// Client acts as one app's bot.
type Client struct {
	cfg    Config
	base   string
	log    *zap.Logger
	onCall func(api string, code int)
	http   *http.Client

	tokens tokenCache
	bot    atomic.Pointer[chat.Person]
	link   atomic.Pointer[Link]
}

// New starts nothing. onCall, if not nil, hears of every REST call with Lark's
// code, or the HTTP status if there was none, or -1 if nothing answered.
func New(cfg Config, log *zap.Logger, onCall func(api string, code int)) *Client {
	base, isBrand := brandURLs[cfg.Domain]
	if !isBrand {
		base = strings.TrimRight(cfg.Domain, "/")
	}
	if onCall == nil {
		onCall = func(string, int) {}
	}
	c := &Client{cfg: cfg, base: base, log: log, onCall: onCall, tokens: tokenCache{turn: make(chan struct{}, 1)}}
	c.http = &http.Client{Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dialer.DialContext,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     90 * time.Second,
		// Without pings, every retry would go to the same dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: callTimeout, PingTimeout: callTimeout},
	}}
	c.link.Store(&Link{Since: time.Now(), Problem: "not connected yet"})
	return c
}

// Bot returns the app's bot. Lark is asked until it has answered once.
func (c *Client) Bot(ctx context.Context) (chat.Person, error) {
	if bot := c.bot.Load(); bot != nil {
		return *bot, nil
	}
	answer, err := c.call(ctx, request{api: "bot", method: http.MethodGet, path: "/open-apis/bot/v3/info"})
	if err != nil {
		return chat.Person{}, err
	}
	bot := chat.Person{ID: chat.UserID(answer.Get("bot.open_id").Str), Name: answer.Get("bot.app_name").Str}
	if bot.ID == "" {
		return bot, refusal(codeNoBot, "the app has no bot")
	}
	c.bot.Store(&bot)
	return bot, nil
}
