package outbox

import (
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func TestOnlyTheLatestPatchIsMade(t *testing.T) {
	f := start(t, unpaced)
	held, release := hold()
	f.FailNext(larksim.APISend, larksim.Fault{Before: held})
	card := f.answer(f.thread("oc_1"), "working")
	f.put(change(card, chat.OpPatch, "one"), change(card, chat.OpPatch, "two"), change(card, chat.OpPatch, "finished"))
	release()
	f.wantPosts("finished")
	f.wantCalls(larksim.APIPatch, 1)
}

func TestAPatchReplacesTheLastPartAndStepsDown(t *testing.T) {
	f := start(t, unpaced)
	card := f.answer(f.thread("oc_1"), lines("| t%d |\n|---|\n", 4))
	f.FailNext(larksim.APIPatch, broken, cardRefused)
	f.put(change(card, chat.OpPatch, "allowed"))
	if m := f.wantPosts("t0", "allowed")[1]; strings.Contains(m.Body.Content, "markdown") {
		t.Errorf("not the plain form: %s", m.Body.Content)
	}
}

func TestAPatchOfWhatIsNoCardCostsNoCall(t *testing.T) {
	f := start(t, unpaced)
	f.FailNext(larksim.APISend, pass, cardRefused)
	card := f.answer(f.thread("oc_1"), lines("| t%d |\n|---|\n", 4))
	f.put(change(card, chat.OpPatch, "allowed"))
	f.wantPosts("t0", "t3")
	f.wantCalls(larksim.APIPatch, 0)
}

func TestStuckReactionsAndPatchesHoldUpNoAnswer(t *testing.T) {
	f := start(t, unpaced)
	to := f.thread("oc_1")
	held, release := hold()
	f.Intercept(func(call larksim.Call) larksim.Fault {
		if call.API == larksim.APIReact || call.API == larksim.APIPatch {
			return larksim.Fault{Before: held}
		}
		return pass
	})
	react := f.draft(chat.OpReact, to, "")
	f.put(react, change(f.answer(to, "working"), chat.OpPatch, "finished"))
	f.untilCalls(larksim.APIReact, 1)
	f.untilCalls(larksim.APIPatch, 1)
	f.put(change(react, chat.OpUnreact, ""), f.draft(chat.OpSend, to, "done"))
	f.untilPosts(2)
	release()
	f.wantPosts("finished", "done")
	if m := f.Message(to.ReplyTo); m.Reacted != 1 || len(m.Reactions) != 0 {
		t.Errorf("reacted %d times, and %v is left", m.Reacted, m.Reactions)
	}
}

func TestAReactionWhoseRemovalIsStoredCostsNoCall(t *testing.T) {
	f := start(t, unpaced)
	react := f.draft(chat.OpReact, f.thread("oc_1"), "")
	f.put(react, change(react, chat.OpUnreact, ""))
	f.settle()
	if calls := f.Calls(); len(calls) > 0 {
		t.Errorf("calls: %+v", calls)
	}
}

func TestAReactionWithAnUnknownOutcomeIsStillRemovedAfterARestart(t *testing.T) {
	f := start(t, unpaced)
	to := f.thread("oc_1")
	held, release := hold()
	f.FailNext(larksim.APIReact, larksim.Fault{After: held})
	react := f.draft(chat.OpReact, to, "")
	f.put(react)
	f.until("the reaction", func() bool { return f.Message(to.ReplyTo).Reacted == 1 })
	f.put(change(react, chat.OpUnreact, ""))
	f.stop()
	release()
	f.run()
	f.settle()
	if left := f.Message(to.ReplyTo).Reactions; len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestAReactionWithoutItsScopeIsDropped(t *testing.T) {
	f := start(t, larksim.Options{MissingScopes: []string{"im:message.reactions:write_only"}})
	f.put(f.draft(chat.OpReact, f.thread("oc_1"), ""))
	f.settle()
	f.wantCalls(larksim.APIReact, 1)
}
