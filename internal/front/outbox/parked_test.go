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

func TestOneUnknownRefusalAfterAnOutageDoesNotSimplifyTheAnswer(t *testing.T) {
	f := start(t, unpaced)
	f.refuseSends(codeAddressNotAllowed, "")
	f.answer(f.thread("oc_1"), "the answer")
	f.until("parking", func() bool { return f.backlog().Parked == 1 })
	f.age(time.Hour)
	f.FailNext(larksim.APISend, larksim.Fault{Code: codeNobodyKnows})
	f.box.Wake()
	f.until("the new reason, or a post", func() bool {
		return strings.Contains(f.backlog().Reason, fmt.Sprint(codeNobodyKnows)) || len(f.Posts()) > 0
	})
	f.box.Wake()
	if posts := f.wantPosts("the answer"); posts[0].Body.Type != chat.BodyCard {
		t.Errorf("it arrived as %s", posts[0].Body.Type)
	}
}

func TestAnAnswerThatHadLandedIsNotSentAgainAfterHoursOfUnknownRefusals(t *testing.T) {
	f := start(t, unpaced)
	f.FailNext(larksim.APISend, lost, larksim.Fault{Code: codeNobodyKnows})
	f.answer(f.thread("oc_1"), "once")
	f.until("parking", func() bool { return f.backlog().Parked == 1 })
	f.Intercept(func(larksim.Call) larksim.Fault { return larksim.Fault{Code: codeNobodyKnows} })
	f.age(2 * time.Hour)
	f.box.Wake()
	f.until("the next try and its probe", func() bool { return f.refusedSends(codeNobodyKnows) == 3 })
	f.Intercept(nil)
	f.box.Wake()
	f.wantPosts("once")
}

// parkPatch posts a card, and a patch of it. Lark refuses, with an unknown code, every patch whose content holds text.
func (f *fixture) parkPatch(words, text string) chat.Post {
	post := f.answer(f.thread("oc_1"), "working")
	f.wantPosts("working")
	f.Intercept(func(call larksim.Call) larksim.Fault {
		if call.API == larksim.APIPatch && strings.Contains(call.Body.Content, text) {
			return larksim.Fault{Code: codeNobodyKnows}
		}
		return pass
	})
	f.put(change(post, chat.OpPatch, words))
	f.until("parking", func() bool { return f.backlog().Parked == 1 })
	return post
}

func TestALaterPatchDoesNotWaitBehindAParkedOne(t *testing.T) {
	f := start(t, unpaced)
	post := f.parkPatch("halfway", "halfway")
	f.put(change(post, chat.OpPatch, "finished"))
	f.wantPosts("finished")
	if calls := f.Calls(larksim.APIPatch); len(calls) != 2 || calls[1].At.Sub(calls[0].At) > firstParkedPause/2 {
		t.Errorf("it waited out the pause: %+v", calls)
	}
}

func TestAnUnknownRefusalOfAPatchsMarkdownEndsInAPlainCard(t *testing.T) {
	f := start(t, unpaced)
	f.parkPatch("finished", `"tag":"markdown"`)
	f.age(probeAfter + time.Minute)
	f.box.Wake()
	f.wantPosts("finished")
}

func TestARequestForAChatWithoutTheBotIsGivenUpAtOnceAndAnAnswerIsParked(t *testing.T) {
	f := start(t, unpaced)
	request := f.draft(chat.OpSend, chat.Target{Chat: "oc_mistyped"}, "the request")
	request.Key.Kind = chat.PostRequest
	f.put(request)
	f.until("giving up", func() bool { return f.backlog().Failed == 1 })
	f.wantCalls(larksim.APISend, 1)

	f.answer(request.To, "an answer")
	f.until("parking", func() bool { return f.backlog().Parked == 1 })
}
