package claude

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// setTimers replaces the known timers, as for a new process. Claude is taken to be in the daemon's time zone.
func (rd *reader) setTimers(pending []transcript.Timer) {
	rd.timers = transcript.Timers{Zone: time.Local, Pending: pending}
	rd.saved.Timers = pending
}

// observeTimers reports the prompts that Claude has scheduled for itself.
func (rd *reader) observeTimers(r *round) {
	if r.status.State == terminal.Idle && !r.exited {
		rd.timers = rd.timers.AfterRest(r.status.Changed, r.now)
	}
	rd.saved.Timers = rd.timers.Pending

	var resumed []transcript.Timer
	if r.exited && len(rd.timers.Pending) > 0 {
		resumed = rd.timersOnResuming(r.now)
	}
	for _, timer := range rd.timers.Pending {
		r.report.Timers = append(r.report.Timers, agent.Timer{
			Prompt:  timer.Prompt,
			Due:     timer.Due,
			Repeats: timer.Repeats(),
			Returns: slices.ContainsFunc(resumed, func(other transcript.Timer) bool { return other.ID == timer.ID }),
		})
	}
}

// timersOnResuming returns the timers that a Claude would have if it resumed the session now.
func (rd *reader) timersOnResuming(now time.Time) []transcript.Timer {
	resumption := transcript.NewResumption(time.Local)
	_, err := follow.Skim(rd.saved.Cursor.Path, 0, func(record transcript.Record) bool {
		resumption.Add(record)
		return true
	})
	if err != nil {
		rd.log.Warn("the transcript cannot be read, so Claude may be put to sleep with prompts scheduled", zap.Error(err))
	}
	return resumption.TimersAt(now)
}
