package lark

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/larksuite/oapi-sdk-go/v3/scene/registration"

	"github.com/botmux/botmux/internal/sandbox/larksim"
)

const (
	begunAtFeishu = `{"device_code":"d1","user_code":"AB12-CD34","interval":5,"expires_in":3600,
		"verification_uri_complete":"https://open.feishu.cn/page/launcher?user_code=AB12-CD34"}`
	pendingPoll   = `{"error":"authorization_pending"}`
	confirmedPoll = `{"client_id":"cli_new","client_secret":"s1","user_info":{"open_id":"ou_ann","tenant_brand":"%s"}}`
)

// accounts plays both brands' hosts in memory. Its poll is told the host, and the time since the code was given out.
func accounts(t *testing.T, app Config, poll func(host string, age time.Duration) (int, string)) Invitation {
	began := time.Now()
	return must(clientAnsweredBy(app, func(r *http.Request) (int, string) {
		if r.FormValue("action") != "begin" {
			return poll(r.URL.Host, time.Since(began))
		}
		if r.URL.Host != "accounts.feishu.cn" {
			t.Errorf("the code was asked of %s", r.URL.Host)
		}
		return http.StatusOK, begunAtFeishu
	}).Invite(t.Context()))
}

func TestEachBrandGetsALinkToItsOwnPage(t *testing.T) {
	for brand, page := range map[string]string{
		"feishu": "https://open.feishu.cn/page/launcher?user_code=AB12-CD34&",
		"lark":   "https://open.larksuite.com/page/cli?user_code=AB12-CD34&",
	} {
		create := accounts(t, Config{Domain: brand}, nil).Link
		if !strings.HasPrefix(create, page) || !strings.Contains(create, "createOnly=true") || strings.Contains(create, "clientID") {
			t.Errorf("a new app on %s: %s", brand, create)
		}
		repair := accounts(t, Config{AppID: "cli_old", AppSecret: "hush", Domain: brand}, nil).Link
		if !strings.HasPrefix(repair, page) || !strings.Contains(repair, "clientID=cli_old") || strings.Contains(repair, "createOnly") {
			t.Errorf("a repair on %s: %s", brand, repair)
		}
	}
}

func TestAScanCountsForAsLongAsTheCodeLives(t *testing.T) {
	for scannedAt, want := range map[time.Duration]error{
		10*time.Minute + 30*time.Second: nil,
		time.Hour - time.Second:         nil,
		2 * time.Hour:                   ErrExpired,
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			invitation := accounts(t, Config{Domain: "feishu"}, func(_ string, age time.Duration) (int, string) {
				if age < scannedAt {
					return http.StatusBadRequest, pendingPoll
				}
				return http.StatusOK, fmt.Sprintf(confirmedPoll, "feishu")
			})
			_, err := invitation.Await(t.Context())
			late := time.Since(began) - min(scannedAt, time.Hour)
			if !errors.Is(err, want) || invitation.Life != time.Hour || late < 0 || late > 5*time.Second {
				t.Errorf("a scan at %s of %s: %v, after %s", scannedAt, invitation.Life, err, time.Since(began))
			}
		})
	}
}

func TestAFailedPollIsRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type answer struct {
			status int
			body   string
		}
		answers := []answer{
			{}, {502, "<html>"}, {200, ""}, {500, `{"error":"server_error"}`}, {400, `{"error":"slow_down"}`},
			{200, fmt.Sprintf(confirmedPoll, "feishu")},
		}
		var ages []time.Duration
		made, err := accounts(t, Config{Domain: "feishu"}, func(_ string, age time.Duration) (int, string) {
			next := answers[len(ages)]
			ages = append(ages, age)
			return next.status, next.body
		}).Await(t.Context())
		if err != nil || made.AppSecret != "s1" || fmt.Sprint(ages) != "[0s 5s 10s 15s 20s 30s]" {
			t.Errorf("%+v, %v, polled at %v", made, err, ages)
		}

		_, err = accounts(t, Config{Domain: "feishu"}, func(string, time.Duration) (int, string) { return 0, "" }).Await(t.Context())
		if !errors.Is(err, ErrExpired) || !strings.Contains(err.Error(), "could not be reached") {
			t.Errorf("with no network at all: %v", err)
		}
	})
}

