package front

import (
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

// destination is the machine that a message is for, with what its sender may do there.
type destination struct {
	route.Placement
	// role is what the sender may do there.
	role chat.Role
	// elsewhere is nil if the machine is the front's own and nothing stands in the way.
	elsewhere *route.Elsewhere
}

func (r *routing) findDestination() (destination, error) {
	machines, m := r.front.machines, r.message.Message
	cardsMachine, err := machines.of(r.tx.Fleet().FleetReader, r.message.OfferedBy)
	if err != nil {
		return destination{}, err
	}
	placement, err := r.findPlacement(cardsMachine)
	if err != nil {
		return destination{}, err
	}
	d := destination{Placement: placement}
	machine := placement.Machine
	d.role, err = machines.roleOn(r.tx, machine, m.Sender, m.Chat)

	// A host chooses the commands behind its own buttons, so those must reach neither the front nor another machine.
	leavesItsHost := cardsMachine.ID != chat.FrontMachine && cardsMachine.ID != machine.ID
	switch {
	case placement.Obstacle.Say != "":
		d.elsewhere = &route.Elsewhere{Obstacle: placement.Obstacle}
	case leavesItsHost:
		d.elsewhere = &route.Elsewhere{Obstacle: chat.SayOtherMachinesCard.With(chat.Text(cardsMachine.Name))}
	case !machine.Presence.IsMember():
		d.elsewhere = &route.Elsewhere{Obstacle: chat.SayMachineLeft.With(chat.Text(machine.Name))}
	case r.command.Verb == chat.VerbAgent && machine.PredatesAgents():
		d.elsewhere = &route.Elsewhere{Obstacle: chat.SayNoAgentChoice.With(chat.Text(machine.Name))}
	case machine.ID != chat.FrontMachine:
		d.elsewhere = &route.Elsewhere{Name: machine.Name, Role: d.role}
	}
	return d, err
}

func (r *routing) findPlacement(cardsMachine chat.Machine) (p route.Placement, err error) {
	cfg, machines, rows := r.front.options.Config, r.front.machines, r.tx.Fleet().FleetReader
	p = route.Placement{Machine: machines.own(), Command: r.command, Pick: r.message.Pick}
	switch {
	case r.command.Verb.Rules().Scope == chat.ScopeFront:
		return p, nil
	case r.binding.IsOpen(), r.binding != nil && r.command.Verb == chat.VerbReopen:
		p.Machine, err = machines.withID(rows, r.binding.Machine)
		return p, err
	}
	m := r.message.Message
	chatProject, err := projectOfChat(r.tx, r.front.options.Config.Projects, r.route.To.Chat)
	p.Project = m.Origin.StartingProject(chatProject)
	if err != nil || !cfg.Fleet.HasHosts() {
		return p, err
	}

	opening := route.Opening{
		Person:      m.Sender,
		Chat:        m.Chat,
		Command:     r.command,
		Pick:        r.message.Pick,
		ChatProject: p.Project,
		Origin:      r.adoptable.onlyMatch(),
	}
	// A click starts a new thread on the card's machine. It never moves a direct chat's own conversation there.
	if r.message.OfferedBy != "" && r.route.Way != route.ToDirect {
		opening.Origin = &cardsMachine
	}
	for _, project := range cfg.Projects {
		opening.Projects = append(opening.Projects, route.Project{Name: project.Name, Machine: project.Machine})
	}
	fleet, err := machines.all(rows)
	return fleet.Place(opening), err
}
