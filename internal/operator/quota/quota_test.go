package quota

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/store"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// start runs a counter in a bubble, whose clock starts at midnight UTC on 1 January 2000.
func start(st *store.Store, zone *time.Location) (c *Counter, stop func()) {
	c = must(Load(st.Front(), zone))
	ctx, cancel := context.WithCancel(context.Background())
	go c.Run(ctx, zap.NewNop())
	return c, func() {
		cancel()
		synctest.Wait()
	}
}

func TestCallsAreSavedTogetherAndOutlastARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := must(store.Open(t.TempDir()))
		defer st.Close() //nolint:errcheck // the directory is thrown away
		wantSaved := func(when string, want int) {
			synctest.Wait()
			if got := must(st.Front().LarkCalls("2000-01")); got != want {
				t.Errorf("%s, %d calls are saved, want %d", when, got, want)
			}
		}
		counter, stop := start(st, time.UTC)
		for range 50 {
			counter.Add()
			time.Sleep(time.Second)
		}
		wantSaved("within the minute", 0)
		time.Sleep(10 * time.Second)
		wantSaved("after a minute", 50)
		counter.Add()
		stop()
		wantSaved("after a stop", 51)

		counter, stop = start(st, time.UTC)
		defer stop()
		counter.Add()
		if _, calls := counter.ThisMonth(); calls != 52 {
			t.Errorf("after a restart it counts %d", calls)
		}
	})
}

func TestANewMonthBeginsAtTheOperatorsMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		st := must(store.Open(t.TempDir()))
		defer st.Close() //nolint:errcheck // the directory is thrown away
		beijing := time.FixedZone("CST", 8*60*60)
		counter, stop := start(st, beijing)
		defer stop()
		want := func(month store.Month, calls int) {
			t.Helper()
			if gotMonth, got := counter.ThisMonth(); gotMonth != month || got != calls {
				t.Errorf("%d calls in %s, want %d in %s", got, gotMonth, calls, month)
			}
		}
		counter.Add()
		time.Sleep(time.Until(time.Date(2000, 1, 31, 23, 59, 59, 0, beijing)))
		want("2000-01", 1)
		time.Sleep(time.Second)
		want("2000-02", 0)
		counter.Add()
		want("2000-02", 1)
	})
}
