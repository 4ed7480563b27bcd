// Package wakeup tells a goroutine that there may be something new to look at.
package wakeup

// Signal is received from by the goroutine that waits. It carries no news, and
// several wake-ups that have not been received yet count as one.
type Signal chan struct{}

// New returns a signal that has not been raised.
func New() Signal { return make(Signal, 1) }

// Raise wakes the goroutine, now or when it next waits. It never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
