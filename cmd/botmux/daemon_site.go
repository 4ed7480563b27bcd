package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/operator/web"
)

// pingTimeout is how long the router has to show that it is alive.
const pingTimeout = 5 * time.Second

// newSite wires the HTTP side to the daemon.
func (d *daemon) newSite(streams web.Streams) *web.Server {
	d.metrics.Gauge("botmux_outbox_depth", "Posts that are not delivered yet.", d.outboxDepth)
	d.metrics.Gauge("botmux_lark_calls_this_month", "Calls that Lark has answered in this calendar month, across restarts.", d.callsThisMonth)
	return web.New(web.Options{
		Token:         d.config.HTTP.Token,
		Streams:       streams,
		Metrics:       d.metrics.Handler(),
		Conversations: d.listForSite,
		Health:        d.checkHealthy,
		Log:           d.log,
	})
}

func (d *daemon) outboxDepth() float64 {
	backlog, err := d.store.Backlog()
	if err != nil {
		d.log.Warn("the outbox cannot be read", zap.Error(err))
	}
	return float64(backlog.Waiting)
}

func (d *daemon) callsThisMonth() float64 {
	_, calls := d.calls.ThisMonth()
	return float64(calls)
}

func (d *daemon) listForSite() []web.Conversation {
	all, err := d.bridge.Status()
	if err != nil {
		d.log.Warn("the conversations cannot be read", zap.Error(err))
	}
	var list []web.Conversation
	for _, c := range all {
		list = append(list, web.Conversation{ID: c.Summary.ID, State: string(c.Summary.State), Workdir: c.Summary.Workdir, Pane: c.Process.Pane})
	}
	return list
}

// checkHealthy fails if a message that came now would not be answered.
func (d *daemon) checkHealthy() error {
	failures := d.storage.Failures()
	if link := d.lark.Link(); !link.Connected {
		failures = append(failures, fmt.Errorf("not connected to Lark: %s", link.Problem))
	}
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	return errors.Join(append(failures, d.checkAlive(ctx))...)
}

// checkAlive fails only for what a restart would mend, since systemd's watchdog goes by it.
func (d *daemon) checkAlive(ctx context.Context) error {
	return errors.Join(d.front.CheckAlive(ctx), d.bridge.CheckAlive())
}
