package scheduler_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/scheduler"
	"github.com/botmux/botmux/internal/store"
)

// world is a scheduler with a real store, in fake time. It takes the part of the outbox and of the host.
type world struct {
	t         *testing.T
	scheduler scheduler.Scheduler
	// runs has the times at which each prompt was started.
	runs map[string][]time.Time
}

// openFront lets everyone in, and has missed nothing.
type openFront struct{}

func (openFront) RoleIn(*store.FrontTx, chat.UserID, chat.ChatID, chat.ConversationID) (chat.Role, error) {
	return chat.RoleUser, nil
}

func (openFront) LookForCommands(chat.Place) (bool, error) { return false, nil }

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) add(args string) {
	w.check(w.scheduler.Store.Update(func(tx *store.FrontTx) error {
		_, err := w.scheduler.RunCommand(tx, scheduler.Command{Args: args, Message: chat.Message{Chat: "group", Sender: "ann"}})
		return err
	}))
}

// runUntil starts the scheduler, and ends it at the given time.
func (w *world) runUntil(end time.Time) {
	ctx, cancel := context.WithDeadline(w.t.Context(), end)
	defer cancel()
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { w.scheduler.Run(ctx) })
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-w.scheduler.Store.Posted():
		}
		synctest.Wait()
		w.finishRuns()
	}
}

func (w *world) finishRuns() {
	st := w.scheduler.Store
	posts, err := st.WaitingPosts(0)
	w.check(err)
	for _, post := range posts {
		run, err := st.Request(chat.RequestID(post.Key.Topic))
		w.check(err)
		w.runs[run.Message.Text] = append(w.runs[run.Message.Text], run.Created)
		run.Outcome = chat.Answered
		w.check(st.Update(func(tx *store.FrontTx) error {
			w.check(tx.Outbox().Finish(post))
			return tx.Requests().Save(*run)
		}))
	}
}

// Berlin has no 2:30 on 28 March 2027, and has it twice on 31 October. Both are Sundays.
// The daemon is down for most of July.
func TestAYearOfSchedulesWithARestartEachMonth(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	at := func(month time.Month, day, hour, minute int) time.Time {
		return time.Date(2027, month, day, hour, minute, 0, 0, berlin)
	}
	synctest.Test(t, func(t *testing.T) {
		st, err := store.Open(t.TempDir())
		w := &world{t: t, scheduler: scheduler.Scheduler{Store: st.Front(), Zone: berlin, Front: openFront{}, Log: zap.NewNop()}, runs: map[string][]time.Time{}}
		w.check(err)
		defer st.Close() //nolint:errcheck // it is temporary

		time.Sleep(time.Until(at(time.January, 1, 0, 0)))
		w.add("30 2 * * 0 backup")
		w.add("每月1号 9:00 report")
		w.add("2027-07-20 12:00 remind")
		for month := time.February; month <= time.December+1; month++ {
			w.runUntil(at(month, 1, 9, 1))
			if month == time.July {
				time.Sleep(time.Until(at(time.July, 27, 0, 0)))
			}
		}

		want := map[string][]time.Time{"remind": {at(time.July, 27, 0, 0)}}
		for month := time.January; month <= time.December+1; month++ {
			want["report"] = append(want["report"], at(month, 1, 9, 0))
		}
		for day := 3; day <= 365; day += 7 {
			sunday := at(time.January, day, 2, 30)
			switch sunday.Format("2 Jan") {
			case "28 Mar":
				sunday = at(time.March, 28, 3, 0)
			case "31 Oct":
				sunday = at(time.October, 31, 1, 30).Add(time.Hour)
			case "4 Jul", "11 Jul", "18 Jul":
				continue
			case "25 Jul":
				sunday = at(time.July, 27, 0, 0)
			}
			want["backup"] = append(want["backup"], sunday)
		}
		for prompt, times := range want {
			if !slices.EqualFunc(w.runs[prompt], times, time.Time.Equal) {
				t.Errorf("%s ran at\n%v, want\n%v", prompt, w.runs[prompt], times)
			}
		}
	})
}
