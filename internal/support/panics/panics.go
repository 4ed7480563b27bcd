// Package panics keeps a bug in one piece of work from ending the whole daemon.
package panics

import (
	"fmt"
	"runtime/debug"
)

// AsError runs work, and returns a panic in it as an error. The error's first
// line names the panic, and the stack follows.
func AsError(work func() error) (err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			err = fmt.Errorf("a bug in botmux, please report it: panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
