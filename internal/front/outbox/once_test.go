package outbox

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func TestALostResponseLeavesOneCopy(t *testing.T) {
	f := start(t, unpaced)
	f.FailNext(larksim.APISend, lost, broken, lost)
	to := f.thread("oc_1")
	f.answer(to, "done")
	if m := f.wantPosts("done")[0]; !m.InThread() || m.Root != to.Root {
		t.Errorf("the answer is outside its thread: %+v", m)
	}
	f.wantCalls(larksim.APIList, 0)
	f.until("the delivery to be reported", func() bool { return f.delivered.Load() == 1 })
}

func TestAnAnswerOutlastsAnOutageAndARestart(t *testing.T) {
	f := start(t, unpaced)
	to := f.thread("oc_1")
	f.answer(to, "before")
	f.settle()
	f.SetDown(true)
	f.answer(to, "first")
	f.answer(to, "second")
	f.untilCalls(larksim.APISend, 3)
	f.stop()
	f.age(10 * time.Minute)
	f.run()
	f.untilCalls(larksim.APIToken, 3)
	f.SetDown(false)
	f.wantPosts("before", "first", "second")
}

func TestAfterAnHourTheThreadIsReadBack(t *testing.T) {
	for name, fault := range map[string]larksim.Fault{"it had landed": lost, "it had not": broken} {
		for _, restart := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", restart ", restart), func(t *testing.T) {
				f := start(t, unpaced)
				to := f.thread("oc_1")
				f.answer(to, "ok") // the same words, which must not be taken for the second answer
				f.settle()
				f.FailNext(larksim.APISend, fault, larksim.Fault{Code: 99991403})
				second := f.answer(to, "ok")
				f.until("parking", func() bool { return f.backlog().Parked == 1 })
				f.age(2 * time.Hour)
				if restart {
					f.stop()
					f.run()
				}
				f.box.Wake()
				f.put(change(second, chat.OpPatch, "ok, patched"))
				f.wantPosts("ok", "ok, patched")
			})
		}
	}
}

func TestReadingBackGoesByLarksClock(t *testing.T) {
	f := start(t, larksim.Options{NoRateLimits: true, ClockAhead: -time.Hour})
	f.FailNext(larksim.APISend, lost, larksim.Fault{Code: 99991403})
	f.answer(f.thread("oc_1"), "once")
	f.until("parking", func() bool { return f.backlog().Parked == 1 })
	f.stop()
	f.age(2 * time.Hour)
	f.run()
	f.wantPosts("once")
}

func TestACardThatLarkHasRewrittenIsStillFoundByReadingBack(t *testing.T) {
	f := start(t, unpaced)
	f.FailNext(larksim.APISend, lost, larksim.Fault{Code: 99991403})
	f.answer(f.thread("oc_1"), "```go\nx := 1\n```")
	f.until("parking", func() bool { return f.backlog().Parked == 1 })
	f.age(2 * time.Hour)
	f.box.Wake()
	f.wantPosts("x := 1")
}

func TestAThreadThatCannotBeReadBackStillGetsItsAnswer(t *testing.T) {
	f := start(t, larksim.Options{MissingScopes: []string{"im:message.group_msg"}})
	f.SetDown(true)
	f.answer(f.thread("oc_1"), "done")
	f.stop()
	f.age(2 * time.Hour)
	f.SetDown(false)
	f.run()
	f.wantPosts("done")
	f.wantCalls(larksim.APIList, 1)
}

func TestARefusalAfterALostResponseDoesNotSendAnotherForm(t *testing.T) {
	f := start(t, unpaced)
	f.FailNext(larksim.APISend, lost, cardRefused)
	f.answer(f.thread("oc_1"), "done")
	f.wantPosts("done")
}

func TestLongAnswersComeInNumberedPartsOnce(t *testing.T) {
	f := start(t, larksim.Options{})
	f.FailNext(larksim.APISend, pass, broken)
	prose, code := strings.Repeat("这是一个很长的回答。", 4000), lines("x := %d", 500)
	f.answer(f.thread("oc_1"), prose[:75_000]+"\n\n```go\n"+code+"```\n\n"+prose[75_000:])
	f.settle()
	posts := f.Posts()
	var shown string
	for i, m := range posts {
		text, numbered := strings.CutPrefix(m.Text, fmt.Sprintf("Part %d/%d\n", i+1, len(posts)))
		if !numbered || strings.Count(text, "```")%2 != 0 {
			t.Errorf("message %d is misnumbered or leaves a fence open: %.40q", i+1, m.Text)
		}
		shown += text
	}
	bare := strings.NewReplacer("```go", "", "```", "", "\n", "")
	if bare.Replace(shown) != bare.Replace(prose[:75_000]+code+prose[75_000:]) {
		t.Error("the parts do not add up to the answer")
	}
	f.wantCalls(larksim.APISend, len(posts)+1)
}

