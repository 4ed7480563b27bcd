package main

import (
	"context"
	"fmt"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/link"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/control"
)

// remoteFront is the link to a front on another machine.
type remoteFront struct {
	common
	member *fleet.Member
}

func newRemoteFront(c common, own link.Host, keys fleet.Keys) *remoteFront {
	options := fleet.MemberOptions{Config: c.config, Keys: keys, Store: c.store.Host(), Host: own, Release: ownVersion(), Log: c.log}
	return &remoteFront{common: c, member: fleet.NewMember(options)}
}

func (r *remoteFront) parts() []part                    { return []part{r.member.Run} }
func (r *remoteFront) setAccess(access config.Access)   { r.member.SetAccess(access) }
func (r *remoteFront) sweep() error                     { return nil }
func (r *remoteFront) checkAlive(context.Context) error { return nil }

func (r *remoteFront) checkConnected() error {
	if status := r.member.Status(); !status.Connected {
		return fmt.Errorf("not connected to the front: %s", status.Problem)
	}
	return nil
}

func (r *remoteFront) describe(status *control.Status, _ chat.ListQuery) error {
	status.Connection = control.Connection(r.member.Status())
	status.Fleet = &control.Fleet{
		Role:       control.RoleHost,
		Name:       r.config.Fleet.Name,
		Address:    fleet.WithoutPasswords(r.config.Fleet.Front),
		Connection: status.Connection,
	}
	waiting, err := r.store.Host().Uplink().Len()
	status.Backlog.Waiting = waiting
	return err
}

func (r *remoteFront) addGauges() {
	addConnectedGauge(r.common, r.member.Status)
	r.metrics.Gauge("botmux_fleet_updates_waiting", "Updates that the front has not committed yet.", func() float64 {
		waiting, err := r.store.Host().Uplink().Len()
		if err != nil {
			r.log.Warn("the uplink cannot be read", zap.Error(err))
		}
		return float64(waiting)
	})
}
