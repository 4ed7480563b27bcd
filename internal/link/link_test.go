package link

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/link/linktest"
	"github.com/botmux/botmux/internal/store"
)

func TestMemoryKeepsTheContract(t *testing.T) {
	linktest.Run(t, func(t *testing.T, ends *linktest.Ends) linktest.Link {
		st := linktest.OpenStore(t)
		memory := NewMemory(st, ends, zap.NewNop())
		start := func() func() { return linktest.InBackground(func(ctx context.Context) { memory.Run(ctx, ends) }) }
		return linktest.Link{Front: st.Front(), Host: st.Host(), Start: start, Ask: memory.Ask}
	})
}

func TestACrashInALongQueueRepeatsOnlyItsLastRows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := linktest.OpenStore(t)
		for _, key := range []chat.InputKey{"a1", "a2", "a3"} {
			linktest.SendInput(t, st.Front(), chat.FrontMachine, chat.Input{Conversation: "a", Key: key})
		}
		var taken []chat.InputKey
		slowly := func(_ context.Context, input chat.Input) error {
			time.Sleep(time.Second)
			taken = append(taken, input.Key)
			return nil
		}
		for _, life := range []time.Duration{2100 * time.Millisecond, time.Minute} {
			stop := linktest.InBackground(NewCarrier(st.Front().Downlink(chat.FrontMachine), slowly, zap.NewNop()).Run)
			time.Sleep(life)
			stop()
		}
		if want := []chat.InputKey{"a1", "a2", "a3", "a2", "a3"}; !slices.Equal(taken, want) {
			t.Errorf("taken: %q, want %q", taken, want)
		}
	})
}

func TestACarrierNamesTheConversationsThatAreHeldUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := linktest.OpenStore(t)
		carrier := NewCarrier(st.Front().Downlink(chat.FrontMachine), func(_ context.Context, input chat.Input) error {
			if input.Conversation == "stuck" {
				return errors.New("no")
			}
			time.Sleep(time.Second)
			return nil
		}, zap.NewNop())
		defer linktest.InBackground(carrier.Run)()
		for _, id := range append(slices.Repeat([]chat.ConversationID{"busy"}, 20), "stuck") {
			linktest.SendInput(t, st.Front(), chat.FrontMachine, chat.Input{Conversation: id})
		}
		time.Sleep(10 * time.Second)
		if got := carrier.HeldUp(8 * time.Second); !slices.Equal(got, []chat.ConversationID{"stuck"}) {
			t.Errorf("held up: %q", got)
		}
	})
}

func TestARowThatCannotBeReadHoldsUpOnlyItsOwnConversation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		st, storeErr := store.Open(dir)
		db, dbErr := sql.Open("sqlite", filepath.Join(dir, store.FileName))
		if err := errors.Join(storeErr, dbErr); err != nil {
			t.Fatal(err)
		}
		defer st.Close() //nolint:errcheck // the test is over
		for _, key := range []chat.InputKey{"a1", "a2", "a3", "b1"} {
			linktest.SendInput(t, st.Front(), chat.FrontMachine, chat.Input{Conversation: chat.ConversationID(key[:1]), Key: key})
		}
		_, err := db.Exec(`UPDATE downlink SET payload = '{' WHERE seq = 2`)
		if err := errors.Join(err, db.Close()); err != nil {
			t.Fatal(err)
		}
		ends := &linktest.Ends{}
		defer linktest.InBackground(func(ctx context.Context) { NewMemory(st, ends, zap.NewNop()).Run(ctx, ends) })()
		time.Sleep(time.Minute)
		if got := slices.Sorted(slices.Values(ends.Keys())); !slices.Equal(got, []string{"a1", "b1"}) || len(st.UnreadableRows()) != 1 {
			t.Errorf("taken: %q, reported: %v", got, st.UnreadableRows())
		}
	})
}
