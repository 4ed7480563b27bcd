package agent

import "time"

// Timer is a prompt that the agent has scheduled for itself. It runs only while the agent's process does.
type Timer struct {
	// Prompt may be cut short.
	Prompt string
	// Due is about when it runs next, or zero if that is not known.
	Due     time.Time
	Repeats bool
	// Returns says of a process that has exited that a Launch in the same session sets the timer again,
	// unless its time is over by then.
	Returns bool
}
