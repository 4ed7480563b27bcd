package link

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// ends is a host and a front, which note the keys of what they take.
type ends struct {
	mu    sync.Mutex
	taken []string
	// faults says how the taking of a key goes wrong.
	faults map[string]func() error
}

func (e *ends) Receive(input chat.Input) error                  { return e.take(string(input.Key)) }
func (e *ends) Apply(update chat.Update) error                  { return e.take(string(update.Key)) }
func (e *ends) Conversations(chat.ListQuery) (chat.List, error) { return chat.List{}, nil }

func (e *ends) take(key string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if fault := e.faults[key]; fault != nil {
		return fault()
	}
	e.taken = append(e.taken, key)
	return nil
}

func (e *ends) mend() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.faults = nil
}

// expect lets a minute pass, and checks what was taken meanwhile.
func (e *ends) expect(t *testing.T, want ...string) {
	t.Helper()
	time.Sleep(time.Minute)
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.Equal(e.taken, want) {
		t.Errorf("taken: %q, want %q", e.taken, want)
	}
	e.taken = nil
}

func openStore(t *testing.T) *store.Store {
	st, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	return st
}

func run(t *testing.T, st *store.Store, e *ends) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { NewMemory(st, e, zap.NewNop()).Run(ctx, e) })
	return func() {
		cancel()
		running.Wait()
	}
}

// directions has a way to send a key, in the conversation named by its first letter.
var directions = map[string]func(st *store.Store, key string) error{
	"down": func(st *store.Store, key string) error {
		input := chat.Input{Conversation: chat.ConversationID(key[:1]), Key: chat.InputKey(key)}
		return st.UpdateFront(func(tx *store.FrontTx) error { return tx.SendInput(input) })
	},
	"up": func(st *store.Store, key string) error {
		update := chat.Update{Conversation: chat.ConversationID(key[:1]), Key: chat.UpdateKey(key)}
		return st.UpdateHost(func(tx *store.HostTx) error { return tx.SendUpdate(update) })
	},
}

func inBothDirections(t *testing.T, test func(t *testing.T, st *store.Store, send func(keys ...string))) {
	for name, sendOne := range directions {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				st := openStore(t)
				test(t, st, func(keys ...string) {
					for _, key := range keys {
						if err := sendOne(st, key); err != nil {
							t.Fatal(err)
						}
					}
				})
			})
		})
	}
}

func TestARowThatFailsHoldsUpOnlyItsOwnConversation(t *testing.T) {
	inBothDirections(t, func(t *testing.T, st *store.Store, send func(...string)) {
		e := &ends{faults: map[string]func() error{
			"a2": func() error { return errors.New("no") },
			"c1": func() error { panic("no") },
		}}
		defer run(t, st, e)()
		send("a1", "a2", "b1", "a3", "c1", "b2")
		e.expect(t, "a1", "b1", "b2")
		e.mend()
		e.expect(t, "a2", "a3", "c1")
	})
}

func TestWhatWasNotTakenIsCarriedAfterARestart(t *testing.T) {
	inBothDirections(t, func(t *testing.T, st *store.Store, send func(...string)) {
		e := &ends{faults: map[string]func() error{"a2": func() error { return errors.New("no") }}}
		stop := run(t, st, e)
		send("a1", "a2")
		e.expect(t, "a1")
		stop()

		send("a3")
		e.mend()
		defer run(t, st, e)()
		e.expect(t, "a2", "a3")
	})
}

func TestACrashInALongPassRepeatsOnlyItsLastRows(t *testing.T) {
	inBothDirections(t, func(t *testing.T, st *store.Store, send func(...string)) {
		slowly := func() error {
			time.Sleep(time.Second)
			return nil
		}
		crash := func() error {
			runtime.Goexit()
			return nil
		}
		send("a1", "a2", "a3")
		stop := run(t, st, &ends{faults: map[string]func() error{"a1": slowly, "a3": crash}})
		time.Sleep(time.Minute)
		stop()

		e := &ends{}
		defer run(t, st, e)()
		e.expect(t, "a2", "a3")
	})
}
