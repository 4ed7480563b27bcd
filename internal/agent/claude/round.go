package claude

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
)

// The bounds of the pause between two looks at something that gives no sign when it changes.
const (
	shortestPoll     = 5 * time.Millisecond
	shortestSlowPoll = 200 * time.Millisecond
	longestPoll      = time.Second
)

// waitPerPause makes a pause a quarter of the wait so far, within those bounds.
const waitPerPause = 4

// round is one call of Observe, as the parts of a driver see it.
type round struct {
	now time.Time
	// status is the pid file, which is zero while there is no usable one.
	status terminal.Status
	// statusSeenAt is when that status was first read. A wait for the records that follow a status counts from here,
	// since the status's own time is much earlier if Claude stalled before it wrote the file.
	statusSeenAt time.Time
	// exited says that the process has ended, or has been let go.
	exited bool
	// look reads the screen once in a round, so that hookAsker and dialogAsker see the same one.
	// Otherwise both could report a dialog that came between their looks.
	look   func() (terminal.Screen, error)
	report agent.Report
}

// wakeAt asks for another round at t, or sooner. A time that is not in the future is ignored.
func (r *round) wakeAt(t time.Time) {
	isSooner := r.report.Wake.IsZero() || t.Before(r.report.Wake)
	if t.After(r.now) && isSooner {
		r.report.Wake = t
	}
}

// poll asks for another round soon. The pause grows with the time that the wait has lasted.
func (r *round) poll(waitingSince time.Time) { r.pollAfter(shortestPoll, waitingSince) }

// pollSlowly is poll for a wait that a person or a stall has to end.
func (r *round) pollSlowly(waitingSince time.Time) { r.pollAfter(shortestSlowPoll, waitingSince) }

func (r *round) pollAfter(shortest time.Duration, waitingSince time.Time) {
	pause := r.now.Sub(waitingSince) / waitPerPause
	r.wakeAt(r.now.Add(min(max(pause, shortest), longestPoll)))
}

func (r *round) wakeAtOnce() { r.report.Wake = r.now }

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
