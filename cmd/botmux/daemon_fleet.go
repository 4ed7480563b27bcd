package main

import (
	"errors"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/control"
)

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
	machines, machinesErr := control.MachinesIn(f.store.Front())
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
			machines, err := control.MachinesIn(f.store.Front())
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
