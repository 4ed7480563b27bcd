package lark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/larksuite/oapi-sdk-go/v3/scene/registration"
	larkws "github.com/larksuite/oapi-sdk-go/v3/ws"

	"github.com/botmux/botmux/internal/chat"
)

// Scope is a permission that botmux needs.
type Scope struct {
	Name string
	For  string // what does not work without it

	wider string // another scope that includes it
}

var scopes = []Scope{
	{"im:message.p2p_msg:readonly", "direct messages", "im:message.p2p_msg"},
	{"im:message.group_at_msg:readonly", "@-mentions in groups", "im:message.group_at_msg"},
	{"im:message.group_msg", "replies in a thread without an @, and catching up in groups", "im:message.group_msg:readonly"},
	{"im:message:send_as_bot", "answers and cards", "im:message"},
	{"im:message:readonly", "catching up, quotations and attachments", "im:message"},
	{"im:resource", "sending files and images", "im:resource:upload"},
	{"im:message.reactions:write_only", "the reaction that shows while Claude works", "im:message"},
}

// MissingScopes returns the scopes that botmux needs and the tenant has not granted.
func (c *Client) MissingScopes(ctx context.Context) ([]Scope, error) {
	answer, err := c.call(ctx, request{api: "scopes", method: http.MethodGet, path: "/open-apis/application/v6/scopes"})
	if err != nil {
		return nil, err
	}
	granted := map[string]bool{}
	for _, scope := range answer.Get("data.scopes").Array() {
		if scope.Get("grant_status").Int() == 1 && scope.Get("scope_type").Str != "user" {
			granted[scope.Get("scope_name").Str] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(scopes), func(s Scope) bool { return granted[s.Name] || granted[s.wider] }), nil
}

// Probe checks the credentials, the brand and that the app has a bot. It asks for the
// long connection's address but opens none, so it takes no events from a running daemon.
func (c *Client) Probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := c.exchange(ctx, request{
		api: "bootstrap", method: http.MethodPost, path: larkws.GenEndpointUri,
		body: encode(larkws.BootstrapRequest{AppID: c.cfg.AppID, AppSecret: c.cfg.AppSecret}),
	}, "")
	if e, ok := errors.AsType[*Error](err); ok && e.Class == Refused {
		return c.socketRefusal(ctx, e.Code, e.Msg)
	}
	if err == nil {
		_, err = c.Bot(ctx)
	}
	return err
}

// Registration is a newly made app.
type Registration struct {
	Config
	// Owner is the person who scanned the code. Lark may withhold it.
	Owner chat.UserID
}

// Register makes an app with the scopes, events and callbacks that botmux needs. It
// gives show the link for a QR code, and waits until someone has scanned and confirmed
// it. One code serves both brands, and the result has the scanner's; a domain that is
// a base URL stays. The SDK prints the brand on standard output.
func Register(ctx context.Context, domain string, show func(link string, valid time.Duration)) (Registration, error) {
	addons := &registration.AppAddons{}
	addons.Events.Items.Tenant = []string{eventMessage, eventRecall}
	addons.Callbacks.Items = []string{callbackClick}
	for _, scope := range scopes {
		addons.Scopes.Tenant = append(addons.Scopes.Tenant, scope.Name)
	}
	brand, base := brandFeishu, ""
	if brandURLs[domain] == "" {
		base = domain
	}
	app, err := registration.RegisterApp(ctx, &registration.Options{
		Source: "botmux", Domain: base, LarkDomain: base, CreateOnly: true, Addons: addons,
		AppPreset: &registration.AppPreset{Name: "botmux", Desc: "Claude Code, from Lark"},
		OnQRCode:  func(code *registration.QRCodeInfo) { show(code.URL, time.Duration(code.ExpireIn)*time.Second) },
		OnStatusChange: func(change *registration.StatusChangeInfo) {
			if change.Status == registration.StatusDomainSwitched {
				brand = brandLark
			}
		},
	})
	switch {
	case errors.As(err, new(*registration.AccessDeniedError)):
		return Registration{}, errors.New("the new app was declined in Lark: run botmux setup again, or give an existing app with --app-id")
	case errors.As(err, new(*registration.ExpiredError)):
		return Registration{}, errors.New("the QR code has expired: run botmux setup again")
	case err != nil:
		return Registration{}, fmt.Errorf("create the Lark app: %w; check the network and run botmux setup again", err)
	}
	made := Registration{Config: Config{app.ClientID, app.ClientSecret, cmp.Or(base, brand)}}
	if app.UserInfo != nil {
		made.Owner = chat.UserID(app.UserInfo.OpenID)
	}
	return made, nil
}
