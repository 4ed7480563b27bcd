package lark

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/support/retry"
)

// An app is made, or given more rights, by OAuth's device flow (RFC 8628). The SDK's own flow is not used:
// it misreads the life of the code, gives up at the first failed poll, and shows Feishu's page for Lark too.

const (
	registrationPath = "/oauth/v1/app/registration"
	// These two stand in if Lark leaves them out.
	defaultCodeLife     = 10 * time.Minute
	defaultPollInterval = 5 * time.Second
	// slowDownBy is what the interval grows by when Lark asks for that.
	slowDownBy = 5 * time.Second
)

var accountURLs = map[string]string{
	brandFeishu: "https://accounts.feishu.cn",
	brandLark:   "https://accounts.larksuite.com",
}

// The ways in which a scan ends with no app. Another try may help with each.
var (
	ErrDeclined = errors.New("the request was declined in Lark")
	ErrExpired  = errors.New("the QR code has expired")
)

// Registration is the app that a person has confirmed.
type Registration struct {
	Config
	// Owner is the person who scanned the code. Lark may withhold it.
	Owner chat.UserID
}

// Invitation is a link that a person opens, or scans as a QR code, to confirm an app.
type Invitation struct {
	Link string
	Life time.Duration

	http       *http.Client
	domain     string
	deviceCode string
	interval   time.Duration
	expires    time.Time
}

// Invite asks for what botmux needs: for the Client's app or, if its AppID is empty, for a new one.
func (c *Client) Invite(ctx context.Context) (Invitation, error) {
	invitation := Invitation{http: c.http, domain: c.cfg.Domain}
	var begun beginResponse
	// Feishu gives out the codes for both brands.
	err := invitation.post(ctx, brandFeishu, &begun, url.Values{
		"action":            {"begin"},
		"archetype":         {"PersonalAgent"},
		"auth_method":       {"client_secret"},
		"request_user_info": {"open_id"},
	})
	if err != nil {
		return Invitation{}, fmt.Errorf("get a QR code: %w", err)
	}
	link, err := confirmationPage(begun, c.cfg)
	if err != nil {
		return Invitation{}, fmt.Errorf("get a QR code: %w", err)
	}
	invitation.Link = link
	invitation.Life = cmp.Or(seconds(begun.Life), seconds(begun.LifeByOlderName), defaultCodeLife)
	invitation.deviceCode = begun.DeviceCode
	invitation.interval = cmp.Or(seconds(begun.Interval), defaultPollInterval)
	invitation.expires = time.Now().Add(invitation.Life)
	return invitation, nil
}

type beginResponse struct {
	DeviceCode      string   `json:"device_code"`
	UserCode        string   `json:"user_code"`
	Link            string   `json:"verification_uri_complete"`
	Interval        looseInt `json:"interval"`
	Life            looseInt `json:"expires_in"`
	LifeByOlderName looseInt `json:"expire_in"`
	Error           string   `json:"error"`
}

func seconds(n looseInt) time.Duration { return max(time.Duration(n), 0) * time.Second }

// confirmationPage returns the link to the page, filled in with all that botmux needs.
// Each character makes the QR code larger, so it has nothing else.
func confirmationPage(begun beginResponse, app Config) (string, error) {
	link, err := url.Parse(begun.Link)
	if err != nil || begun.Link == "" || begun.DeviceCode == "" {
		return "", fmt.Errorf("Lark gave none (%s)", cmp.Or(begun.Error, "an unexpected answer")) //nolint:staticcheck // Lark is a name
	}
	page, _, _ := strings.Cut(begun.Link, "?")
	query := link.Query()
	if app.Domain == brandLark { // Feishu's page tells Lark's users that the link has expired.
		page = brandURLs[brandLark] + "/page/cli"
		query = url.Values{"user_code": {cmp.Or(begun.UserCode, query.Get("user_code"))}}
	}
	asked := url.Values{"from": {"sdk"}, "tp": {"sdk"}, "source": {"botmux"}, "addons": {encodeNeeds()}}
	if app.AppID == "" {
		asked.Set("createOnly", "true")
		asked.Set("name", "botmux")
	} else {
		asked.Set("clientID", app.AppID)
	}
	return page + "?" + query.Encode() + "&" + asked.Encode(), nil
}

