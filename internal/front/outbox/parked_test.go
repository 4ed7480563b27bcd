package outbox

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

const (
	codeAddressNotAllowed = 99991401
	codeNobodyKnows       = 239999
)

// refuseSends has Lark refuse, with a code, every send whose content holds text.
func (f *fixture) refuseSends(code int, text string) {
	f.Intercept(func(call larksim.Call) larksim.Fault {
		if call.API == larksim.APISend && strings.Contains(call.Body.Content, text) {
			return larksim.Fault{Code: code}
		}
		return pass
	})
}

func (f *fixture) refusedSends(code int) (n int) {
	for _, call := range f.Calls(larksim.APISend) {
		if call.Code == code {
			n++
		}
	}
	return n
}

func TestARefusalThatCanBeMendedOrIsUnknownParksTheAnswerAsItIs(t *testing.T) {
	for _, code := range []int{codeAddressNotAllowed, codeNobodyKnows} {
		t.Run(fmt.Sprint(code), func(t *testing.T) {
			f := start(t, unpaced)
			f.refuseSends(code, "")
			f.answer(f.thread("oc_1"), "the answer")
			f.until("parking", func() bool { return f.backlog().Parked == 1 })
			if reason := f.backlog().Reason; !strings.Contains(reason, fmt.Sprint(code)) {
				t.Errorf("the reason is %q", reason)
			}

			f.ahead.Add(int64(24 * time.Hour))
			f.box.Wake()
			tries := map[int]int{codeAddressNotAllowed: 2, codeNobodyKnows: 3}[code] // an unknown code gets a probe too
			f.until("the next try", func() bool { return f.refusedSends(code) == tries })
			f.Intercept(nil)
			f.box.Wake()
			posts := f.wantPosts("the answer")
			if b := f.backlog(); posts[0].Body.Type != chat.BodyCard || b.Failed != 0 {
				t.Errorf("it arrived as %s; backlog %+v", posts[0].Body.Type, b)
			}
		})
	}
}

func TestOneParkedReplyThatGoesFreesTheOthers(t *testing.T) {
	f := start(t, unpaced)
	first := f.thread("oc_1")
	f.refuseSends(codeAddressNotAllowed, "")
	f.answer(first, "one")
	f.answer(f.thread("oc_2"), "two")
	f.until("parking", func() bool { return f.backlog().Parked == 2 })
	f.Intercept(nil)
	f.answer(first, "three")
	f.untilPosts(3)
	if calls := f.Calls(larksim.APISend); len(calls) != 5 || calls[4].At.Sub(calls[0].At) > firstParkedPause/2 {
		t.Errorf("the other chat waited out its pause: %+v", calls)
	}
}

func TestAnUnknownRefusalOfOneReplyDoesNotHoldItsThreadForEver(t *testing.T) {
	f := start(t, unpaced)
	to := f.thread("oc_1")
	f.refuseSends(codeNobodyKnows, `"tag":"markdown","element_id"`)
	f.answer(to, "the answer")
	f.until("parking", func() bool { return f.backlog().Parked == 1 })
	f.age(probeAfter + time.Minute)
	f.box.Wake()
	f.wantPosts("keeps refusing a reply, with code 239999", "the answer")
}
