// Package scheduler keeps the schedules that people make with /schedule, and starts their runs.
//
// A run is a request, committed together with the time of the next one. So it happens once,
// wherever the daemon is killed. Package schedule decides when.
package scheduler

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/missed"
	"github.com/botmux/botmux/internal/store"
)

const (
	// longestSleep bounds the wait for the next run. A timer stands still while the machine is suspended, and does not notice a clock being set.
	longestSleep = 30 * time.Second
	// retryPause follows a failure of the database.
	retryPause = 5 * time.Second
	// commandPause is how long a run waits at a time for a command that may delete or pause its schedule.
	commandPause = 500 * time.Millisecond
)

// Front is what the scheduler needs to know of the rest of the front.
type Front interface {
	// RoleIn says what a person may do now in a conversation of a chat, or with no conversation in the chat.
	RoleIn(*store.FrontTx, chat.UserID, chat.ChatID, chat.ConversationID) (chat.Role, error)
	// LookForCommands has the front find what it has missed in a chat, as after downtime.
	// A run there must wait until that is done, and until every /schedule has been carried out.
	LookForCommands(chat.Place) (mustWait bool, err error)
}

// Scheduler has no state but the store's. It is safe for concurrent use.
type Scheduler struct {
	Store store.Front
	Zone  *time.Location
	Front Front
	Log   *zap.Logger
}

func (s Scheduler) now() time.Time { return time.Now().In(s.Zone) }

// Run starts each run when it is due, until ctx ends. With no active schedule it does not wake.
func (s Scheduler) Run(ctx context.Context) {
	for ctx.Err() == nil {
		next, err := s.runDue()
		if err != nil {
			s.Log.Error("a schedule cannot run, and will be tried again", zap.Error(err))
			next = time.Now().Add(retryPause)
		}
		s.waitUntil(ctx, next)
	}
}

// waitUntil returns at the given time, unless that is zero, or sooner if a schedule has changed.
func (s Scheduler) waitUntil(ctx context.Context, next time.Time) {
	for next.IsZero() || time.Now().Before(next) {
		var lookAtClock <-chan time.Time
		if !next.IsZero() {
			lookAtClock = time.After(min(time.Until(next), longestSleep))
		}
		select {
		case <-ctx.Done():
			return
		case <-s.Store.SchedulesChanged():
			return
		case <-lookAtClock:
		}
	}
}

// runDue deals with the schedules that are due, and returns when to look again.
func (s Scheduler) runDue() (next time.Time, err error) {
	schedules, err := s.All()
	for _, row := range schedules {
		lookAt, rowErr := s.runOrWait(row)
		next = missed.Sooner(next, lookAt)
		err = errors.Join(err, rowErr)
	}
	return next, err
}

// runOrWait starts a schedule's run if that is due, and returns when to look at it again. That is zero if a change to it will tell.
func (s Scheduler) runOrWait(row store.Schedule) (lookAt time.Time, err error) {
	switch {
	case row.State == store.SchedulePaused:
		return time.Time{}, nil
	case !isDue(row, s.now()):
		return row.Due, nil
	}
	mustWait, err := s.Front.LookForCommands(chat.Place{Chat: row.Chat, Direct: row.Direct})
	if err != nil || mustWait {
		return time.Now().Add(commandPause), err
	}
	return time.Time{}, s.Store.Update(func(tx *store.FrontTx) error { return s.runIfDue(tx, row.ID) })
}

func isDue(row store.Schedule, now time.Time) bool {
	return row.State == store.ScheduleActive && !row.Due.After(now)
}

// All returns every schedule, the oldest first.
func (s Scheduler) All() (all []store.Schedule, err error) {
	err = s.Store.Update(func(tx *store.FrontTx) (err error) {
		all, err = tx.Schedules().All()
		return err
	})
	return all, err
}
