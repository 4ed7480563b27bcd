package larksim

import (
	"net/url"

	"github.com/botmux/botmux/internal/chat"
)

// Scan is what a person does with the QR code that creates an app.
type Scan struct {
	Brand string      // "feishu" or "lark": the tenant's, once they confirm
	By    chat.UserID // may be withheld
	// Denied and Expired end it with no app.
	Denied, Expired bool
}

// Scan ends the registration that is waiting, or else the next one.
func (s *Sim) Scan(scan Scan) { s.world.update(func() { s.registrar.scan = scan }) }

// registrar creates the app when its QR code is scanned.
type registrar struct {
	world *world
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
			"interval":                  1,   // seconds between polls
			"expire_in":                 600, // seconds
		}}
	case form.Get("device_code") != deviceCode || g.scan.Expired:
		return response{fields: object{"error": "expired_token"}}
	case g.scan.Denied:
		return response{fields: object{"error": "access_denied"}}
	case g.scan == Scan{}:
		return response{fields: object{"error": "authorization_pending"}}
	}
	return response{fields: object{
		"client_id":     AppID,
		"client_secret": AppSecret,
		"user_info":     object{"open_id": g.scan.By, "tenant_brand": g.scan.Brand},
	}}
}
