package tmux

import (
	"errors"
	"os/exec"
)

// IsRefusal reports whether tmux itself turned a command down, as it does if the
// server or the session is not there. After any other error, nothing is known.
func IsRefusal(err error) bool {
	exit, ended := errors.AsType[*exec.ExitError](err)
	return ended && exit.Exited()
}
