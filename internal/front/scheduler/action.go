package scheduler

import (
	"errors"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// Action is something that a person does to a schedule. Its value is the word for it in a command.
type Action string

// The actions.
const (
	Pause  Action = "pause"
	Resume Action = "resume"
	RunNow Action = "run"
	Delete Action = "delete"
)

var (
	errNoSchedule = errors.New("there is no such schedule: `botmux schedule list` shows their numbers")
	errBusy       = errors.New("the schedule's last run has not ended: wait for that, or send /stop where it runs")
)

// Do takes an action for the operator, who may take any.
func (s Scheduler) Do(action Action, id chat.ScheduleID) error {
	return s.Store.Update(func(tx *store.FrontTx) error {
		row, err := tx.Schedules().WithID(id)
		if err != nil {
			return err
		}
		if row == nil {
			return errNoSchedule
		}
		_, err = s.apply(tx, action, *row)
		return err
	})
}

func (s Scheduler) apply(tx *store.FrontTx, action Action, row store.Schedule) (changed store.Schedule, err error) {
	switch action {
	case Delete:
		return row, tx.Schedules().Delete(row.ID)
	case Pause:
		row.State = store.SchedulePaused
	case Resume:
		row, err = s.resume(row)
	case RunNow:
		row.LastRun, err = s.runNow(tx, row)
	default:
		err = errors.New("there is no such action")
	}
	if err != nil {
		return row, err
	}
	return row, tx.Schedules().Save(row)
}

// resume skips the runs that fell into the pause. But a schedule that runs only once still runs, late.
func (s Scheduler) resume(row store.Schedule) (store.Schedule, error) {
	rule, err := ruleOf(row)
	if err != nil {
		return row, err
	}
	if row.State == store.SchedulePaused && rule.Repeats() {
		row.Due = rule.Next(s.now())
	}
	row.State = store.ScheduleActive
	return row, nil
}

// runNow makes a run beside those at the set times.
func (s Scheduler) runNow(tx *store.FrontTx, row store.Schedule) (chat.RequestID, error) {
	readiness, err := s.readinessOf(tx, row)
	switch {
	case err != nil:
		return "", err
	case readiness.isPrevented():
		return "", readiness.obstacle
	case readiness.lastIsUnfinished:
		return "", errBusy
	}
	return startRun(tx, row, readiness, runTitle(row).Add(chat.SayRunOnDemand, maker(row)))
}
