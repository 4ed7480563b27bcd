package larksim

import (
	"slices"
	"time"
)

const (
	scopeDirect   = "im:message.p2p_msg:readonly"
	scopeGroupAt  = "im:message.group_at_msg:readonly"
	scopeGroup    = "im:message.group_msg"
	scopeSend     = "im:message:send_as_bot"
	scopeRead     = "im:message:readonly"
	scopeUpload   = "im:resource"
	scopeReact    = "im:message.reactions:write_only"
	scopeContacts = "contact:contact.base:readonly"
	// ScopeNames is the one without which Lark leaves a person's name out.
	ScopeNames = "contact:user.base:readonly"
)

var allScopes = []string{scopeDirect, scopeGroupAt, scopeGroup, scopeSend, scopeRead, scopeUpload, scopeReact, scopeContacts, ScopeNames}

// app is the one app that the simulator knows: its scopes and its tokens.
type app struct {
	world     *world
	tokens    map[string]time.Time // when each expires
	lastToken string
}

func newApp(w *world) *app { return &app{world: w, tokens: map[string]time.Time{}} }

func (a *app) isValid(token string) bool { return a.tokens[token].After(a.world.now()) }

func (a *app) granted(scope string) bool { return !slices.Contains(a.world.opts.MissingScopes, scope) }

// The values of a scope's grant_status.
const (
	statusGranted    = 1
	statusNotGranted = 2
)

func (a *app) listScopes(request) response {
	var scopes []object
	for _, scope := range allScopes {
		status := statusGranted
		if !a.granted(scope) {
			status = statusNotGranted
		}
		scopes = append(scopes, object{"scope_name": scope, "grant_status": status, "scope_type": "tenant"})
	}
	return success(object{"scopes": scopes})
}

// subscribed returns those of some events or callbacks that the app gets.
func (a *app) subscribed(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(a.world.opts.MissingSubscriptions, name) })
}

func (a *app) describe(request) response {
	callbacks := object{"callback_type": "websocket", "subscribed_callbacks": a.subscribed("card.action.trigger")}
	return success(object{"app": object{"app_id": AppID, "online_version_id": "oav_sim", "callback_info": callbacks}})
}

func (a *app) describeVersion(request) response {
	events := []object{}
	for _, name := range a.subscribed("im.message.receive_v1", "im.message.recalled_v1") {
		events = append(events, object{"event_type": name})
	}
	return success(object{"app_version": object{"version_id": "oav_sim", "event_infos": events}})
}

// grant gives the app scopes, events and callbacks.
func (a *app) grant(names []string) {
	without := func(missing []string) []string {
		return slices.DeleteFunc(slices.Clone(missing), func(name string) bool { return slices.Contains(names, name) })
	}
	opts := &a.world.opts
	opts.MissingScopes = without(opts.MissingScopes)
	opts.MissingSubscriptions = without(opts.MissingSubscriptions)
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
func (a *app) issueToken(r request) response {
	var credentials tokenRequest
	decode(r.body, &credentials)
	switch {
	case a.world.opts.WrongBrand || credentials.AppID != AppID:
		return response{code: codeBadAppID, msg: "invalid param"}
	case credentials.AppSecret != a.world.secret:
		return response{code: codeBadAppSecret, msg: "app secret invalid"}
	}
	if a.tokens[a.lastToken].Sub(a.world.now()) < tokenRenewal {
		a.lastToken = a.world.newID("t-sim")
		a.tokens[a.lastToken] = a.world.now().Add(tokenLife)
	}
	left := a.tokens[a.lastToken].Sub(a.world.now())
	return response{msg: "ok", fields: object{"tenant_access_token": a.lastToken, "expire": int(left.Seconds())}}
}

func botInfo(request) response {
	const activated = 2
	bot := object{"open_id": BotID, "app_name": BotName, "activate_status": activated}
	return response{msg: "ok", fields: object{"bot": bot}}
}
