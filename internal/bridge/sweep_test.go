package bridge

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/aged"
	"github.com/botmux/botmux/internal/store/storetest"
)

const retention = 30 * 24 * time.Hour

// sleeper makes a conversation with one turn, and lets it fall asleep.
func (h *host) sleeper(id chat.ConversationID) {
	h.cfg.Claude.IdleTimeout.Duration = time.Minute
	h.restartAfter("")
	h.say(id, chat.InputKey(id+"1"))
	h.letTimePass(2 * time.Minute)
	h.expectRunning()
}

func (h *host) sweepAfter(d time.Duration) {
	h.t.Helper()
	time.Sleep(d)
	h.check(h.Sweep(h.t.Context()))
	synctest.Wait()
}

// expectEnding checks what the front has been told of a conversation's end.
func (h *host) expectEnding(id chat.ConversationID, want chat.Ending) {
	h.t.Helper()
	updates, err := storetest.Pending(h.store.Host().Uplink())
	h.check(err)
	var got chat.Ending
	for _, update := range updates {
		if update.Conversation == id {
			got += update.Payload.Ending
		}
	}
	open, err := h.store.Host().OpenConversation(id)
	h.check(err)
	if got != want || (open != nil) != (want == "") {
		h.t.Errorf("%s has the ending %q, want %q; it is open: %t", id, got, want, open != nil)
	}
}

// drainUplink takes the part of the front.
func (h *host) drainUplink() (updates []chat.Update) {
	rows, err := storetest.Pending(h.store.Host().Uplink())
	h.check(err)
	for _, row := range rows {
		updates = append(updates, row.Payload)
		h.check(h.store.Host().Uplink().Remove([]int64{row.Seq}))
	}
	return updates
}

func TestAnUnusedConversationClosesItselfQuietlyAndIsDeletedLater(t *testing.T) {
	withHost(t, func(h *host) {
		var deleted []chat.ConversationID
		h.deleteStream = func(id chat.ConversationID) { deleted = append(deleted, id) }
		h.sleeper("a")
		h.sweepAfter(retention - time.Hour)
		h.expectEnding("a", "")
		opened := h.agent.opened.Load()
		h.sweepAfter(time.Hour)
		h.expectEnding("a", chat.EndingExpired)
		h.expectPosts("a", "re: a1")
		h.restartAfter("")
		h.drainUplink()
		h.sweepAfter(retention - time.Hour)
		if len(deleted) > 0 || h.agent.opened.Load() != opened {
			t.Errorf("%q are deleted already, or a driver was opened", deleted)
		}
		h.sweepAfter(2 * time.Hour)
		if row, err := h.store.Host().Conversation("a"); row != nil || err != nil || !slices.Equal(deleted, []chat.ConversationID{"a"}) {
			t.Errorf("it has the row %v, %v; the deleted streams are %q", row, err, deleted)
		}
	})
}

func TestACommandIsAUse(t *testing.T) {
	withHost(t, func(h *host) {
		h.sleeper("a")
		time.Sleep(retention / 2)
		h.check(h.Receive(chat.Input{Key: "m", Conversation: "a", Kind: chat.InputCommand, Command: chat.Command{Verb: chat.VerbStatus}, Created: time.Now()}))
		h.sweepAfter(retention - time.Hour)
		h.expectEnding("a", "")
	})
}

func TestAConversationWithAnythingUnderWayDoesNotCloseItself(t *testing.T) {
	for name, change := range map[string]string{
		"adopted":            `UPDATE conversations SET adopted = 1`,
		"a waiting message":  `UPDATE inputs SET stage = 'stored'`,
		"a fetch":            `UPDATE inputs SET stage = 'fetching'`,
		"a question":         `INSERT INTO live_cards VALUES ('a', 'question', 'q', 'asked', 0, 0, '{}', 0)`,
		"a task":             `INSERT INTO tasks VALUES ('a', 'shell', 'serve', 0, '{}')`,
		"a limit that lasts": `UPDATE conversations SET limit_phase = 'announced', limit_kind = 'weekly', limit_resets = 4000000000000`,
	} {
		t.Run(name, func(t *testing.T) {
			withHost(t, func(h *host) {
				h.sleeper("a")
				time.Sleep(2 * retention)
				h.stop()
				h.exec(change)
				h.open() // a sweep can come before the loops do
				h.sweepAfter(0)
				h.expectEnding("a", "")
			})
		})
	}
}

func TestAnOfferToContinueEndsWithItsConversation(t *testing.T) {
	withHost(t, func(h *host) {
		h.ask("a", "a1")
		h.inTurnOf("a1", func(p *agenttest.Process) { p.Fail("overloaded") })
		h.sleeper("b")
		h.drainUplink()
		h.sweepAfter(retention)
		h.expectEnding("b", chat.EndingExpired)
		last := h.drainUplink()[0]
		if last.Conversation != "a" || last.Ending != chat.EndingExpired || len(last.ClosedCards) != 1 || len(last.Posts) > 0 {
			t.Errorf("the front is told %+v", last)
		}
	})
}

