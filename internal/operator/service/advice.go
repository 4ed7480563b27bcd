package service

import (
	"context"
	"errors"
	"fmt"

	"github.com/botmux/botmux/internal/operator/control"
)

// Explain adds to the error of a call to the daemon what to do about it, which depends on how that is run.
func (s Service) Explain(ctx context.Context, daemon control.Client, err error) error {
	switch {
	case errors.Is(err, control.ErrDown):
		return fmt.Errorf("%w: %s", err, s.adviceIfDown(ctx))
	case errors.Is(err, control.ErrFrozen):
		return fmt.Errorf("%w: %s", err, s.adviceIfFrozen(ctx, daemon))
	}
	return err
}

func (s Service) adviceIfDown(ctx context.Context) string {
	if !s.Exists(ctx) {
		return fmt.Sprintf("start it with %s or %s, or check --config", s.Command("run"), s.Command("service install"))
	}
	if err := s.checkUnit(ctx, s.Unit()); err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s is active, so state_dir has changed, or was moved, since it started: undo that, or run `%s`", s.Unit(), s.restartCommand())
}

func (s Service) adviceIfFrozen(ctx context.Context, daemon control.Client) string {
	pid, err := daemon.PID(ctx)
	switch {
	case err != nil:
		return "restart it; no agent is touched by that"
	case s.runsDaemon(ctx, pid):
		return fmt.Sprintf("systemd's watchdog restarts a frozen daemon within two minutes; or run `%s`, which touches no agent", s.restartCommand())
	}
	return fmt.Sprintf("if it was suspended, as by Ctrl+Z, run `kill -CONT %d`. "+
		"Otherwise `kill -QUIT %[1]d` ends it, with its stacks in the log, and touches no agent: then start it again", pid)
}

// AdviceIfOutdated says how to replace the daemon of this pid with the installed version.
func (s Service) AdviceIfOutdated(ctx context.Context, pid int) string {
	if s.runsDaemon(ctx, pid) {
		return "run " + s.Command("service install") + ", which restarts it and touches no agent"
	}
	return "stop it and start it again, which touches no agent"
}

// runsDaemon reports whether a daemon is the service's, and was not started by hand.
func (s Service) runsDaemon(ctx context.Context, pid int) bool {
	if !s.Exists(ctx) {
		return false
	}
	state, err := showUnit(ctx, s.Unit())
	return err == nil && state.PID == pid
}

func (s Service) restartCommand() string { return "systemctl --user restart " + s.Unit() }
