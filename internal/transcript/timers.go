package transcript

import (
	"cmp"
	"slices"
	"time"

	"github.com/robfig/cron/v3"
)

// TimerID names a timer. That of a wake-up is always the same, since each replaces the last.
type TimerID string

// Timer is a scheduled task that one Claude process holds in its memory. Its field tags are part of the state format.
type Timer struct {
	ID TimerID `json:"id"`
	// Prompt is only the start of a long one.
	Prompt string `json:"prompt"`
	// Due is when it runs next, or zero if its cron line cannot be read. Claude may be half an hour later.
	Due time.Time `json:"due,omitzero"`
	// Cron and Expires are set if it repeats. Its first run after Expires is its last.
	Cron    string    `json:"cron,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

const (
	// usualLife is how long a timer goes on repeating, if Claude Code does not record that.
	usualLife = 7 * 24 * time.Hour
	// earliestRun and latestRun are how far from its time an idle Claude may run a timer, to spread the load.
	earliestRun = 2 * time.Minute
	latestRun   = 35 * time.Minute
)

// Repeats reports whether the timer has more than one run.
func (t Timer) Repeats() bool { return t.Cron != "" }

// isRunBy reports whether a task that runs at some time is this timer. Older versions give only its prompt.
func (t Timer) isRunBy(task scheduledTask, at time.Time) bool {
	if task.ID != "" {
		return t.ID == TimerID(task.ID)
	}
	return t.Prompt == timerPrompt(task.Prompt) && t.Due.Before(at.Add(earliestRun))
}

func timerPrompt(prompt string) string { return clip(Normalise(prompt), maxTaskName) }

// Timers follows the timers of one Claude process through its transcripts. They outlive a /clear.
//
// Only Pending needs saving. After a restart, feed it the records from the start of the open
// turn: those that it has already seen lead to the same timers again.
type Timers struct {
	// Zone is the one in which Claude reads its cron lines.
	Zone *time.Location
	// Pending is oldest first.
	Pending []Timer
	// calls are the tool calls that await their result.
	calls []ToolCall
}

// After returns the timers as they are after the next record, which Schedule has sifted. It does not modify t.
func (t Timers) After(r Record) Timers {
	for _, call := range t.calls {
		hasSucceeded := func(result ToolResult) bool { return result.Call == call.ID && !result.Failed }
		if slices.ContainsFunc(r.Results, hasSucceeded) {
			t = t.afterCall(call, r)
		}
	}
	if task := r.scheduledTask(); task != nil {
		t = t.afterRun(*task, r.Time)
	}
	carried := r.news().carried
	isWakeupCancelled := carried != nil && !carried.HasWakeup // by Esc
	if isWakeupCancelled {
		t = t.without(wakeupID)
	}
	t.calls = OpenCallsAfter(t.calls, r)
	return t
}

// afterCall takes a tool call that has succeeded, with the record of its result.
func (t Timers) afterCall(call ToolCall, result Record) Timers {
	var input struct {
		ID     TimerID `json:"id"`
		Cron   string  `json:"cron"`
		Prompt string  `json:"prompt"`
	}
	report := result.news().report
	switch call.Name {
	case "CronCreate":
		if report.Job == "" || report.Durable { // a durable task is kept in a file, not by this process
			return t
		}
		decodeInput(call, &input)
		job := cronJob{ID: TimerID(report.Job), Cron: input.Cron, Prompt: input.Prompt, Recurring: report.Recurring, MaxAge: report.MaxAge}
		timer := job.timer(result.Time.In(t.Zone))
		timer.Due = cmp.Or(report.NextRun.time(), timer.Due)
		return t.with(timer)
	case "CronDelete":
		decodeInput(call, &input)
		return t.without(input.ID)
	case "ScheduleWakeup":
		if report.WakesAt == 0 { // it was told to stop
			return t.without(wakeupID)
		}
		decodeInput(call, &input)
		return t.with(Timer{ID: wakeupID, Prompt: timerPrompt(input.Prompt), Due: report.WakesAt.time()})
	}
	return t
}

func (t Timers) afterRun(task scheduledTask, at time.Time) Timers {
	i := slices.IndexFunc(t.Pending, func(timer Timer) bool { return timer.isRunBy(task, at) })
	if i < 0 {
		return t
	}
	timer := t.Pending[i]
	isLastRun := !timer.Repeats() || !at.Before(timer.Expires)
	if isLastRun {
		return t.without(timer.ID)
	}
	timer.Due = nextCronTime(timer.Cron, at.In(t.Zone))
	return t.with(timer)
}

// AfterRest drops the timers whose last run should have come while Claude was idle. Not every end leaves a record.
func (t Timers) AfterRest(since, now time.Time) Timers {
	if now.Sub(since) < latestRun {
		return t
	}
	t.Pending = without(t.Pending, func(timer Timer) bool {
		lastRun := timer.Due
		if timer.Repeats() {
			lastRun = cmp.Or(nextCronTime(timer.Cron, timer.Expires.In(t.Zone)), timer.Expires)
		}
		return !lastRun.IsZero() && now.Sub(lastRun) > latestRun
	})
	return t
}

// with adds a timer, or puts it in the place of the one with its id.
func (t Timers) with(timer Timer) Timers {
	t.Pending = slices.Clone(t.Pending)
	if i := slices.IndexFunc(t.Pending, func(known Timer) bool { return known.ID == timer.ID }); i >= 0 {
		t.Pending[i] = timer
	} else {
		t.Pending = append(t.Pending, timer)
	}
	return t
}

func (t Timers) without(id TimerID) Timers {
	t.Pending = without(t.Pending, func(timer Timer) bool { return timer.ID == id })
	return t
}

// timer returns the timer of a job that was made at some time, in Claude's zone.
func (j cronJob) timer(made time.Time) Timer {
	timer := Timer{ID: j.ID, Prompt: timerPrompt(j.Prompt), Due: nextCronTime(j.Cron, made)}
	if j.Recurring {
		timer.Cron = j.Cron
		timer.Expires = made.Add(cmp.Or(j.MaxAge.duration(), usualLife)).UTC()
	}
	return timer
}

// nextCronTime returns the first time of a cron line after a time and in its zone, or zero if the line cannot be read.
func nextCronTime(line string, after time.Time) time.Time {
	// The library panics at "TZ=" with nothing after it.
	schedule, err := cron.ParseStandard(line + " ")
	if err != nil {
		return time.Time{}
	}
	return schedule.Next(after).UTC()
}
