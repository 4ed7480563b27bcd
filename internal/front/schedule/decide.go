package schedule

import "time"

// lateAfter is how long after its time a run still counts as punctual.
const lateAfter = time.Minute

// Action is what to do about a schedule that is due.
type Action string

// The actions.
const (
	Run     Action = "run"
	RunLate Action = "run_late" // run, and say that it is late
	Skip    Action = "skip"     // the last run is unfinished
)

// Decision settles every time of a schedule that has passed, with one run at most.
type Decision struct {
	Action Action
	// For is the time that this run stands for: the latest that has passed.
	For time.Time
	// Missed counts the earlier times that have passed, and get no run.
	Missed int
	// Next is zero if the schedule is over.
	Next time.Time
}

// Decide says what to do at now about a schedule whose next run was set for due, which is not after now.
// now is in the configured zone, and so are the times of the decision.
func Decide(r Rule, due, now time.Time, lastIsUnfinished bool) Decision {
	decision := Decision{For: due.In(now.Location())}
	for run := range r.timing.runsAfter(decision.For) {
		if run.After(now) {
			decision.Next = run
			break
		}
		decision.For = run
		decision.Missed++
	}
	switch {
	case lastIsUnfinished:
		decision.Action = Skip
	case now.Sub(decision.For) > lateAfter:
		decision.Action = RunLate
	default:
		decision.Action = Run
	}
	return decision
}
