package agent

import "time"

// Glancer is a Driver that can tell, for a small part of the cost of Observe, that an idle agent is still idle.
type Glancer interface {
	// Glance reports whether the agent had nothing under way at the last Observe, and nothing has changed since.
	// If so, the driver counts it as having been seen at now. When in doubt, it reports false.
	Glance(now time.Time) (isUnchanged bool)
}
