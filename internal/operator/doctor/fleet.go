package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/store"
)

func checkMembership(report reporter, cfg config.Config) {
	keys, err := fleet.HostKeys(cfg.FleetDir())
	report.result("fleet keys", err, "this machine has joined as "+keys.Name)
}

// checkJoined fails if the front would refuse to start because of the machines that have joined it. Otherwise it reports nothing.
func checkJoined(report reporter, cfg config.Config) {
	st, err := store.OpenForReading(cfg.StateDir)
	if err != nil {
		return // the check of the database has said what there is to say
	}
	defer st.Close() //nolint:errcheck // it was only read
	if err := fleet.CheckFront(cfg, st.Front().Fleet()); err != nil {
		report.fail("machines", err.Error())
	}
}

// checkFleet judges what a running daemon says of its fleet.
func checkFleet(report reporter, cfg config.Config, status control.Status) {
	f := status.Fleet
	switch {
	case f == nil:
		return
	case !f.Connection.Connected:
		report.fail("fleet", f.Connection.Problem)
	case status.IsHost():
		report.pass("fleet", fmt.Sprintf("connected to the front at %s; updates on their way: %d", f.Address, status.Backlog.Waiting))
	default:
		report.pass("fleet", "machines connect to "+f.Address)
	}
	if !status.IsHost() {
		checkMachines(report, cfg, f.Machines)
	}
}

// checkMachines only warns: a laptop may well be asleep, and the others work meanwhile.
func checkMachines(report reporter, cfg config.Config, machines []control.Machine) {
	var warnings []string
	for _, m := range machines {
		if m.Presence != chat.Online {
			warnings = append(warnings, fmt.Sprintf("%s is %s; messages and clicks that wait for it: %d", m.Name, m.DescribePresence(), m.Waiting))
		}
	}
	for _, project := range cfg.Projects {
		_, isOwn := cfg.OwnProjects().Named(project.Name)
		if !isOwn && !isOnItsMachine(project, machines) {
			warnings = append(warnings, fmt.Sprintf("no machine called %s has the project %s: join it, and add the project to its own configuration", project.Machine, project.Name))
		}
	}
	if len(warnings) > 0 {
		report.warn("machines", strings.Join(warnings, "\n"))
		return
	}
	report.pass("machines", fmt.Sprintf("%d joined, none away", len(machines)))
}

// isOnItsMachine reports whether the machine that a project names has joined, and has a project of that name.
func isOnItsMachine(project config.Project, machines []control.Machine) bool {
	isItsName := func(name string) bool { return strings.EqualFold(name, project.Name) }
	return slices.ContainsFunc(machines, func(m control.Machine) bool {
		return strings.EqualFold(m.Name, project.Machine) && slices.ContainsFunc(m.Projects, isItsName)
	})
}
