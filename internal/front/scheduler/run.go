package scheduler

import (
	"fmt"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/request"
	"github.com/botmux/botmux/internal/front/schedule"
	"github.com/botmux/botmux/internal/store"
)

// runIfDue starts a schedule's run or says why there is none, and sets the time of the next.
func (s Scheduler) runIfDue(tx *store.FrontTx, id chat.ScheduleID) error {
	now := s.now()
	row, err := tx.Schedules().WithID(id)
	if row == nil || !isDue(*row, now) { // someone has just deleted or paused it
		return err
	}
	rule, err := ruleOf(*row)
	if err != nil {
		return err
	}
	readiness, err := s.readinessOf(tx, *row)
	if err != nil {
		return err
	}
	if readiness.isPrevented() {
		return pauseFor(tx, *row, readiness.obstacle, now)
	}

	decision := schedule.Decide(rule, row.Due, now, readiness.lastIsUnfinished)
	if decision.Action == schedule.Skip {
		err = tellOfSkip(tx, *row, decision.For)
	} else {
		row.LastRun, err = startRun(tx, *row, readiness, runHeading(*row, decision, now))
	}
	if err != nil {
		return err
	}
	if decision.Next.IsZero() {
		return tx.Schedules().Delete(id)
	}
	row.Due = decision.Next
	return tx.Schedules().Save(*row)
}

func ruleOf(row store.Schedule) (schedule.Rule, error) {
	rule, err := schedule.ParseRule(row.Rule)
	if err != nil {
		return rule, fmt.Errorf("schedule %s is damaged: delete it, and make it again: %w", row.ID, err)
	}
	return rule, nil
}

// startRun sends the schedule's prompt as if its maker had written it at the schedule's place.
func startRun(tx *store.FrontTx, row store.Schedule, readiness readiness, heading chat.Reply) (chat.RequestID, error) {
	origin := &chat.Origin{Conversation: readiness.conversation}
	message := chat.Message{Chat: row.Chat, Direct: row.Direct, Root: row.Root, Text: row.Prompt, Origin: origin}
	return request.Add(tx, store.Request{Sender: row.Maker, Schedule: row.ID, Message: message}, heading)
}

// tellOfSkip posts once for each unfinished run, however many others are skipped for it.
func tellOfSkip(tx *store.FrontTx, row store.Schedule, skipped time.Time) error {
	key := chat.PostKey{Topic: chat.Topic(row.LastRun), Kind: chat.PostKind(chat.SayRunSkipped)}
	return tx.Outbox().Add(chat.Send(key, row.Place(), chat.Notice(chat.SayRunSkipped, number(row), chat.Arg{Time: skipped})))
}

func pauseFor(tx *store.FrontTx, row store.Schedule, why obstacle, now time.Time) error {
	row.State = store.SchedulePaused
	if err := tx.Schedules().Save(row); err != nil {
		return err
	}
	key := chat.PostKey{Topic: chat.Topic(fmt.Sprint(row.ID, "/", now.Unix())), Kind: chat.PostKind(chat.SayRunPrevented)}
	return tx.Outbox().Add(chat.Send(key, row.Place(), chat.Notice(chat.SayRunPrevented, number(row)).Add(why.inChat, maker(row))))
}
