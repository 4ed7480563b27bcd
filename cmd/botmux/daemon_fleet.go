package main

import (
	"context"
	"errors"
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
	options := fleet.MemberOptions{Config: c.config, Keys: keys, Store: c.store, Host: own, Release: ownVersion(), Log: c.log}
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

func (r *remoteFront) describe(status *control.Status, _ chat.ListQuery) (err error) {
	status.Connection = control.Connection(r.member.Status())
	status.Fleet = &control.Fleet{
		Role:       control.RoleHost,
		Name:       r.config.Fleet.Name,
		Address:    fleet.WithoutPasswords(r.config.Fleet.Front),
		Connection: status.Connection,
	}
	status.Backlog.Waiting, err = r.store.Uplink().Len()
	return err
}

func (r *remoteFront) addGauges() {
	addConnectedGauge(r.common, r.member.Status)
	r.metrics.Gauge("botmux_fleet_updates_waiting", "Updates that the front has not committed yet.", func() float64 {
		waiting, err := r.store.Uplink().Len()
		if err != nil {
			r.log.Warn("the uplink cannot be read", zap.Error(err))
		}
		return float64(waiting)
	})
}

func addConnectedGauge(c common, status func() fleet.Status) {
	const help = "1 if a front is connected to its broker, or a host to its front."
	c.metrics.Gauge("botmux_fleet_connected", help, func() float64 { return oneIf(status().Connected) })
}

func oneIf(isTrue bool) float64 {
	if isTrue {
		return 1
	}
	return 0
}

// describeFleet adds the other machines to a status, and their conversations.
func (f *localFront) describeFleet(status *control.Status, query chat.ListQuery) error {
	machines, machinesErr := control.MachinesIn(f.store)
	survey, surveyErr := f.front.ListElsewhere(query)
	status.Fleet = &control.Fleet{
		Role:       control.RoleFront,
		Name:       f.config.Fleet.Name,
		Address:    fleet.WithoutPasswords(f.config.Fleet.HostsURL()),
		Connection: control.Connection(f.hub.Status()),
		Machines:   machines,
		Unlisted:   survey.Unreached,
	}
	for _, answer := range survey.Answers {
		status.Unlisted += answer.Answer.List.More
		for _, summary := range answer.Answer.List.Conversations {
			status.Conversations = append(status.Conversations, describeSummary(summary, answer.Machine.Name))
		}
	}
	return errors.Join(machinesErr, surveyErr)
}

func (f *localFront) addFleetGauges() {
	addConnectedGauge(f.common, f.hub.Status)
	add := func(name, help string, valueOf func(control.Machine) float64) {
		f.metrics.GaugeByMachine(name, help, func() map[string]float64 {
			machines, err := control.MachinesIn(f.store)
			if err != nil {
				f.log.Warn("the machines cannot be read", zap.Error(err))
			}
			values := map[string]float64{}
			for _, m := range machines {
				values[m.Name] = valueOf(m)
			}
			return values
		})
	}
	add("botmux_fleet_machine_online", "1 if the machine can be reached.", func(m control.Machine) float64 { return oneIf(m.Presence == chat.Online) })
	add("botmux_fleet_inputs_waiting", "Inputs that the machine has not committed yet.", func(m control.Machine) float64 { return float64(m.Waiting) })
	add("botmux_fleet_conversations", "Open conversations on the machine.", func(m control.Machine) float64 { return float64(m.Conversations) })
}
