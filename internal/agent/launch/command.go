// Package launch runs an agent's program in a pane of the state directory's own tmux server, with no shell behind it.
package launch

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// Command is what a pane's first process has to run. It is handed over in a
// file, because on tmux's command line the environment's secrets would show.
type Command struct {
	Dir       string
	Argv, Env []string
}

// droppedVariables describe the daemon's terminal and not the pane, or would let an agent's tools drive
// botmux's tmux. NO_COLOR goes because without colours a suggestion in Claude's box looks like a draft.
var droppedVariables = []string{"TERM", "TMUX", "TMUX_PANE", "PWD", "COLUMNS", "LINES", "CLAUDECODE", "NO_COLOR"}

// WithoutTerminal returns an environment without what it says of the daemon's own terminal.
func WithoutTerminal(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(droppedVariables, name)
	})
}

// Exec replaces this process, the first of a new pane, with the Command in a file.
func Exec(file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var c Command
	if err := errors.Join(json.Unmarshal(data, &c), os.Remove(file)); err != nil {
		return err
	}
	if err := os.Chdir(c.Dir); err != nil {
		return err
	}
	path, err := exec.LookPath(c.Argv[0])
	if err != nil {
		return err
	}
	program := exec.Cmd{Env: append(WithoutTerminal(c.Env), "TERM="+os.Getenv("TERM"), "PWD="+c.Dir)}
	return syscall.Exec(path, c.Argv, program.Environ()) // of a repeated name, Environ keeps the last
}
