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
	{Name: "im:message.p2p_msg:readonly", wider: "im:message.p2p_msg", For: "direct messages"},
	{Name: "im:message.group_at_msg:readonly", wider: "im:message.group_at_msg", For: "@-mentions in groups"},
	{
		Name:  "im:message.group_msg",
		wider: "im:message.group_msg:readonly",
		For:   "replies in a thread without an @, and catching up in groups",
	},
	{Name: "im:message:send_as_bot", wider: "im:message", For: "answers and cards"},
	{Name: "im:message:readonly", wider: "im:message", For: "catching up, quotations and attachments"},
	{Name: "im:resource", wider: "im:resource:upload", For: "sending files and images"},
	{Name: "im:message.reactions:write_only", wider: "im:message", For: "the reaction that shows while Claude works"},
}

type scopesResponse struct {
	Data struct {
		Scopes looseList[scopeGrant] `json:"scopes"`
	} `json:"data"`
}

type scopeGrant struct {
	Name   string   `json:"scope_name"`
	Status looseInt `json:"grant_status"`
	Type   string   `json:"scope_type"` // "user" if it is for acting as a person, which does not help the bot
}

const grantStatusGranted = 1

// MissingScopes returns the scopes that botmux needs and the tenant has not granted.
func (c *Client) MissingScopes(ctx context.Context) ([]Scope, error) {
	var response scopesResponse
	err := c.call(ctx, request{
		api:      "scopes",
		method:   http.MethodGet,
		path:     "/open-apis/application/v6/scopes",
		response: &response,
	})
	if err != nil {
		return nil, err
	}
	granted := map[string]bool{}
	for _, grant := range response.Data.Scopes {
		if grant.Status == grantStatusGranted && grant.Type != "user" {
			granted[grant.Name] = true
		}
	}
	isGranted := func(s Scope) bool { return granted[s.Name] || granted[s.wider] }
	return slices.DeleteFunc(slices.Clone(scopes), isGranted), nil
}

// Probe checks the credentials, the brand and that the app has a bot. It asks for the
// long connection's address but opens none, so it takes no events from a running daemon.
func (c *Client) Probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := c.roundTrip(ctx, request{
		api:    "bootstrap",
		method: http.MethodPost,
		path:   larkws.GenEndpointUri,
		body:   encode(larkws.BootstrapRequest{AppID: c.cfg.AppID, AppSecret: c.cfg.AppSecret}),
	}, "")
	if e, ok := errors.AsType[*Error](err); ok && e.Class == Refused {
		return c.socketRefusal(ctx, e.Code, e.Msg)
	}
	if err != nil {
		return err
	}
	_, err = c.Bot(ctx)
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
// it. One code serves both brands, and the result's Domain is the brand of the person
// who scanned it, unless domain is a base URL. The SDK prints the brand on standard output.
func Register(ctx context.Context, domain string, show func(link string, valid time.Duration)) (Registration, error) {
	addons := &registration.AppAddons{}
	addons.Events.Items.Tenant = []string{eventMessage, eventRecall}
	addons.Callbacks.Items = []string{callbackClick}
	for _, scope := range scopes {
		addons.Scopes.Tenant = append(addons.Scopes.Tenant, scope.Name)
	}
	brand := brandFeishu
	base := "" // An empty base makes the SDK use Lark's real hosts.
	if brandURLs[domain] == "" {
		base = domain
	}
	app, err := registration.RegisterApp(ctx, &registration.Options{
		Source:     "botmux",
		Domain:     base,
		LarkDomain: base,
		CreateOnly: true,
		Addons:     addons,
		AppPreset:  &registration.AppPreset{Name: "botmux", Desc: "Claude Code, from Lark"},
		OnQRCode: func(code *registration.QRCodeInfo) {
			show(code.URL, time.Duration(code.ExpireIn)*time.Second)
		},
		OnStatusChange: func(change *registration.StatusChangeInfo) {
			if change.Status == registration.StatusDomainSwitched {
				brand = brandLark
			}
		},
	})
	if err != nil {
		return Registration{}, explainRegistrationError(err)
	}
	made := Registration{Config: Config{AppID: app.ClientID, AppSecret: app.ClientSecret, Domain: cmp.Or(base, brand)}}
	if app.UserInfo != nil {
		made.Owner = chat.UserID(app.UserInfo.OpenID)
	}
	return made, nil
}

func explainRegistrationError(err error) error {
	switch {
	case errors.As(err, new(*registration.AccessDeniedError)):
		return errors.New("the new app was declined in Lark: " +
			"run botmux setup again, or give an existing app with --app-id")
	case errors.As(err, new(*registration.ExpiredError)):
		return errors.New("the QR code has expired: run botmux setup again")
	default:
		return fmt.Errorf("create the Lark app: %w; check the network and run botmux setup again", err)
	}
}
