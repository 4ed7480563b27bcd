package lark

import (
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/sandbox/larksim"
)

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