// addons is what a confirmation page adds to Lark's template for an app.
type addons struct {
	Scopes struct {
		Tenant []string `json:"tenant"`
	} `json:"scopes"`
	Events struct {
		Items struct {
			Tenant []string `json:"tenant"`
		} `json:"items"`
	} `json:"events"`
	Callbacks struct {
		Items []string `json:"items"`
	} `json:"callbacks"`
}

// encodeNeeds returns botmux's addons as a link carries them.
func encodeNeeds() string {
	var asked addons
	asked.Scopes.Tenant = append(namesOf(scopes), nameScopes...)
	asked.Events.Items.Tenant = namesOf(events)
	asked.Callbacks.Items = namesOf(callbacks)

	var zipped bytes.Buffer // Writing to a Buffer cannot fail, and the level is a valid one.
	writer, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression)
	_, _ = writer.Write(encode(asked))
	_ = writer.Close()
	return base64.RawURLEncoding.EncodeToString(zipped.Bytes())
}

func namesOf(needs []Need) []string {
	var names []string
	for _, need := range needs {
		names = append(names, need.Name)
	}
	return names
}

type pollResponse struct {
	AppID     string `json:"client_id"`
	AppSecret string `json:"client_secret"`
	Scanner   struct {
		ID    chat.UserID `json:"open_id"`
		Brand string      `json:"tenant_brand"`
	} `json:"user_info"`
	Error       string `json:"error"`
	Description string `json:"error_description"`
}

// Await waits until the invitation is confirmed, declined or expired. A poll that fails is repeated.
// The result's Domain is the brand of the person who scanned, unless the Client's is a base URL.
func (i Invitation) Await(ctx context.Context) (Registration, error) {
	polledBrand := brandFeishu
	for {
		isLastPoll := !time.Now().Before(i.expires)
		var polled pollResponse
		failure := i.post(ctx, polledBrand, &polled, url.Values{"action": {"poll"}, "device_code": {i.deviceCode}})
		switch {
		case polled.AppID != "" && polled.AppSecret != "":
			return i.registration(polled, polledBrand), nil
		case polled.Scanner.Brand == brandLark && polledBrand != brandLark:
			polledBrand = brandLark // Only Lark's own host has the secret of one of its apps.
			continue
		}
		switch polled.Error {
		case "", "authorization_pending":
		case "slow_down":
			i.interval += slowDownBy
		case "access_denied":
			return Registration{}, ErrDeclined
		case "expired_token":
			return Registration{}, ErrExpired
		default:
			return Registration{}, &Error{Class: Refused, Msg: strings.TrimSpace(polled.Error + " " + polled.Description)}
		}
		if isLastPoll && failure != nil {
			return Registration{}, fmt.Errorf("%w while Lark could not be reached (%w)", ErrExpired, failure)
		}
		if isLastPoll {
			return Registration{}, ErrExpired
		}
		if err := retry.Sleep(ctx, i.interval); err != nil {
			return Registration{}, err
		}
	}
}

func (i Invitation) registration(polled pollResponse, polledBrand string) Registration {
	app := Config{AppID: polled.AppID, AppSecret: polled.AppSecret, Domain: i.domain}
	if isBrand(i.domain) {
		app.Domain = polledBrand
		if isBrand(polled.Scanner.Brand) {
			app.Domain = polled.Scanner.Brand
		}
	}
	return Registration{Config: app, Owner: polled.Scanner.ID}
}

func isBrand(domain string) bool { return brandURLs[domain] != "" }

// post sends a form to a brand's host, or to the base URL that stands for both. It leaves response as it is if it fails.
// Lark answers a poll that is merely pending with an error status, so only a server's error counts as a failure.
func (i Invitation) post(ctx context.Context, brand string, response any, form url.Values) error {
	base := strings.TrimRight(i.domain, "/")
	if isBrand(i.domain) {
		base = accountURLs[brand]
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, base+registrationPath, strings.NewReader(form.Encode()))
	if err != nil {
		return &Error{Class: Parked, Msg: `lark.domain must be "feishu", "lark" or a base URL`, cause: err}
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := i.http.Do(req)
	if err != nil {
		return networkError(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxResponseSize))
	if err != nil {
		return networkError(err)
	}
	if resp.StatusCode >= http.StatusInternalServerError || !json.Valid(body) {
		return &Error{Class: Temporary, Msg: fmt.Sprintf("unexpected response, HTTP %d: check the network", resp.StatusCode)}
	}
	decode(body, response)
	return nil
}