func TestAnAgentWithNoIdleTimeoutStillEndsWithTheRetention(t *testing.T) {
	withHost(t, func(h *host) {
		h.cfg.Claude.IdleTimeout.Duration = 0
		h.cfg.Limits.Retention.Duration = 10 * time.Minute
		h.restartAfter("")
		h.say("a", "a1")
		h.letTimePass(8 * time.Minute)
		h.expectRunning("a")
		h.letTimePass(3 * time.Minute)
		h.sweepAfter(0)
		h.expectEnding("a", chat.EndingExpired)
	})
}

func TestAMessageThatComesAsItsConversationClosesGoesBackToTheFront(t *testing.T) {
	withHost(t, func(h *host) {
		h.sleeper("a")
		time.Sleep(retention)
		h.drainUplink()
		h.check(h.loops.whileDormant("a", func() error {
			closing := h.closeIfUnused(t.Context(), "a", time.Now())
			h.receive("a", "late")
			synctest.Wait()
			if updates := h.drainUplink(); len(updates) != 1 {
				t.Errorf("a loop has run meanwhile: %+v", updates)
			}
			return closing
		}))
		synctest.Wait()
		if updates := h.drainUplink(); len(updates) != 1 || !slices.Equal(updates[0].Returned, []chat.InputKey{"late"}) {
			t.Errorf("the front is told %+v", updates)
		}
	})
}

// A driver makes its conversation's stream, so none may be opened for a conversation whose stream is being deleted.
func TestAnExpiredStreamStaysDeletedThroughAStart(t *testing.T) {
	withHost(t, func(h *host) {
		h.cfg.Limits.Retention.Duration = 5 * time.Minute
		h.sleeper("a")
		h.check(h.Receive(chat.Input{Key: "m", Conversation: "a", Kind: chat.InputCommand, Command: chat.Command{Verb: chat.VerbClose}, Created: time.Now()}))
		h.letTimePass(6 * time.Minute)
		h.drainUplink()
		opened := h.agent.opened.Load()
		wasDeleted := false
		h.deleteStream = func(chat.ConversationID) {
			wasDeleted = true
			if _, checkpoint, err := KeptCheckpoint(h.store.Host(), "a", h.cfg.Limits.Retention.Duration); checkpoint != "" || err != nil {
				t.Errorf("a reader could have it rebuilt from %q, %v", checkpoint, err)
			}
		}
		h.restartAfter("")
		synctest.Wait() // for any loop that the start has made
		h.sweepAfter(0)
		if !wasDeleted || h.agent.opened.Load() != opened {
			t.Errorf("it was deleted: %t; %d drivers were opened", wasDeleted, h.agent.opened.Load()-opened)
		}
	})
}

func TestSleepersGetNoLoopAndAreListedPageByPage(t *testing.T) {
	withHost(t, func(h *host) {
		h.stop()
		h.check(aged.State{Conversations: 50, Messages: 1}.Write(h.t.Context(), h.cfg.StateDir))
		h.start()
		h.say("awake", "m1")
		if opened := h.agent.opened.Load(); opened != 1 {
			t.Errorf("%d drivers were opened", opened)
		}
		for query, want := range map[chat.ListQuery]string{
			{Page: 1}:                  "11 from awake to c00000010, and 40 more",
			{Page: 2}:                  "10 from c00000011 to c00000020, and 30 more",
			{Page: 5}:                  "10 from c00000041 to c00000050, and 0 more",
			{Page: 1, Chat: aged.Chat}: "5 from c00000010 to c00000050, and 0 more",
			{Page: 1, Chat: "awake"}:   "1 from awake to awake, and 0 more",
		} {
			list, err := h.list(query)
			h.check(err)
			shown := list.Conversations
			if got := fmt.Sprintf("%d from %s to %s, and %d more", len(shown), shown[0].ID, shown[len(shown)-1].ID, list.More); got != want {
				t.Errorf("%+v lists %s, want %s", query, got, want)
			}
		}
		if all, err := h.Status(); len(all) != 51 || err != nil {
			t.Errorf("the whole status has %d, %v", len(all), err)
		}
	})
}

func TestACommandThatComesAfterItsConversationClosedItselfIsNotLeftWaiting(t *testing.T) {
	for _, command := range []chat.Command{
		{Verb: chat.VerbStatus}, {Verb: chat.VerbStop}, {Verb: chat.VerbClose}, {Verb: chat.VerbCompact},
		{Verb: chat.VerbCd, Args: "."}, {Verb: chat.VerbModel, Args: "opus"},
	} {
		withHost(t, func(h *host) {
			h.sleeper("a")
			h.sweepAfter(retention)
			h.expectEnding("a", chat.EndingExpired)
			h.drainUplink()
			h.check(h.Receive(chat.Input{Key: "late", Conversation: "a", Kind: chat.InputCommand, Command: command, Created: time.Now()}))
			synctest.Wait()
			updates := h.drainUplink()
			if len(updates) != 1 || !slices.Equal(updates[0].Returned, []chat.InputKey{"late"}) {
				t.Errorf("for /%s the front is told %+v", command.Verb, updates)
			}
			h.expectRunning()
		})
	}
}
