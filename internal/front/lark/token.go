package lark

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"
)

// tokenMargin keeps a token from expiring on its way.
const tokenMargin = 5 * time.Minute

// tokenCache holds the tenant token. Whoever has put a value in turn may use it.
type tokenCache struct {
	turn    chan struct{}
	value   string
	expires time.Time
}

func refusesToken(err error) bool {
	return slices.Contains([]int{99991663, 99991664, 99991671}, codeOf(err))
}

// token returns the cached token, unless that is old or is the refused one.
// Callers that need a new one at the same time share one request.
func (c *Client) token(ctx context.Context, refused string) (string, error) {
	cache := &c.tokens
	select {
	case cache.turn <- struct{}{}:
		defer func() { <-cache.turn }()
	case <-ctx.Done():
		return "", &Error{Class: Passing, Msg: "waiting for a token: " + ctx.Err().Error(), cause: ctx.Err()}
	}
	if cache.value != refused && time.Now().Before(cache.expires) {
		return cache.value, nil
	}
	cache.expires = time.Time{}

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	answer, err := c.exchange(ctx, request{
		api: "token", method: http.MethodPost, path: "/open-apis/auth/v3/tenant_access_token/internal",
		body: encode(map[string]string{"app_id": c.cfg.AppID, "app_secret": c.cfg.AppSecret}),
	}, "")
	// The class is about the call that needed the token, which has not been made.
	if failure, ok := errors.AsType[*Error](err); ok {
		if failure.Class == Passing || failure.Class == Unknown {
			failure.Class = Passing
		} else {
			failure.Class = Parked
		}
		return "", failure
	}
	cache.value = answer.Get("tenant_access_token").Str
	cache.expires = time.Now().Add(time.Duration(answer.Get("expire").Int())*time.Second - tokenMargin)
	return cache.value, nil
}
