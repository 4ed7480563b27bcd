// Package selftest tries an installed agent with botmux, within a minute and at no cost.
//
// It runs a daemon of its own against the simulated Lark and the scripted model, and plays a
// person in the chat. The agent gets a throwaway HOME. Of the user's settings, Claude gets those
// for the display and the keys, and Codex none. All that outlasts a run is the record of its pass.
package selftest

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/selftest/passes"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

const (
	// runTimeout leaves time to report and to clean up within the minute.
	runTimeout = 50 * time.Second
	// checkTimeout is longer than the daemon takes to tell a thread why a message waits.
	checkTimeout = 20 * time.Second
)

// ErrInterrupted means that the caller ended the run, which then says nothing about the agent.
var ErrInterrupted = errors.New("the self-test was interrupted")

// Options say what is tested.
type Options struct {
	Agent chat.AgentName
	// Botmux is this executable. Command is the agent's: a path, or a name on PATH.
	Botmux, Command string
	// StateDir is where a pass is remembered.
	StateDir string
	// OnResult hears of each check as it ends.
	OnResult func(Result)
}

// Result is how one check went.
type Result struct {
	Check  string
	Passed bool
	// Text says what held, or else what went wrong and what was seen.
	Text string
}

// check is one step of the test. It returns a sentence on what held.
type check struct {
	name string
	run  func(context.Context) (string, error)
}

// run is one run of the test. Its checks fill it in as they go.
type run struct {
	Options
	subject    subject
	executable string
	version    agent.Version
	settings   settings
	model      *script
	rig        *rig.Rig
}

// Run runs the checks up to the first that fails, and returns the version that passed them.
// Its error says what to do.
func Run(ctx context.Context, options Options) (version agent.Version, err error) {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	r := &run{Options: options, subject: subjects[options.Agent], model: &script{}}
	defer func() { err = errors.Join(err, r.close()) }()

	find := check{string(r.Agent), r.findExecutable}
	failed := r.runChecks(ctx, nil, append([]check{find}, r.subject.preparations(r)...))
	switch {
	case isInterrupted(ctx):
		return r.version, ErrInterrupted
	case failed != "":
		return r.version, fmt.Errorf("the check %q failed, so %s was not tried", failed, r.subject.product)
	}

	p := &person{rig: r.rig, model: r.model, agent: r.Agent, version: r.version}
	failed = r.runChecks(ctx, p.evidence, r.subject.steps(p))
	switch {
	case isInterrupted(ctx):
		return r.version, ErrInterrupted
	case failed != "":
		return r.version, r.recordFailure(failed)
	}
	if err := passes.In(r.StateDir, r.Agent).Add(r.version); err != nil {
		return r.version, fmt.Errorf("every check passed, but that cannot be remembered: %w: mend state_dir", err)
	}
	return r.version, nil
}

func isInterrupted(ctx context.Context) bool { return errors.Is(ctx.Err(), context.Canceled) }

// runChecks returns the name of the first check that fails, or "". What evidence returns is added to a failure.
func (r *run) runChecks(ctx context.Context, evidence func() string, checks []check) (failed string) {
	for _, c := range checks {
		checkCtx, cancel := context.WithTimeout(ctx, checkTimeout)
		text, err := c.run(checkCtx)
		cancel()
		if isInterrupted(ctx) {
			return c.name
		}
		if err == nil {
			r.OnResult(Result{Check: c.name, Passed: true, Text: text})
			continue
		}
		text = err.Error()
		if evidence != nil {
			text += evidence()
		}
		r.OnResult(Result{Check: c.name, Text: text})
		return c.name
	}
	return ""
}

// findExecutable leaves a symlink as it is, since a version manager's shim goes by the name that it is called by.
func (r *run) findExecutable(ctx context.Context) (string, error) {
	path, err := exec.LookPath(r.Command)
	if err != nil {
		return "", fmt.Errorf("%w: install %s, or name it with --%s", err, r.subject.product, r.Agent)
	}
	r.executable, err = filepath.Abs(path)
	if err != nil {
		return "", err
	}
	r.version, err = r.subject.checkVersion(ctx, r.executable)
	return fmt.Sprintf("%s at %s", r.version, r.executable), err
}

const sandboxText = "a throwaway HOME, a scripted model and a simulated Lark"

// makeRig gives the run a rig with the one agent that the options name.
func (r *run) makeRig(options rig.Options) (err error) {
	if err := tmux.Check(); err != nil {
		return err
	}
	options.Botmux = r.Botmux
	options.Script = r.model.reply
	r.rig, err = rig.New(options)
	if err != nil {
		return fmt.Errorf("%w: set TMPDIR to a directory that you can write to", err)
	}
	return nil
}

// recordFailure takes back an earlier pass of this version, and returns an error with the advice.
func (r *run) recordFailure(failed string) error {
	record := passes.In(r.StateDir, r.Agent)
	lines := []string{fmt.Sprintf("%s %s failed the check %q.", r.subject.product, r.version, failed)}
	if record.Has(r.version) {
		lines = append(lines, "It has passed here before, so think of what has changed since. On a busy machine, try again.")
	}
	err := record.Remove(r.version)
	if len(r.settings.names()) > 0 {
		lines = append(lines, "One of your settings above may be the cause: `botmux doctor` names those that are known to stop botmux.")
	}
	last, found := record.Last()
	switch {
	case found:
		lines = append(lines, fmt.Sprintf("To go back to the last version that passed here, run `%s`.", r.subject.installCommand(last)))
	case r.version != r.subject.tested:
		lines = append(lines, fmt.Sprintf("To get the version that botmux is tested with, run `%s`.", r.subject.installCommand(r.subject.tested)))
	}
	lines = append(lines, fmt.Sprintf("A newer botmux may know this %s. If there is none, please report this output.", r.Agent.Title()))
	return errors.Join(errors.New(strings.Join(lines, "\n")), err)
}

func (r *run) close() error {
	if r.rig == nil {
		return nil
	}
	return r.rig.Close()
}
