package terminal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/uuid"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/transcript"
)

// NewSessionID makes the id of a session that Claude is yet to start.
func NewSessionID() transcript.SessionID { return transcript.SessionID(uuid.NewString()) }

// Launcher starts and stops managed Claudes, on the state directory's own tmux server.
type Launcher struct {
	StateDir string
	// Self is the botmux executable, and Config its configuration file.
	Self, Config string
	Command      string
	Args         []string
	Env          []string
}

// Launch is what differs from one conversation to the next.
type Launch struct {
	// Name is the tmux session's.
	Name    string
	Dir     string
	Session transcript.SessionID
	// Resume says that the session's file exists.
	Resume bool
	Model  string
	// Attachments is a directory that Claude may read without asking.
	Attachments string
}

// order is what the pane's first process is to become. It travels in a file: on
// tmux's command line the environment's secrets would show, and might not fit.
type order struct {
	Dir       string
	Argv, Env []string
}

// Start launches Claude, or returns the one that an interrupted call left running.
// The terminal's process is the pane's, which may be a launcher of the operator's.
func (l Launcher) Start(ctx context.Context, launch Launch) (Terminal, error) {
	server := tmux.Private(l.StateDir)
	pane, found := l.find(ctx, launch.Name)
	if found && pane.Dead {
		if err := server.Kill(ctx, launch.Name); err != nil {
			return Terminal{}, err
		}
	}
	if !found || pane.Dead {
		file, err := l.writeOrder(launch)
		if err != nil {
			return Terminal{}, err
		}
		if pane, err = server.Start(ctx, launch.Name, l.Self, "launch", file); err != nil {
			return Terminal{}, err
		}
	}
	process, _ := Identify(pane.PID) // if it has ended already, the caller finds it dead
	return Terminal{Pane: pane.Pane, Instance: Instance{Process: process, ConfigDir: ConfigDir(l.Env)}}, nil
}

func (l Launcher) find(ctx context.Context, name string) (tmux.Listing, bool) {
	panes, _ := tmux.Private(l.StateDir).Panes(ctx) // if that was a stall and not an empty server, tmux refuses the name twice
	if i := slices.IndexFunc(panes, func(p tmux.Listing) bool { return p.Session == name }); i >= 0 {
		return panes[i], true
	}
	return tmux.Listing{}, false
}

// Unwatched reports whether it is certain that nobody has the session in their terminal.
func (l Launcher) Unwatched(ctx context.Context, name string) bool {
	pane, found := l.find(ctx, name)
	return found && !pane.Attached
}

// Stop closes the session, on which Claude ends.
func (l Launcher) Stop(ctx context.Context, name string) error {
	return tmux.Private(l.StateDir).Kill(ctx, name)
}

// Kill ends a managed Claude that did not heed Stop.
func (l Launcher) Kill(t Terminal) error {
	if t.Pane.Server != tmux.Private(l.StateDir) || !t.Alive() {
		return nil
	}
	return syscall.Kill(t.PID, syscall.SIGKILL)
}

func (l Launcher) writeOrder(launch Launch) (string, error) {
	argv, err := l.argv(launch)
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(order{Dir: launch.Dir, Argv: argv, Env: l.Env})
	if err != nil {
		return "", err
	}
	file := filepath.Join(l.StateDir, "launch-"+launch.Name+".json")
	return file, os.WriteFile(file, data, 0o600)
}

const briefing = `People reach you through a Lark chat, by way of botmux; their messages start with a tag like [lark:abc123], which you can ignore.
Your final answer of each turn is posted to the chat, and nothing else that you print is.
To hand over a file from below your working directory, or a short note in the middle of long work, run:
%s send [--file PATH] [--image PATH] [text]
That never replaces your final answer.`

func (l Launcher) argv(launch Launch) ([]string, error) {
	// Claude keeps only the last of a repeated flag, so the operator's are merged with ours.
	args, theirs := cutFlag(l.Args, "--settings")
	settings, err := hook.LaunchSettings(theirs, launch.Dir, hook.Command(l.Self, l.Config), launch.Attachments)
	if err != nil {
		return nil, fmt.Errorf("--settings in claude.args: %w", err)
	}
	file := filepath.Join(l.StateDir, "settings-"+launch.Name+".json")
	if err := os.WriteFile(file, settings, 0o600); err != nil {
		return nil, err
	}
	args, addition := cutFlag(args, "--append-system-prompt")
	if launch.Model != "" {
		args, _ = cutFlag(args, "--model")
		args = append(args, "--model", launch.Model)
	}
	session := "--session-id"
	if launch.Resume {
		session = "--resume"
	}
	return slices.Concat([]string{l.Command}, args, []string{
		session, string(launch.Session), "--settings", file,
		"--append-system-prompt", strings.TrimSpace(addition + "\n\n" + fmt.Sprintf(briefing, hook.ShellQuote(l.Self))),
	}), nil
}

// Tidy removes what Start left of a Claude that has ended.
func (l Launcher) Tidy(ctx context.Context, name string) {
	_ = l.Stop(ctx, name) // it may be gone already; if it stays, Start replaces it
	for _, file := range []string{"launch-", "settings-"} {
		_ = os.Remove(filepath.Join(l.StateDir, file+name+".json"))
	}
}

func cutFlag(args []string, flag string) (rest []string, value string) {
	for i := 0; i < len(args); i++ {
		if joined, ok := strings.CutPrefix(args[i], flag+"="); ok {
			value = joined
		} else if args[i] == flag && i+1 < len(args) {
			i++
			value = args[i]
		} else {
			rest = append(rest, args[i])
		}
	}
	return rest, value
}

// Exec replaces this process, the first of a new pane, with the Claude that file describes.
func Exec(file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var o order
	if err := errors.Join(json.Unmarshal(data, &o), os.Remove(file)); err != nil {
		return err
	}
	if err := os.Chdir(o.Dir); err != nil {
		return err
	}
	// The terminal is the pane, and neither the daemon's nor a tmux for Claude's tools to drive.
	// Without colours, a suggestion in the box could not be told from a draft.
	env := slices.DeleteFunc(o.Env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"TERM", "TMUX", "TMUX_PANE", "PWD", "COLUMNS", "LINES", "CLAUDECODE", "NO_COLOR"}, name)
	})
	path, err := exec.LookPath(o.Argv[0])
	if err != nil {
		return err
	}
	claude := exec.Cmd{Env: append(env, "TERM="+os.Getenv("TERM"), "PWD="+o.Dir)}
	return syscall.Exec(path, o.Argv, claude.Environ()) // of a repeated name, Environ keeps the last
}
