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
	"golang.org/x/sync/semaphore"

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
	clock  *clock
	bot    atomic.Pointer[chat.Person]
	link   atomic.Pointer[Link]
}

// New returns a Client, and makes no call yet. If onCall is not nil, it is called after every REST call with
// Lark's code, or with the HTTP status if the response had no code, or with -1 if there was no response.
func New(cfg Config, log *zap.Logger, onCall func(api string, code int)) *Client {
	base, isBrand := brandURLs[cfg.Domain]
	if !isBrand {
		base = strings.TrimRight(cfg.Domain, "/")
	}
	if onCall == nil {
		onCall = func(string, int) {}
	}
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dialer.DialContext,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     90 * time.Second,
		// Without pings, every retry would go to the same dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: callTimeout, PingTimeout: callTimeout},
	}
	clock := newClock(time.Now())
	c := &Client{
		cfg:    cfg,
		base:   base,
		log:    log,
		onCall: onCall,
		http:   &http.Client{Transport: datedTransport{transport, clock}},
		clock:  clock,
		tokens: tokenCache{lock: semaphore.NewWeighted(1)},
	}
	c.link.Store(&Link{Since: time.Now(), Problem: "not connected yet"})
	return c
}

type botInfoResponse struct {
	Bot struct {
		ID   chat.UserID `json:"open_id"`
		Name string      `json:"app_name"`
	} `json:"bot"`
}

// Bot returns the app's bot. The first successful answer is cached.
func (c *Client) Bot(ctx context.Context) (chat.Person, error) {
	if bot := c.bot.Load(); bot != nil {
		return *bot, nil
	}
	var response botInfoResponse
	err := c.call(ctx, request{api: "bot", method: http.MethodGet, path: "/open-apis/bot/v3/info", response: &response})
	if err != nil {
		return chat.Person{}, err
	}
	bot := chat.Person{ID: response.Bot.ID, Name: response.Bot.Name}
	if bot.ID == "" {
		return bot, errorForCode(codeNoBot, "the app has no bot")
	}
	c.bot.Store(&bot)
	return bot, nil
}