func TestNothingIsLostOrDoubledByFaultsAndRestarts(t *testing.T) {
	const threads, rounds = 12, 8
	f := start(t, unpaced)
	var mu sync.Mutex
	dice := rand.New(rand.NewPCG(1, 1))
	f.Intercept(func(larksim.Call) larksim.Fault {
		mu.Lock()
		defer mu.Unlock()
		return []larksim.Fault{pass, pass, pass, lost, broken, {Status: 429, Code: 99991400}}[dice.IntN(6)]
	})
	var targets []chat.Target
	for i := range threads {
		targets = append(targets, f.thread(chat.ChatID(fmt.Sprint("oc_", i))))
	}
	var want []string
	for round := range rounds {
		text := fmt.Sprint("mark", round)
		want = append(want, text)
		if round%2 == 0 {
			want = append(want, text+"b")
			text += strings.Repeat("\n\n| a |\n|---|", 4) + "\n\n" + text + "b"
		}
		for _, to := range targets {
			react := f.draft(chat.OpReact, to, "")
			f.put(react, f.draft(chat.OpSend, to, text))
			f.put(change(react, chat.OpUnreact, ""))
		}
		f.untilPosts(len(want)*threads - threads) // some are through, some in flight
		f.stop()
		f.run()
	}
	f.settle()
	for _, to := range targets {
		var got []string
		for _, m := range f.Replies(to.Root) {
			got = append(got, regexp.MustCompile(`mark\w+`).FindString(m.Text))
		}
		if left := f.Message(to.Root).Reactions; !slices.Equal(got, want) || len(left) > 0 {
			t.Errorf("%s got %q and keeps %v, want %q", to.Chat, got, left, want)
		}
	}
}

func TestAFailingStoreStopsTheThreadAndDoublesNothing(t *testing.T) {
	for _, restart := range []bool{false, true} {
		f := start(t, unpaced)
		db, err := sql.Open("sqlite", filepath.Join(f.dir, "botmux.db")+"?_pragma=busy_timeout(5000)")
		f.check(err)
		_, err = db.Exec(`CREATE TRIGGER disk_full BEFORE UPDATE ON outbox BEGIN SELECT RAISE(FAIL, 'disk is full'); END`)
		f.check(err)
		to := f.thread("oc_1")
		f.answer(to, "first")
		f.answer(to, "second")
		complained := func() bool { return f.logs.FilterMessageSnippet("free space").Len() > 0 }
		f.until("a complaint", complained)
		if restart {
			f.stop()
			f.run()
			f.until("another complaint", complained)
		}
		if n := len(f.Posts()); n != 1 {
			t.Errorf("%d messages while nothing can be recorded", n)
		}
		_, err = db.Exec(`DROP TRIGGER disk_full`)
		f.check(err)
		f.check(db.Close())
		f.wantPosts("first", "second")
	}
}

func TestAStuckThreadHoldsUpNoOther(t *testing.T) {
	f := start(t, unpaced)
	stuck, free := f.thread("oc_1"), f.thread("oc_1")
	held, release := hold()
	f.FailNext(larksim.APISend, larksim.Fault{Before: held})
	f.answer(stuck, "first")
	f.answer(stuck, "second")
	f.untilCalls(larksim.APISend, 1)
	f.answer(free, "other")
	f.untilPosts(1)
	release()
	f.wantPosts("other", "first", "second")
}

func TestParkedRepliesAreVisibleAndGoOnWhenTheChatIsWrittenTo(t *testing.T) {
	f := start(t, unpaced)
	to := f.thread("oc_1")
	f.FailNext(larksim.APISend, larksim.Fault{Code: 230002})
	f.put(f.draft(chat.OpSend, to, "first"), f.draft(chat.OpSend, to, "second"))
	f.until("parking", func() bool { return f.backlog().Parked == 1 })
	if b := f.backlog(); b.Waiting != 2 || !strings.Contains(b.Reason, "add the bot") {
		t.Errorf("backlog: %+v", b)
	}
	f.answer(to, "third")
	f.wantPosts("first", "second", "third")
	if b := f.backlog(); b.Parked != 0 || b.Failed != 0 {
		t.Errorf("backlog afterwards: %+v", b)
	}
}

func TestLarksOwnWaitIsNotCutShort(t *testing.T) {
	f := start(t, unpaced)
	f.FailNext(larksim.APISend, larksim.Fault{Status: 429, Code: 99991400, Wait: time.Second})
	f.answer(f.thread("oc_1"), "done")
	f.untilCalls(larksim.APISend, 1)
	f.box.Wake()
	f.wantPosts("done")
	if calls := f.Calls(larksim.APISend); calls[1].At.Sub(calls[0].At) < time.Second {
		t.Errorf("tried again after %v", calls[1].At.Sub(calls[0].At))
	}
}

func TestThreadsShareTheirChatsRate(t *testing.T) {
	f := start(t, larksim.Options{})
	for range 8 {
		f.answer(f.thread("oc_1"), "done")
	}
	f.wantPosts(slices.Repeat([]string{"done"}, 8)...)
	f.wantCalls(larksim.APISend, 8)
}

func TestARestartWithNothingWaitingMakesNoCalls(t *testing.T) {
	f := start(t, unpaced)
	done := f.answer(f.thread("oc_1"), "done")
	f.settle()
	before := len(f.Calls())
	f.stop()
	f.run()
	f.box.Wake()
	f.put(done, change(done, chat.OpUnreact, "")) // the second needs no call, and shows that the outbox has looked
	f.settle()
	if calls := f.Calls()[before:]; len(calls) > 0 {
		t.Errorf("calls: %+v", calls)
	}
}
