package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/health"
	"github.com/botmux/botmux/internal/operator/metrics"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/support/retry"
)

// daemon is what botmux run runs: a host, which has this machine's conversations, and its upstream, which leads to the chat.
type daemon struct {
	common
	storage  *health.Storage
	reloader *reloader
	host     *host
	upstream upstream
}

// common is what all the parts of a daemon are given.
type common struct {
	config  config.Config
	store   *store.Store
	metrics *metrics.Metrics
	log     *zap.Logger
}

// part is a piece of the daemon that runs until ctx ends. An error ends the daemon.
type part = func(context.Context) error

// infallible makes a part of what cannot fail.
func infallible(run func(context.Context)) part {
	return func(ctx context.Context) error {
		run(ctx)
		return nil
	}
}

// upstream is a host's way to the chat: a front in the same process, or the link to one on another machine.
type upstream interface {
	parts() []part
	setAccess(config.Access)
	sweep() error
	// checkConnected fails if a message that came now would not reach a host.
	checkConnected() error
	// checkAlive fails only for what a restart would mend.
	checkAlive(context.Context) error
	// describe completes a status that has this machine's conversations. The query is the one that they were listed by.
	describe(*control.Status, chat.ListQuery) error
	addGauges()
}

// newDaemon wires the parts together. It starts nothing.
func newDaemon(cfg config.Config, st *store.Store, streams *convstream.Mending, log *zap.Logger) (*daemon, error) {
	storage, err := health.WatchStorage(st, filepath.Join(cfg.StateDir, store.FileName))
	if err != nil {
		return nil, err
	}
	keys, err := loadKeys(cfg, st.Front())
	if err != nil {
		return nil, err
	}
	cfg.Fleet.Name = cmp.Or(keys.Name, cfg.Fleet.Name)
	d := &daemon{common: common{config: cfg, store: st, metrics: metrics.New(), log: log}, storage: storage}
	d.host, err = newHost(d.common, streams)
	if err != nil {
		return nil, err
	}
	if cfg.Fleet.IsHost() {
		d.upstream = newRemoteFront(d.common, d.host, keys)
		return d, nil
	}
	d.upstream, err = newLocalFront(d.common, d.host, keys)
	return d, err
}

// loadKeys returns this machine's keys for the fleet. They are zero if there is no fleet.
func loadKeys(cfg config.Config, st store.Front) (fleet.Keys, error) {
	if cfg.Fleet.IsHost() {
		return fleet.HostKeys(cfg.FleetDir())
	}
	if err := fleet.CheckFront(cfg, st.Fleet()); err != nil {
		return fleet.Keys{}, err
	}
	if !cfg.Fleet.HasHosts() {
		return fleet.Keys{}, nil
	}
	return fleet.FrontKeys(cfg.FleetDir())
}

// errOnlyAtFront is for what needs Lark, or the other machines.
var errOnlyAtFront = errors.New("this machine is a host of a fleet: run this on its front")

// front returns the front in this process, or errOnlyAtFront if it is on another machine.
func (d *daemon) front() (*localFront, error) {
	if f, isLocal := d.upstream.(*localFront); isLocal {
		return f, nil
	}
	return nil, errOnlyAtFront
}

// sweepRegularly cleans up at the start, and then often enough for limits.retention.
func (d *daemon) sweepRegularly(ctx context.Context) {
	retention := d.config.Limits.Retention.Duration
	interval := min(max(retention/2, time.Second), time.Hour)
	for {
		err := errors.Join(d.host.bridge.Sweep(ctx), d.upstream.sweep(), d.host.streams.DeleteDamaged(time.Now().Add(-retention)))
		if err != nil && ctx.Err() == nil {
			d.log.Warn("cleaning up failed, and will be tried again", zap.Error(err))
		}
		if err := retry.Sleep(ctx, interval); err != nil {
			return
		}
	}
}
