package transcript

import (
	"strings"
	"time"
)

// scheduledTask is a prompt that Claude Code submits at a set time. Either field may be unknown.
type scheduledTask struct {
	ID     string `json:"id"`
	Prompt string `json:"prompt"`
}

// wakeupID serves as the id of every task that ScheduleWakeup makes. Their own ids are not written when they
// are made, and their prompts may be rewritten. They are never durable.
const wakeupID = "loop_wakeup"

// scheduleNews is what one record says about scheduled tasks.
type scheduleNews struct {
	// made are tasks of this very process.
	made []scheduledTask
	// isFiring says that a task is due. Its prompt follows when Claude is free.
	isFiring bool
	// runs is set if the record is a task's prompt. Older versions do not mark that: they give mayRun.
	runs, mayRun *scheduledTask
	// report is set in the result of a call that has set a timer.
	report  timerReport
	carried *carriedTimers
}

// news is zero for a record that says nothing of scheduled tasks.
func (r Record) news() scheduleNews {
	if r.schedule == nil {
		return scheduleNews{}
	}
	return *r.schedule
}

// MayBeScheduled reports whether r is, or could be, the prompt of a scheduled task.
func (r Record) MayBeScheduled() bool { return r.news().runs != nil || r.news().mayRun != nil }

func (r Record) isFiring() bool { return r.news().isFiring }

// scheduledTask is the task whose prompt r is known to be, or nil.
func (r Record) scheduledTask() *scheduledTask { return r.news().runs }

// missedNotice opens the prompt in which a starting Claude is told of the tasks that nobody was there to run.
const missedNotice = "The following one-shot scheduled task"

// Firings recognises the prompts of scheduled tasks in versions of Claude Code that do not mark them.
// It takes a file's records from the start. The zero value is ready for that.
type Firings struct {
	// due counts the firings whose prompt has not come yet.
	due int
	// inTurn says that a turn has begun, so that an unmarked text is a part of it, such as the body of a skill.
	inTurn bool
	// lastReply is when the model last wrote something.
	lastReply time.Time
}

// Mark takes the next record and returns it. The prompt of a scheduled task comes back with OriginAuto.
func (f *Firings) Mark(r Record) Record {
	if r.schedule != nil {
		r = f.markNews(r)
	}
	switch r.Kind {
	case KindPrompt:
		if !r.IsLateFor(f.lastReply) {
			f.inTurn = r.Origin != OriginAuto || strings.HasPrefix(r.Text, "/")
		}
	case KindReply:
		f.inTurn = true
		f.lastReply = r.Time
	case KindToolResult:
		f.inTurn = true
	case KindTurnEnd, KindError, KindInterrupt:
		f.inTurn = false
	default:
	}
	return r
}

func (f *Firings) markNews(r Record) Record {
	news := *r.schedule
	switch {
	case news.isFiring:
		f.due++
		f.inTurn = false // tasks fire only while Claude is idle, and not every turn has a closing record
	case news.runs != nil:
		f.due = max(f.due-1, 0)
	case news.mayRun == nil: // the record is no prompt
	case strings.HasPrefix(news.mayRun.Prompt, missedNotice):
		r.schedule = &scheduleNews{runs: news.mayRun}
	case f.due > 0 && !f.inTurn:
		f.due--
		r.schedule = &scheduleNews{runs: news.mayRun}
		r.Origin = OriginAuto
	}
	return r
}