func TestAnAppOnLarkIsFetchedFromLarksHost(t *testing.T) {
	for _, asked := range []string{"feishu", "lark"} {
		made, err := accounts(t, Config{Domain: asked}, func(host string, _ time.Duration) (int, string) {
			if host == "accounts.larksuite.com" {
				return http.StatusOK, fmt.Sprintf(confirmedPoll, "")
			}
			return http.StatusOK, `{"client_id":"cli_new","user_info":{"tenant_brand":"lark"}}`
		}).Await(t.Context())
		if want := (Registration{Config{"cli_new", "s1", "lark"}, "ou_ann"}); made != want {
			t.Errorf("asked for %s: %+v, %v", asked, made, err)
		}
	}
}

func TestAScanGrantsAllWeNeedAndNamesTheScanner(t *testing.T) {
	for _, scan := range []larksim.Scan{{Brand: "feishu", By: ann}, {Brand: "lark", By: ann}, {Brand: "feishu"}} {
		r := newRig(t, larksim.Options{MissingScopes: namesOf(allNeeds), MissingSubscriptions: namesOf(allNeeds)})
		invitation := must(r.Invite(r.ctx))
		scan.Link = invitation.Link
		r.sim.Scan(scan)
		if made, want := must(invitation.Await(r.ctx)), (Registration{r.cfg, scan.By}); made != want {
			t.Errorf("%+v made %+v", scan, made)
		}
		r.ok(errors.Join(r.Scopes(r.ctx).Err(), r.Subscriptions(r.ctx).Err()))
	}
}

// Lark publishes the form of a link only as its SDK.
func TestTheLinkAsksInTheSameWordsAsTheSDK(t *testing.T) {
	r := newRig(t, larksim.Options{})
	r.sim.Scan(larksim.Scan{Denied: true})
	asked := &registration.AppAddons{}
	asked.Scopes.Tenant = append(namesOf(scopes), nameScopes...)
	asked.Events.Items.Tenant = namesOf(events)
	asked.Callbacks.Items = namesOf(callbacks)
	var theirs url.Values
	_, _ = registration.RegisterApp(r.ctx, &registration.Options{
		Domain: r.sim.URL(), LarkDomain: r.sim.URL(), AppID: larksim.AppID, Addons: asked,
		OnQRCode: func(code *registration.QRCodeInfo) { theirs = must(url.Parse(code.URL)).Query() },
	})
	ours := must(url.Parse(must(r.Invite(r.ctx)).Link)).Query()
	for _, query := range []url.Values{ours, theirs} {
		query.Del("source")
		query.Set("addons", unpackAddons(query.Get("addons")))
	}
	if ours.Encode() != theirs.Encode() {
		t.Errorf("ours:   %v\ntheirs: %v", ours, theirs)
	}
}

// unpackAddons returns their JSON with its keys sorted.
func unpackAddons(packed string) string {
	zipped := must(base64.RawURLEncoding.DecodeString(packed))
	var asked map[string]any
	decode(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(zipped))))), &asked)
	return string(encode(asked))
}

func TestAScanThatGivesNoAppSaysWhy(t *testing.T) {
	for want, scan := range map[error]larksim.Scan{ErrDeclined: {Denied: true}, ErrExpired: {Expired: true}} {
		r := newRig(t, larksim.Options{})
		r.sim.Scan(scan)
		if _, err := must(r.Invite(r.ctx)).Await(r.ctx); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	r := newRig(t, larksim.Options{})
	r.sim.SetDown(true)
	if _, err := r.Invite(r.ctx); err == nil || !strings.Contains(err.Error(), "check the network") {
		t.Errorf("in an outage: %v", err)
	}
}
