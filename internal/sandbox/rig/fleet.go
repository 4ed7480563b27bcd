package rig

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/sandbox/ports"
	"github.com/botmux/botmux/internal/support/retry"
)

// FrontName is what the chat calls a rig that has a fleet.
const FrontName = "server"

// OpenFleet has the daemon take other machines on loopback, from its next start.
func (r *Rig) OpenFleet() error {
	address, err := ports.Free()
	r.Config["fleet.listen"] = strconv.Quote(address)
	r.Config["fleet.name"] = strconv.Quote(FrontName)
	return err
}

// Invite returns a token, as the operator gets one with these flags.
func (r *Rig) Invite(flags ...string) (string, error) {
	token, err := r.Command(append([]string{"fleet", "invite"}, flags...)...).Output()
	if failure, hasRun := errors.AsType[*exec.ExitError](err); hasRun {
		return "", fmt.Errorf("botmux fleet invite: %w\n%s", err, failure.Stderr)
	}
	return strings.TrimSpace(string(token)), err
}

// NewHost sets up another machine, with a HOME, a model and tmux servers of its own. It has yet to Join.
func (r *Rig) NewHost() (*Rig, error) { return newMachine(r.Options, r.Sim) }

// Join runs botmux join, and takes what that has written into Config.
func (r *Rig) Join(token string, flags ...string) error {
	join := r.Command(append([]string{"join", token, "--workdir", r.Workdir, "--claude", r.Claude, "--codex", r.Codex}, flags...)...)
	join.Env = append(slices.Clip(r.Env), "XDG_STATE_HOME="+r.Dir)
	if out, err := join.CombinedOutput(); err != nil {
		return fmt.Errorf("botmux join: %w\n%s", err, out)
	}
	cfg, err := config.Load(r.ConfigPath)
	r.StateDir = cfg.StateDir
	r.Config["state_dir"] = strconv.Quote(cfg.StateDir)
	r.Config["progress"] = strconv.Quote(cfg.Progress)
	r.Config["fleet.front"] = strconv.Quote(cfg.Fleet.Front)
	r.Config["access.owners"] = List(cfg.Access.Owners...)
	r.Config["limits.max_age"] = strconv.Quote(cfg.Limits.MaxAge.String())
	return err
}

func (r *Rig) awaitFront(ctx context.Context) error {
	for {
		status, _ := control.Client(r.StateDir).BriefStatus(ctx) // it may not listen yet
		if status.Connection.Connected {
			return nil
		}
		if err := retry.Sleep(ctx, 20*time.Millisecond); err != nil {
			return err
		}
	}
}
