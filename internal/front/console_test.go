package front

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/store"
)

func TestTheConsoleListsWhatEachMachineHasAndNamesThoseThatAreAway(t *testing.T) {
	withFleet(t, func(f fixture) {
		for _, binding := range []store.Binding{
			{Conversation: "on-gpu", Chat: "a", Machine: sharedGPU, Ending: chat.EndingClosed},
			{Conversation: "on-laptop", Chat: "b", Machine: bobsLaptop},
		} {
			f.check(f.store.Update(func(tx *store.FrontTx) error { return tx.Bindings().Add(binding) }))
		}
		f.options.Ask = func(ctx context.Context, machine chat.MachineID, _ chat.Query) (chat.Answer, error) {
			switch machine {
			case chat.FrontMachine:
				return chat.Answer{Listings: []chat.Listing{{ID: "own"}}}, nil
			case sharedGPU:
				return chat.Answer{Listings: []chat.Listing{{ID: "on-gpu", Machine: "laptop"}, {ID: "on-laptop"}}}, nil
			}
			<-ctx.Done()
			return chat.Answer{}, ctx.Err()
		}

		catalog, err := f.Console().List(f.t.Context(), chat.ListingQuery{})
		f.check(err)
		want := []chat.Listing{{ID: "own", Machine: "server"}, {ID: "on-gpu", Machine: "gpu"}}
		if !slices.Equal(catalog.Listings, want) || !slices.Equal(catalog.Away, []string{"laptop"}) {
			t.Errorf("the catalog is %+v", catalog)
		}
		if found, err := f.Console().Find(f.t.Context(), "on-gpu"); err != nil || *found != want[1] {
			t.Errorf("found %+v, %v", found, err)
		}
		_, err = f.Console().Find(f.t.Context(), "on-laptop")
		if away, isAway := errors.AsType[*chat.AwayError](err); !isAway || away.Machine != "laptop" {
			t.Errorf("a conversation on the laptop gives %v", err)
		}
	})
}

func TestAConsoleThatIsLeftOpenHardlyCallsLark(t *testing.T) {
	withFront(t, func(f fixture) {
		calls := map[chat.UserID]int{}
		f.names.ask = func(_ context.Context, person chat.UserID) (string, error) {
			calls[person]++
			if person == "ou_ann" {
				return "Ann", nil
			}
			return "", lark.ErrNoNames
		}
		for range 48 {
			names := f.Console().NamesOf([]chat.UserID{"ou_ann", "ou_hidden", "ou_hidden", "no person"})
			if len(names) != 1 || names["ou_ann"] != "Ann" {
				t.Fatalf("the names are %v", names)
			}
			time.Sleep(time.Hour)
		}
		if calls["ou_ann"] != 1 || calls["ou_hidden"] != 2 || len(calls) != 2 {
			t.Errorf("in two days, Lark was asked for %v", calls)
		}
	})
}
