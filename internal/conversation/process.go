package conversation

import (
	"slices"
	"time"
)

// Phase is where a conversation's process stands. Each phase is committed before it is brought about.
//
//	unopened ─► asleep ─► waking ─► starting ─► ready ─► in use
//	               ▲        ▲                              │
//	               │        └────────── restarting ◄───────┤
//	               └──────────────── falling asleep ◄──────┤
//	                              closed ◄── closing ◄─────┘
//
// A process that exits by itself leaves a managed conversation asleep, and an adopted one closed.
type Phase string

// The phases.
const (
	Unopened Phase = "unopened" // its first input has not been dealt with
	Asleep   Phase = "asleep"   // there is no process, and none is needed
	Waking   Phase = "waking"   // a process is needed; the directory and a slot come first
	Starting Phase = "starting"
	Ready    Phase = "ready" // the process runs, and has yet to take the input that it was launched for
	InUse    Phase = "in_use"

	FallingAsleep Phase = "falling_asleep"
	Restarting    Phase = "restarting"
	Closing       Phase = "closing"
	Closed        Phase = "closed"
)

const (
	// startTimeout is how long a process may take to be ready, not counting its questions.
	startTimeout = time.Minute
	// stopTimeout is how long a process may take to end before it is killed.
	stopTimeout = 5 * time.Second
	// retryPause is the time between two attempts to launch or to stop a process.
	retryPause = time.Second
)

// Process is the machine of a conversation's process.
type Process struct {
	Phase Phase

	// The timers are not stored. After a restart they begin anew.
	since       time.Time
	nextAttempt time.Time
}

// IsKnown reports whether p is one of the phases.
func (p Phase) IsKnown() bool {
	return slices.Contains([]Phase{Unopened, Asleep, Waking, Starting, Ready, InUse, FallingAsleep, Restarting, Closing, Closed}, p)
}

// HasSlot reports whether a managed conversation in this phase counts against the limit of running ones.
func (p Phase) HasSlot() bool { return Process{Phase: p}.exists() }

// NeedsSlot reports whether it has a slot, or waits for one.
func (p Phase) NeedsSlot() bool { return p == Waking || p.HasSlot() }

// IsLeavingSlot reports whether its slot is about to be free.
func (p Phase) IsLeavingSlot() bool { return p == FallingAsleep || p == Closing }

// exists reports whether there is a process, or may be one.
func (p Process) exists() bool { return p.Phase == Starting || p.takesInput() || p.isStopping() }

func (p Process) takesInput() bool { return p.Phase == Ready || p.Phase == InUse }

func (p Process) isComingUp() bool {
	return p.Phase == Waking || p.Phase == Starting || p.Phase == Restarting
}

func (p Process) isStopping() bool {
	return p.Phase == FallingAsleep || p.Phase == Restarting || p.Phase == Closing
}

func (p Process) isEnding() bool { return p.Phase == Closing || p.Phase == Closed }

func (p *Process) enter(phase Phase, now time.Time) { *p = Process{Phase: phase, since: now} }

// startTimers begins the timers of a process that was loaded from the store.
func (p *Process) startTimers(now time.Time) {
	if p.since.IsZero() {
		p.since = now
	}
}

func (p *Process) wake(now time.Time) {
	if p.Phase == Asleep {
		p.enter(Waking, now)
	}
}

func (p *Process) becomeReady(now time.Time) {
	if p.Phase == Starting {
		p.enter(Ready, now)
	}
}

func (p *Process) use(now time.Time) {
	if p.Phase == Ready {
		p.enter(InUse, now)
	}
}

// restart replaces the process, if there is one.
func (p *Process) restart(now time.Time) {
	if p.exists() {
		p.enter(Restarting, now)
	}
}

// exit moves on from a process that has ended.
func (p *Process) exit(adopted bool, now time.Time) {
	switch {
	case adopted, p.Phase == Closing:
		p.enter(Closed, now)
	case p.Phase == Restarting:
		p.enter(Waking, now)
	default:
		p.enter(Asleep, now)
	}
}

// extendStart gives a starting process its whole time again, since it has been waiting for an answer.
func (p *Process) extendStart(now time.Time) {
	if p.Phase == Starting {
		p.since = now
	}
}

func (p Process) startDeadline() time.Time { return p.since.Add(startTimeout) }
func (p Process) stopDeadline() time.Time  { return p.since.Add(stopTimeout) }

// mayAttempt reports whether it is time to launch or to stop the process, for the first time or again.
func (p Process) mayAttempt(now time.Time) bool { return !now.Before(p.nextAttempt) }

func (p *Process) attempt(now time.Time) { p.nextAttempt = now.Add(retryPause) }

func (p Process) nextAttemptAt() time.Time { return p.nextAttempt }
