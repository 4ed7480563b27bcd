package store

import (
	"errors"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func (f fixture) save(conversations ...Conversation) {
	for _, c := range conversations {
		f.updateHost(func(tx *HostTx) error { return tx.SaveConversation(c) })
	}
}

// addInput stores an input at a stage, with its key as its tag.
func (f fixture) addInput(in chat.ConversationID, key chat.InputKey, minute int, stage, wording string) {
	content := chat.Input{Conversation: in, Key: key, Created: at(minute)}
	f.updateHost(func(tx *HostTx) error {
		return errors.Join(tx.AddInput(content, string(key)), tx.SaveInput(Input{Content: content, Tag: string(key), Stage: stage, Wording: wording}))
	})
}

func keyOf(i Input) chat.InputKey         { return i.Content.Key }
func idOf(o Overview) chat.ConversationID { return o.ID }

func TestInputsAreAddedOnceAndFoundByStage(t *testing.T) {
	f := newFixture(t)
	f.addInput("c", "late", 5, "stored", "")
	f.addInput("c", "early", 1, "stored", "")
	f.addInput("c", "running", 1, "running", "words")
	f.addInput("c", "answered", 1, "settled", "")
	for minute, key := range []chat.InputKey{"lost1", "lost2", "lost3"} {
		f.addInput("c", key, minute, "settled", "words")
	}
	f.addInput("other", "theirs", 1, "stored", "")
	f.updateHost(func(tx *HostTx) error { return tx.AddInput(chat.Input{Conversation: "c", Key: "answered"}, "again") })

	expect(t, "stored", names(must(f.Host().StoredInputs("c")), keyOf), "early late")
	expect(t, "under way", names(must(f.Host().InputsUnderWay("c")), keyOf), "running")
	expect(t, "the last two without a turn", names(must(f.Host().InputsSettledWithoutTurn("c", 2)), keyOf), "lost2 lost3")
	expect(t, "by its tag", keyOf(*must(f.Host().InputWithTag("c", "answered"))), "answered")
	expect(t, "by another conversation's tag", must(f.Host().InputWithTag("c", "theirs")), nil)
}

func TestOpenConversationsAreFoundByProcessAndSession(t *testing.T) {
	f := newFixture(t)
	f.save(
		Conversation{ID: "closed", Session: "now", Process: "7@1", Closed: at(1)},
		Conversation{ID: "asleep"},
		Conversation{ID: "running", Session: "before"},
		Conversation{ID: "running", Session: "now", Process: "7@1"},
	)
	expect(t, "open", names(must(f.Host().OpenConversations()), idOf), "asleep running")
	expect(t, "by process", must(f.Host().ConversationOfProcess("7@1")).ID, "running")
	expect(t, "by session", must(f.Host().ConversationInSession("now")).ID, "running")
	expect(t, "by a later process with that pid", must(f.Host().ConversationOfProcess("7@2")), nil)
	expect(t, "by no process", must(f.Host().ConversationOfProcess("")), nil)
	expect(t, "by its earlier session", must(f.Host().ConversationInSession("before")), nil)
}

func TestConversationsWithSomethingToDoAreUnfinished(t *testing.T) {
	f := newFixture(t)
	f.save(
		Conversation{ID: "closed long ago", Phase: "closed", Closed: at(1)},
		Conversation{ID: "closed-lately", Phase: "closed", Active: at(20), Closed: at(20)},
		Conversation{ID: "closed-itself-lately", Phase: "closed", Active: at(1), Closed: at(20)},
		Conversation{ID: "running", Phase: "in_use"},
		Conversation{ID: "limited", Phase: "asleep", Limit: Limit{Phase: "hit"}},
		Conversation{ID: "recent", Phase: "asleep", Active: at(11)},
		Conversation{ID: "idle", Phase: "asleep", Active: at(9)},
	)
	f.addInput("owing", "m", 0, "stored", "")
	f.updateHost(func(tx *HostTx) error {
		return errors.Join(tx.ReplaceLiveCards("asking", []LiveCard{{Purpose: ForQuestion}}), tx.ReplaceLiveCards("idle", []LiveCard{{Purpose: ForContinue}}))
	})
	expect(t, "unfinished", names(must(f.Host().UnfinishedConversations(at(10))), itself), "asking closed-lately limited owing recent running")
}

func TestASessionIsRememberedAsAnothersAfterThatOneIsDeleted(t *testing.T) {
	f := newFixture(t)
	f.updateHost(func(tx *HostTx) error {
		return errors.Join(tx.LeaveSession("s", "a", at(1)), tx.LeaveSession("s", "b", at(2)), tx.DeleteConversation("a"))
	})
	expect(t, "asked by a third", must(f.Host().SessionLeftAt("s", "c")), at(2))
	expect(t, "asked by the last to leave", must(f.Host().SessionLeftAt("s", "b")), at(1))
	f.updateHost(func(tx *HostTx) error { return tx.PruneLeftSessions(Period{Before: at(3)}) })
	expect(t, "once pruned", must(f.Host().SessionLeftAt("s", "c")), time.Time{})
}

func TestTheHostDeletesOnlyWhatIsOldAndOwesNothing(t *testing.T) {
	f := newFixture(t)
	f.save(
		Conversation{ID: "old", Closed: at(1)},
		Conversation{ID: "new", Closed: at(9)},
		Conversation{ID: "open"},
		Conversation{ID: "unsent", Closed: at(1)},
		Conversation{ID: "unsettled", Closed: at(1)},
	)
	f.addInput("old", "m", 1, "settled", "words")
	f.addInput("unsettled", "m", 1, "stored", "")
	f.updateHost(func(tx *HostTx) error {
		return errors.Join(tx.SendUpdate(chat.Update{Conversation: "unsent"}), tx.AddGrant("old", Grant{}), tx.ReplaceLiveCards("old", []LiveCard{{}}))
	})
	expect(t, "expired", names(must(f.Host().ExpiredConversations(Period{Before: at(5)})), itself), "old")

	f.updateHost(func(tx *HostTx) error { return tx.DeleteConversation("old") })
	expect(t, "its row", must(f.Host().Conversation("old")), nil)
	expect(t, "its input", must(f.Host().InputWithTag("old", "m")), nil)
	expect(t, "its cards and grants", len(must(f.Host().LiveCards("old")))+len(must(f.Host().Grants("old"))), 0)
}
