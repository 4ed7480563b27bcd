package larksim

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"io"
	"net/url"
	"slices"

	"github.com/botmux/botmux/internal/chat"
)

// Scan is what a person does with the QR code that creates an app, or adds to one.
type Scan struct {
	Brand string      // "feishu" or "lark": the tenant's, once they confirm
	By    chat.UserID // may be withheld
	// Link is what was scanned. The app gets what its add-ons ask for. If it is empty they are ignored, as Lark may do.
	Link string
	// AppID is set if the scan gives another app than ours, and Secret if it gives ours a new secret.
	AppID, Secret string
	// Denied and Expired end it with no app.
	Denied, Expired bool
}

// Scan ends the registration that is waiting, or else the next one.
func (s *Sim) Scan(scan Scan) { s.world.update(func() { s.registrar.scan = scan }) }

// registrar creates the app when its QR code is scanned.
type registrar struct {
	world *world
	app   *app
	scan  Scan
}

// register serves both steps of creating an app: its beginning, and each poll for its result.
func (g *registrar) register(r request) response {
	const deviceCode = "sim-device-code"
	form, err := url.ParseQuery(string(r.body))
	switch {
	case err == nil && form.Get("action") == "begin":
		return response{fields: object{
			"device_code":               deviceCode,
			"verification_uri_complete": g.world.url + "/page/launcher?user_code=SIM",
			"user_code":                 "SIM",
			"interval":                  1,    // seconds between polls
			"expires_in":                3600, // seconds
		}}
	case form.Get("device_code") != deviceCode || g.scan.Expired:
		return response{fields: object{"error": "expired_token"}}
	case g.scan.Denied:
		return response{fields: object{"error": "access_denied"}}
	case g.scan == Scan{}:
		return response{fields: object{"error": "authorization_pending"}}
	}
	if g.scan.AppID == "" {
		g.app.grant(addonsOf(g.scan.Link))
		g.world.secret = cmp.Or(g.scan.Secret, g.world.secret)
	}
	return response{fields: object{
		"client_id":     cmp.Or(g.scan.AppID, AppID),
		"client_secret": g.world.secret,
		"user_info":     object{"open_id": g.scan.By, "tenant_brand": g.scan.Brand},
	}}
}

// addonsOf returns the scopes, events and callbacks that a link asks for. A link that cannot be read asks for none.
func addonsOf(link string) []string {
	parsed, err := url.Parse(link)
	if err != nil {
		return nil
	}
	zipped, _ := base64.RawURLEncoding.DecodeString(parsed.Query().Get("addons"))
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil
	}
	encoded, _ := io.ReadAll(reader)
	var addons struct {
		Scopes    struct{ Tenant []string }
		Events    struct{ Items struct{ Tenant []string } }
		Callbacks struct{ Items []string }
	}
	decode(encoded, &addons)
	return slices.Concat(addons.Scopes.Tenant, addons.Events.Items.Tenant, addons.Callbacks.Items)
}
