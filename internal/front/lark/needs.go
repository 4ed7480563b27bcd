package lark

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Need is a scope, an event or a callback that the app must have.
type Need struct {
	Name string
	For  string // what does not work without it

	wider string // another scope that includes it
}

var scopes = []Need{
	{Name: "im:message.p2p_msg:readonly", wider: "im:message.p2p_msg", For: "direct messages"},
	{Name: "im:message.group_at_msg:readonly", wider: "im:message.group_at_msg", For: "@-mentions in groups"},
	// Its :readonly form pushes a group's messages too, but does not allow listing them.
	{Name: "im:message.group_msg", For: "replies in a thread without an @, and catching up in groups"},
	{Name: "im:message:send_as_bot", wider: "im:message", For: "answers and cards"},
	{Name: "im:message:readonly", wider: "im:message", For: "catching up, quotations and attachments"},
	{Name: "im:resource", wider: "im:resource:upload", For: "sending files and images"},
	{Name: "im:message.reactions:write_only", wider: "im:message", For: "the reaction that shows while the agent works"},
}

var events = []Need{
	{Name: eventMessage, For: "receiving messages"},
	{Name: eventRecall, For: "withdrawing a message by recalling it"},
}

var callbacks = []Need{{Name: callbackClick, For: "the buttons on cards"}}

// FixSubscription says how the app gets an event or a callback.
const FixSubscription = "run `botmux setup --repair`, " +
	"or subscribe in the developer console, by long connection, and publish a new version of the app"

// Grants is how the app stands with one kind of need.
type Grants struct {
	Granted, Missing []Need
	// Unlisted is set if Lark would not say. The two lists are then empty.
	Unlisted error

	kind, fix string
}

// Err returns nil if all is granted. Otherwise it names the fix.
func (g Grants) Err() error {
	if g.Unlisted != nil {
		return fmt.Errorf("the app's %s cannot be listed, so try them with `botmux selftest lark`: %w", g.kind, g.Unlisted)
	}
	if len(g.Missing) == 0 {
		return nil
	}
	var missing []string
	for _, need := range g.Missing {
		missing = append(missing, fmt.Sprintf("%s (for %s)", need.Name, need.For))
	}
	return fmt.Errorf("the app lacks %s: %s: %s", g.kind, strings.Join(missing, "; "), g.fix)
}

// compare sorts the needs by whether the app has them.
func (g Grants) compare(needs []Need, has []string) Grants {
	for _, need := range needs {
		hasWider := need.wider != "" && slices.Contains(has, need.wider)
		if hasWider || slices.Contains(has, need.Name) {
			g.Granted = append(g.Granted, need)
		} else {
			g.Missing = append(g.Missing, need)
		}
	}
	return g
}

// Scopes compares the scopes that the tenant has granted with those that botmux needs.
func (c *Client) Scopes(ctx context.Context) Grants {
	granted, err := c.listScopes(ctx)
	grants := Grants{Unlisted: err, kind: "scopes", fix: fixScope}
	if err != nil {
		return grants
	}
	return grants.compare(scopes, granted)
}

// Subscriptions compares the app's events and callbacks with those that botmux needs.
func (c *Client) Subscriptions(ctx context.Context) Grants {
	subscribed, err := c.listSubscriptions(ctx)
	grants := Grants{Unlisted: err, kind: "subscriptions", fix: FixSubscription}
	if err != nil {
		return grants
	}
	return grants.compare(slices.Concat(events, callbacks), subscribed)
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

func (c *Client) listScopes(ctx context.Context) ([]string, error) {
	var response scopesResponse
	err := c.call(ctx, request{
		api:      "scopes",
		method:   http.MethodGet,
		path:     "/open-apis/application/v6/scopes",
		response: &response,
	})
	var granted []string
	for _, grant := range response.Data.Scopes {
		if grant.Status == grantStatusGranted && grant.Type != "user" {
			granted = append(granted, grant.Name)
		}
	}
	return granted, err
}

type appResponse struct {
	Data struct {
		App struct {
			PublishedVersion string `json:"online_version_id"`
			CallbackInfo     *struct {
				Callbacks looseList[string] `json:"subscribed_callbacks"`
			} `json:"callback_info"`
		} `json:"app"`
	} `json:"data"`
}

type versionResponse struct {
	Data struct {
		Version struct {
			Events *looseList[versionEvent] `json:"event_infos"`
		} `json:"app_version"`
	} `json:"data"`
}

type versionEvent struct {
	Type string `json:"event_type"`
}

// listSubscriptions takes two calls: the callbacks belong to the app, and the events to its published version.
// A list that Lark leaves out is not taken for an empty one.
func (c *Client) listSubscriptions(ctx context.Context) ([]string, error) {
	get := func(path string, response any) error {
		query := url.Values{"lang": {"en_us"}}
		return c.call(ctx, request{api: "app", method: http.MethodGet, path: path, query: query, response: response})
	}
	appPath := "/open-apis/application/v6/applications/" + url.PathEscape(c.cfg.AppID)
	var about appResponse
	if err := get(appPath, &about); err != nil {
		return nil, withoutFix(err)
	}
	app := about.Data.App
	if app.PublishedVersion == "" {
		return nil, errors.New("Lark names no published version of the app") //nolint:staticcheck // Lark is a name
	}
	var published versionResponse
	if err := get(appPath+"/app_versions/"+url.PathEscape(app.PublishedVersion), &published); err != nil {
		return nil, withoutFix(err)
	}
	if app.CallbackInfo == nil || published.Data.Version.Events == nil {
		return nil, errors.New("Lark's answer leaves them out") //nolint:staticcheck // likewise
	}
	subscribed := app.CallbackInfo.Callbacks
	for _, event := range *published.Data.Version.Events {
		subscribed = append(subscribed, event.Type)
	}
	return subscribed, nil
}

// withoutFix rewords a refusal to let the app read its own settings. botmux works without that
// scope, and a repair does not ask for it, so the usual advice for a missing scope would mislead.
func withoutFix(err error) error {
	if lacksScope(err) {
		return errors.New("listing them takes the optional scope application:application:self_manage")
	}
	return err
}
