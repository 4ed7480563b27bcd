package transcript

import "time"

// milliseconds is a length of time, or a time counted from 1970. Claude Code writes fractions too.
type milliseconds float64

func (m milliseconds) duration() time.Duration { return time.Duration(m) * time.Millisecond }

// time is zero for 0.
func (m milliseconds) time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}

// timerReport is the part of a toolReport that tells of a timer.
type timerReport struct {
	// CronCreate. Older versions give neither NextRun nor MaxAge.
	Job         string       `json:"id"`
	JobSchedule string       `json:"humanSchedule"`
	Recurring   bool         `json:"recurring"`
	Durable     bool         `json:"durable"`
	NextRun     milliseconds `json:"nextFireAt"`
	MaxAge      milliseconds `json:"maxAgeMs"`
	// ScheduleWakeup.
	WakesAt milliseconds `json:"scheduledFor"`
}

// scheduleNews is nil unless the result is that of a task being scheduled.
func (r timerReport) scheduleNews() *scheduleNews {
	switch {
	case r.JobSchedule != "":
		return &scheduleNews{made: []scheduledTask{{ID: r.Job}}, report: r}
	case r.WakesAt != 0:
		return &scheduleNews{report: r}
	}
	return nil
}

// cronJob is a task that CronCreate has made.
type cronJob struct {
	ID        TimerID      `json:"id"`
	Cron      string       `json:"cron"`
	Prompt    string       `json:"prompt"`
	Recurring bool         `json:"recurring"`
	Created   milliseconds `json:"createdAt"`
	MaxAge    milliseconds `json:"maxAgeMs"`
}

// carriedTimers is what newer versions write of their timers after a /clear, a compaction or an Esc.
type carriedTimers struct {
	// Jobs are those of this session.
	Jobs      []cronJob
	HasWakeup bool
}
