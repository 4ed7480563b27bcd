//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/botmux/botmux/internal/sandbox/rig"
)

const (
	// peoplePerMachine have one of each kind of place among them.
	peoplePerMachine = 5
	longAbsence      = 130 * time.Second
)

var fleetFaults = []fault{hostKilled, partition, hostGone, brokerWiped}

// machineOf is the hosts in turn, and the front for the people who are left over.
func (w *world) machineOf(person int) *machine {
	if host := person / peoplePerMachine; host < w.hosts {
		return w.machines[1+host]
	}
	return w.machine
}

// machineAt is where a place's conversation runs.
func (w *world) machineAt(place placeName) *machine {
	var person int
	_, _ = fmt.Sscanf(string(place), "p%d", &person) // the neighbour has no place, and any machine will do for it
	return w.machineOf(person)
}

// openFleet ties the group of each host's people to a project on that host.
func (w *world) openFleet() {
	var projects []string
	for number := range w.hosts {
		projects = append(projects, fmt.Sprintf(`{name = "project%d", machine = "host%[1]d", chats = %s}`, number, rig.List(groupOf(number*peoplePerMachine))))
	}
	w.Config["projects"] = "[" + strings.Join(projects, ", ") + "]"
	w.Config["fleet.listen"] = strconv.Quote(frontAddress + ":4222")
}

// addHost joins a machine for the person who has its direct chat. Only the bot's owner may approve there.
func (w *world) addHost(ctx context.Context, number int) (err error) {
	m := &machine{name: machineName(fmt.Sprint("host", number)), crash: make(chan struct{})}
	m.network, err = newNetwork(number)
	if err != nil {
		return err
	}
	token, err := w.Invite("--name", string(m.name), "--owner", string(userOf(number*peoplePerMachine)))
	if err != nil {
		return err
	}
	return m.within(func() error {
		m.Rig, err = w.NewHost()
		if err != nil {
			return err
		}
		w.machines = append(w.machines, m)
		if err := m.Join(token); err != nil {
			return err
		}
		for _, key := range []string{"access.owners", "access.users", "limits.max_running", "claude.args"} {
			m.Config[key] = w.Config[key]
		}
		m.Config["projects"] = fmt.Sprintf(`[{name = "project%d", dir = "work"}]`, number)
		return m.Start(ctx)
	})
}

// cutCable partitions a host from the front, at times for long enough to count as away.
func (s *saboteur) cutCable(ctx context.Context, m *machine, length time.Duration) {
	m.cable.Lock()
	defer m.cable.Unlock()
	defer s.beginOn(m, hostAway)()
	s.fail(m.network.unplug())
	sleep(ctx, length)
	s.fail(m.network.plugIn())
}

func (s *saboteur) partition(m *machine) func(context.Context, *dice) bool {
	return func(ctx context.Context, d *dice) bool {
		s.cutCable(ctx, m, d.upTo(pick(d, time.Second, time.Second, 6*time.Second, 20*time.Second)))
		return true
	}
}

// leaveForMinutes takes each of two hosts away once: one from its network, while its Claudes work on, and one with its daemon down.
// Each absence begins with a lull, since in the storm the front seldom lives long enough to miss a host.
func (s *saboteur) leaveForMinutes(ctx context.Context, d *dice) {
	var absences sync.WaitGroup
	defer absences.Wait()
	if !sleep(ctx, 2*longStall+usualStall+d.upTo(longStall)) {
		return
	}
	defer s.beginLull()()
	first := d.below(s.hosts)
	unplugged, down := s.machines[1+first], s.machines[1+(first+1)%s.hosts]
	absences.Go(func() {
		s.cutCable(ctx, unplugged, longAbsence)
		s.count(hostGone)
	})
	absences.Go(func() {
		down.daemon.Lock()
		defer down.daemon.Unlock()
		s.restart(ctx, down, longAbsence)
		s.count(hostGone)
	})
	sleep(ctx, 2*longStall)
}

// wipeBroker deletes all that the broker has stored, whether or not it is running just now.
func (s *saboteur) wipeBroker(context.Context, *dice) bool {
	return os.RemoveAll(filepath.Join(s.StateDir, "fleet", "broker")) == nil // it fails if the broker writes meanwhile
}

func (p plan) kindsOfFault() []fault {
	if p.hasCodex() {
		return codexFaults
	}
	if p.hosts > 0 {
		return slices.Concat(allFaults, fleetFaults)
	}
	return allFaults
}
