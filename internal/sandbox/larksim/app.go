package larksim

import (
	"net/url"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

const (
	scopeDirect  = "im:message.p2p_msg:readonly"
	scopeGroupAt = "im:message.group_at_msg:readonly"
	scopeGroup   = "im:message.group_msg"
	scopeSend    = "im:message:send_as_bot"
	scopeRead    = "im:message:readonly"
	scopeUpload  = "im:resource"
	scopeReact   = "im:message.reactions:write_only"
)

var allScopes = []string{scopeDirect, scopeGroupAt, scopeGroup, scopeSend, scopeRead, scopeUpload, scopeReact}

func (s *Sim) granted(scope string) bool { return !slices.Contains(s.opts.MissingScopes, scope) }

// The values of a scope's grant_status.
const (
	statusGranted    = 1
	statusNotGranted = 2
)

func (s *Sim) listScopes(request) response {
	var scopes []object
	for _, scope := range allScopes {
		status := statusGranted
		if !s.granted(scope) {
			status = statusNotGranted
		}
		scopes = append(scopes, object{"scope_name": scope, "grant_status": status, "scope_type": "tenant"})
	}
	return success(object{"scopes": scopes})
}

const (
	tokenLife = 2 * time.Hour
	// tokenRenewal is how long before a token expires Lark starts to issue the next one.
	tokenRenewal = 30 * time.Minute
)

type tokenRequest struct {
	AppID     string `json:"app_id"`
	AppSecret string `json:"app_secret"`
}

// issueToken returns the current token again, until that is due for renewal.
func (s *Sim) issueToken(r request) response {
	var credentials tokenRequest
	decode(r.body, &credentials)
	switch {
	case s.opts.WrongBrand || credentials.AppID != AppID:
		return response{code: codeBadAppID, msg: "invalid param"}
	case credentials.AppSecret != AppSecret:
		return response{code: codeBadAppSecret, msg: "app secret invalid"}
	}
	if s.tokens[s.lastToken].Sub(s.now()) < tokenRenewal {
		s.lastToken = s.newID("t-sim")
		s.tokens[s.lastToken] = s.now().Add(tokenLife)
	}
	left := s.tokens[s.lastToken].Sub(s.now())
	return response{msg: "ok", fields: object{"tenant_access_token": s.lastToken, "expire": int(left.Seconds())}}
}

func botInfo(request) response {
	const activated = 2
	bot := object{"open_id": BotID, "app_name": BotName, "activate_status": activated}
	return response{msg: "ok", fields: object{"bot": bot}}
}

// Scan is what a person does with the QR code that creates an app.
type Scan struct {
	Brand string      // "feishu" or "lark": the tenant's, once they confirm
	By    chat.UserID // may be withheld
	// Denied and Expired end it with no app.
	Denied, Expired bool
}

// Scan ends the registration that is waiting, or else the next one.
func (s *Sim) Scan(scan Scan) { s.update(func() { s.scan = scan }) }

// register serves both steps of creating an app: its beginning, and each poll for its result.
func (s *Sim) register(r request) response {
	const deviceCode = "sim-device-code"
	form, err := url.ParseQuery(string(r.body))
	switch {
	case err == nil && form.Get("action") == "begin":
		return response{fields: object{
			"device_code":               deviceCode,
			"verification_uri_complete": s.url + "/page/launcher?user_code=SIM",
			"interval":                  1,   // seconds between polls
			"expire_in":                 600, // seconds
		}}
	case form.Get("device_code") != deviceCode || s.scan.Expired:
		return response{fields: object{"error": "expired_token"}}
	case s.scan.Denied:
		return response{fields: object{"error": "access_denied"}}
	case s.scan == Scan{}:
		return response{fields: object{"error": "authorization_pending"}}
	}
	return response{fields: object{
		"client_id":     AppID,
		"client_secret": AppSecret,
		"user_info":     object{"open_id": s.scan.By, "tenant_brand": s.scan.Brand},
	}}
}
