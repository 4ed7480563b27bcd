package lark

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func needs() []string {
	names := []string{eventMessage, eventRecall, callbackClick}
	for _, scope := range scopes {
		names = append(names, scope.Name)
	}
	return names
}

func TestRegisterAsksForAllWeNeedAndNamesTheScanner(t *testing.T) {
	for _, scan := range []larksim.Scan{{Brand: "feishu", By: ann}, {Brand: "lark", By: ann}, {Brand: "feishu"}} {
		r := newRig(t, larksim.Options{})
		var link string
		made := must(Register(r.ctx, r.sim.URL(), func(shown string, _ time.Duration) {
			link = shown
			r.sim.Scan(scan)
		}))
		if want := (Registration{Config{larksim.AppID, larksim.AppSecret, r.sim.URL()}, scan.By}); made != want {
			t.Errorf("%+v made %+v", scan, made)
		}
		zipped := must(base64.RawURLEncoding.DecodeString(must(url.Parse(link)).Query().Get("addons")))
		asked := string(must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(zipped))))))
		for _, need := range needs() {
			if !strings.Contains(asked, `"`+need+`"`) {
				t.Errorf("%s is not in %s", need, asked)
			}
		}
	}
}

func TestFailedRegistrationSaysWhatToDo(t *testing.T) {
	for want, spoil := range map[string]func(*larksim.Sim){
		"declined":          func(sim *larksim.Sim) { sim.Scan(larksim.Scan{Denied: true}) },
		"has expired":       func(sim *larksim.Sim) { sim.Scan(larksim.Scan{Expired: true}) },
		"check the network": func(sim *larksim.Sim) { sim.SetDown(true) },
	} {
		r := newRig(t, larksim.Options{})
		_, err := Register(r.ctx, r.sim.URL(), func(string, time.Duration) { spoil(r.sim) })
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "botmux setup again") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestProbeNamesWhatIsWrongAndOpensNoSocket(t *testing.T) {
	good := newRig(t, larksim.Options{})
	good.ok(good.Probe(good.ctx))
	if bot := must(good.Bot(good.ctx)); bot.ID != larksim.BotID || bot.Name != larksim.BotName || good.sim.Connects() != 0 {
		t.Errorf("bot %+v, %d connects", bot, good.sim.Connects())
	}
	good.reported("bot", 0)

	secret, noBot, domain := newRig(t, larksim.Options{}), newRig(t, larksim.Options{}), newRig(t, larksim.Options{})
	secret.cfg.AppSecret = "wrong"
	noBot.sim.FailNext(larksim.APIBot, larksim.Fault{Code: codeNoBot})
	domain.base = "http://a b"
	for want, r := range map[string]*rig{"lark.app_secret": secret, "Bot feature": noBot, "base URL": domain, "other brand": newRig(t, larksim.Options{WrongBrand: true})} {
		if e := r.fails(r.Probe(r.ctx), Parked); !strings.Contains(e.Error(), want) {
			t.Errorf("%q does not say %q", e, want)
		}
	}
}

func TestMissingScopesAreNamed(t *testing.T) {
	r := newRig(t, larksim.Options{})
	if missing := must(r.MissingScopes(r.ctx)); len(missing) != 0 {
		t.Errorf("with every scope: %+v", missing)
	}
	for _, scope := range scopes {
		r = newRig(t, larksim.Options{MissingScopes: []string{scope.Name}})
		if missing := must(r.MissingScopes(r.ctx)); len(missing) != 1 || missing[0] != scope {
			t.Errorf("without %s: %+v", scope.Name, missing)
		}
	}
}

func TestManualListsAllThatTheAppNeeds(t *testing.T) {
	manual := string(must(os.ReadFile("../../../docs/lark-setup.md")))
	for _, need := range needs() {
		if !strings.Contains(manual, "`"+need+"`") {
			t.Errorf("docs/lark-setup.md lacks %s", need)
		}
	}
}
