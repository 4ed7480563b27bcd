package rotation

import "time"

// writeLag allows for Claude stamping a record before it writes it. The new file's first prompt
// can therefore be a little older than the old file's last write.
const writeLag = 250 * time.Millisecond

// Times is what is known, at a switch, of when our process left the old file.
type Times struct {
	Now time.Time
	// Confirmed is when the pid file last named the old session.
	Confirmed time.Time
	// Written is the old file's last write. Claude adds a line to a file when it leaves it.
	Written time.Time
	// LastRead is the newest time stamp in the old file. History that a fork has copied is never newer.
	LastRead time.Time
	// FirstStamp is the first stamp of the new file.
	FirstStamp time.Time
}

// Boundary returns the time at which our process moved to the new file.
// Records in that file that are stamped up to this time are history, and must not be answered.
func Boundary(rule Rule, t Times) time.Time {
	movedAt := t.Written
	switch rule {
	case RulePidFile, RuleHook:
		movedAt = later(movedAt, t.Confirmed)
	case RuleFingerprint, RuleTask, RuleExact:
		// The pid file is stale, so the move may have been long ago. A file that was created since then
		// is all ours. In an older file, our process's turns cannot be told from an earlier writer's.
		if !WasMadeSince(t.FirstStamp, movedAt) {
			movedAt = t.Now
		}
	case RuleNewest:
	}
	if movedAt.IsZero() { // the old file was never made
		movedAt = t.Now
	}
	return later(movedAt.Add(-writeLag), t.LastRead)
}

// WasMadeSince reports whether a file with this first stamp was made after the last write to the old one.
// A fork is not, since it starts with a copy of older records.
func WasMadeSince(firstStamp, oldWritten time.Time) bool {
	return !firstStamp.Before(oldWritten.Add(-writeLag))
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
