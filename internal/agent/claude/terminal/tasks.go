package terminal

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/proc"
)

// confirmGap lies between two presses of a key that Claude wants twice, so that it reads them as two.
const confirmGap = 200 * time.Millisecond

// StopSubagents stops all that run in the background.
func (t Terminal) StopSubagents(ctx context.Context) error {
	if err := t.Perform(ctx, keymap.StopAgents); err != nil {
		return err
	}
	if err := t.awaitRead(ctx); err != nil {
		return err
	}
	time.Sleep(confirmGap)
	return t.Perform(ctx, keymap.StopAgents)
}

// toolShellMark is in the command line of each shell that Claude's Bash tool starts, and not in a hook's or a server's.
const toolShellMark = "pwd -P >"

// StopShells asks the commands that Claude's Bash tool has started to end, with all that they have started.
// Claude has no key for that, and learns of it as of any command that ends.
func (i Instance) StopShells() error {
	var errs []error
	for _, child := range proc.Snapshot()[i.PID] {
		commandLine := strings.Join(child.Arguments(), " ")
		group, _ := syscall.Getpgid(child.PID)
		if strings.Contains(commandLine, toolShellMark) && group == child.PID {
			errs = append(errs, syscall.Kill(-group, syscall.SIGTERM))
		}
	}
	return errors.Join(errs...)
}
