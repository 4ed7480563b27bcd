package lark

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
)

// tokenMargin is how long before its expiry a token is replaced, so that none expires during a call.
const tokenMargin = 5 * time.Minute

// tokenCache holds the tenant token.
type tokenCache struct {
	// lock guards the other fields. Unlike with a mutex, waiting for it can be cancelled.
	lock    *semaphore.Weighted
	value   string
	expires time.Time
}

type tokenRequest struct {
	AppID     string `json:"app_id"`
	AppSecret string `json:"app_secret"`
}

type tokenResponse struct {
	Token       string   `json:"tenant_access_token"`
	SecondsLeft looseInt `json:"expire"`
}

func isTokenRefused(err error) bool {
	return slices.Contains([]int{codeBadTenantToken, codeBadAppToken, codeBadToken, codeBadAccessToken}, codeOf(err))
}

// token returns the cached token. It asks Lark for a new one if that is about to expire, or is the one
// that the caller has seen refused. Callers that need a new one at the same time share one request.
func (c *Client) token(ctx context.Context, refused string) (string, error) {
	cache := &c.tokens
	if err := cache.lock.Acquire(ctx, 1); err != nil {
		return "", &Error{Class: Temporary, Msg: "waiting for a token: " + err.Error(), cause: err}
	}
	defer cache.lock.Release(1)
	if cache.value != refused && time.Now().Before(cache.expires) {
		return cache.value, nil
	}
	cache.expires = time.Time{}

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var response tokenResponse
	err := c.roundTrip(ctx, request{
		api:      "token",
		method:   http.MethodPost,
		path:     "/open-apis/auth/v3/tenant_access_token/internal",
		body:     encode(tokenRequest{AppID: c.cfg.AppID, AppSecret: c.cfg.AppSecret}),
		response: &response,
	}, "")
	if failure, ok := errors.AsType[*Error](err); ok {
		// The class must describe the call that needed the token. That call has not been made,
		// so its outcome is not unknown, and Lark has not refused its content.
		if IsTemporary(failure) {
			failure.Class = Temporary
		} else {
			failure.Class = Parked
		}
		return "", failure
	}
	cache.value = response.Token
	cache.expires = time.Now().Add(time.Duration(response.SecondsLeft)*time.Second - tokenMargin)
	return cache.value, nil
}
