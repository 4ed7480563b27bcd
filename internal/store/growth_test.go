package store_test

import (
	"errors"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/aged"
	"github.com/botmux/botmux/internal/store"
)

func errorOf[T any](_ T, err error) error { return err }

var (
	// beforeAll is a period in which nothing happened, as a sweep finds it when an earlier one has done the work.
	beforeAll = store.Period{Before: time.Now().AddDate(-2, 0, 0)}
	first     = aged.ID(1)
)

// routine is what the daemon asks at each start, list, scrape and sweep, and to wake a conversation and deliver its reply.
var routine = map[string]func(*store.Store) error{
	"unfinished": func(s *store.Store) error {
		return errorOf(s.Host().UnfinishedConversations(time.Now().Add(-time.Hour)))
	},
	"open among":      func(s *store.Store) error { return errorOf(s.Host().OpenAmong([]chat.ConversationID{first})) },
	"last used":       func(s *store.Store) error { return errorOf(s.Host().LastUsed("", []chat.ConversationID{first}, 0, 2)) },
	"last in a chat":  func(s *store.Store) error { return errorOf(s.Host().LastUsed(aged.Chat, nil, 0, 2)) },
	"listings":        func(s *store.Store) error { return errorOf(s.Host().Listings([]chat.ConversationID{first}, 2)) },
	"count":           func(s *store.Store) error { return errorOf(s.Host().CountOpen("")) },
	"count in a chat": func(s *store.Store) error { return errorOf(s.Host().CountOpen(aged.Chat)) },
	"backlog":         func(s *store.Store) error { return errorOf(s.Front().Backlog()) },
	"waiting posts":   func(s *store.Store) error { return errorOf(s.Front().WaitingPosts(0)) },
	"sent since":      func(s *store.Store) error { return errorOf(s.Front().SentSince(time.Now())) },
	"unrouted":        func(s *store.Store) error { return errorOf(s.Front().Messages(store.Unrouted)) },
	"by process":      func(s *store.Store) error { return errorOf(s.Host().ConversationOfProcess("7@1")) },
	"by session":      func(s *store.Store) error { return errorOf(s.Host().ConversationInSession("s")) },
	"by tag":          func(s *store.Store) error { return errorOf(s.Host().InputWithTag(first, "zzzzzz")) },
	"load": func(s *store.Store) error {
		return errors.Join(errorOf(s.Host().Conversation(first)), errorOf(s.Host().StoredInputs(first)), errorOf(s.Host().InputsUnderWay(first)),
			errorOf(s.Host().InputsSettledWithoutTurn(first, 1)), errorOf(s.Host().LiveCards(first)), errorOf(s.Host().Tasks(first)))
	},
	"unused":           func(s *store.Store) error { return errorOf(s.Host().UnusedConversations(beforeAll)) },
	"expired":          func(s *store.Store) error { return errorOf(s.Host().ExpiredConversations(beforeAll)) },
	"expired bindings": func(s *store.Store) error { return errorOf(s.Front().ExpiredBindings(beforeAll)) },
	"prune": func(s *store.Store) error {
		return s.Front().Update(func(tx *store.FrontTx) error {
			return errors.Join(tx.PruneFront(beforeAll), tx.PruneFront(store.Period{Before: time.Now().AddDate(0, 0, -9)}))
		})
	},
}

func pagesOfRoutine(t *testing.T, state aged.State) map[string]int {
	dir := t.TempDir()
	if err := state.Write(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	s, err := store.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close() //nolint:errcheck // it is temporary
	pages := map[string]int{}
	for name, query := range routine {
		before := s.PagesVisited(t)
		if err := query(s); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		pages[name] = s.PagesVisited(t) - before
	}
	return pages
}

// In a larger database each tree is a level or two deeper. A scan would take tens of times as many pages.
func TestRoutineQueriesDoNotGrowWithTheDatabase(t *testing.T) {
	small := pagesOfRoutine(t, aged.State{Conversations: 20, Messages: 1})
	for what, state := range map[string]aged.State{
		"many conversations":    {Conversations: 1000, Messages: 1},
		"one long conversation": {Conversations: 1, Messages: 1500},
	} {
		for name, pages := range pagesOfRoutine(t, state) {
			if pages == 0 || pages > 2*small[name]+4 {
				t.Errorf("with %s, %q visits %d pages; in a small database, %d", what, name, pages, small[name])
			}
		}
	}
}
