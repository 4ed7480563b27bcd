package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	defaultGitTimeout = 10 * time.Second
	defaultGitOutput  = 1 << 20
	maxGitMessage     = 4 << 10
)

var (
	// ErrNotRepository says that a directory is in no git repository.
	ErrNotRepository = errors.New("not a git repository")
	// ErrTooMuchOutput says that git was stopped, since it printed more than was asked for.
	ErrTooMuchOutput = errors.New("git printed too much")
)

// gitOptions come before every command. Hooks and file monitors are programs that a
// repository names, and an agent that may edit files could have written them.
// The monitor is set to nothing, since git up to 2.35.1 takes "false" for the name of a program.
// Filters stay on: without them, the files of Git LFS would be neither written nor compared correctly.
var gitOptions = []string{
	"--no-pager", "--no-optional-locks", "--literal-pathspecs",
	"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=", "-c", "core.quotePath=false",
}

// inheritedByGit is all that git gets of the daemon's environment, which may hold secrets.
var inheritedByGit = []string{"PATH", "HOME", "XDG_CONFIG_HOME", "TMPDIR"}

// Git is the one way to run git: with no shell, no prompt, no pager and no hooks, in English,
// for a bounded time and with a bounded output. Paths are taken literally, never as patterns.
type Git struct {
	Dir       string
	Timeout   time.Duration // 10 seconds if zero
	MaxOutput int           // in bytes; 1 MB if zero
	Env       []string      // further variables, as NAME=value
}

// GitError is a run of git that ended in failure. Its text is git's own.
type GitError struct {
	Status  int // -1 if a signal ended it
	Message string
}

func (e *GitError) Error() string { return e.Message }

// Is lets errors.Is find ErrNotRepository, for which git has no status of its own.
func (e *GitError) Is(target error) bool {
	return target == ErrNotRepository && strings.Contains(strings.ToLower(e.Message), "not a git repository")
}

// Run returns what git has printed, even with an error: with ErrTooMuchOutput, the first MaxOutput bytes.
// Without git the error is exec.ErrNotFound, and past the deadline context.DeadlineExceeded.
func (g Git) Run(ctx context.Context, args ...string) (string, error) {
	timeout := cmp.Or(g.Timeout, defaultGitTimeout)
	ctx, stop := context.WithTimeout(ctx, timeout)
	defer stop()
	output := &boundedBuffer{limit: cmp.Or(g.MaxOutput, defaultGitOutput), whenFull: stop}
	stderr := &boundedBuffer{limit: maxGitMessage, whenFull: func() {}}

	cmd := exec.CommandContext(ctx, "git", slices.Concat(gitOptions, []string{"-C", g.Dir}, args)...)
	cmd.Env = append(gitEnvironment(), g.Env...)
	cmd.Stdout = output
	cmd.Stderr = stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // no terminal to ask at, and its children stop with it
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	err := cmd.Run()

	printed := output.kept.String()
	var exit *exec.ExitError
	switch {
	case output.overflowed:
		return printed, ErrTooMuchOutput
	case err == nil:
		return printed, nil
	case ctx.Err() != nil:
		return printed, fmt.Errorf("git did not finish within %s: %w", timeout, ctx.Err())
	case errors.As(err, &exit):
		message := cmp.Or(strings.TrimSpace(stderr.kept.String()), "git: "+exit.String())
		return printed, &GitError{Status: exit.ExitCode(), Message: message}
	default:
		return printed, err
	}
}

// Line is Run for a command that prints one line. The line comes without its end.
func (g Git) Line(ctx context.Context, args ...string) (string, error) {
	printed, err := g.Run(ctx, args...)
	return strings.TrimSuffix(printed, "\n"), err
}

// indexPath is where the checkout has its index. That file may not exist yet.
func (g Git) indexPath(ctx context.Context) (string, error) {
	gitDir, err := g.Line(ctx, "rev-parse", "--absolute-git-dir")
	return filepath.Join(gitDir, "index"), err
}

// Branch is the branch that is checked out in dir, or the short name of the commit if no branch is.
func Branch(ctx context.Context, dir string) (string, error) {
	git := Git{Dir: dir}
	branch, err := git.Line(ctx, "branch", "--show-current")
	if err != nil || branch != "" {
		return branch, err
	}
	return git.Line(ctx, "rev-parse", "--short", "HEAD")
}

func gitEnvironment() []string {
	env := []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0"}
	for _, name := range inheritedByGit {
		value, isSet := os.LookupEnv(name)
		if isSet {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// boundedBuffer keeps the first bytes that are written to it, and drops the rest.
type boundedBuffer struct {
	limit      int
	whenFull   func()
	kept       bytes.Buffer
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	room := b.limit - b.kept.Len()
	b.kept.Write(p[:min(len(p), room)])
	if len(p) > room {
		b.overflowed = true
		b.whenFull()
	}
	return len(p), nil
}
