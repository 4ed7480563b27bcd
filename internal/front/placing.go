package front

import (
	"cmp"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

// findMachine finds the machine that the message is for, and what its sender may do there.
// It returns nil if that is the front's own and nothing stands in the way.
func (r *routing) findMachine() (*route.Elsewhere, error) {
	machines, rows := r.front.machines, r.tx.Fleet().FleetReader
	origin, err := r.findOrigin()
	if err != nil {
		return nil, err
	}
	r.placement = route.Placement{Machine: machines.own(), Command: r.command, Pick: r.message.Pick}
	switch {
	case r.command.Verb.Rules().Scope == chat.ScopeFront:
	case r.binding.IsOpen():
		r.placement.Machine, err = machines.withID(rows, r.binding.Machine)
	default:
		err = r.place(origin)
	}
	if err != nil {
		return nil, err
	}

	machine, m := r.placement.Machine, r.message.Message
	r.roleThere, err = machines.roleOn(r.tx, machine, m.Sender, m.Chat)
	// A host words its own buttons, so what they send must reach neither the front nor another machine.
	leavesItsHost := r.offeredBy != "" && origin.ID != chat.FrontMachine && origin.ID != machine.ID
	switch {
	case r.placement.Unknown != "":
		return &route.Elsewhere{Name: r.placement.Unknown, Obstacle: chat.SayUnknownMachine}, err
	case leavesItsHost:
		return &route.Elsewhere{Name: origin.Name, Obstacle: chat.SayOtherMachinesCard}, err
	case !machine.Presence.IsMember():
		return &route.Elsewhere{Name: machine.Name, Obstacle: chat.SayMachineLeft}, err
	case machine.ID != chat.FrontMachine:
		return &route.Elsewhere{Name: machine.Name, Role: r.roleThere}, err
	}
	return nil, err
}

// findOrigin returns the machine whose card has sent the message, or that had the conversation which it reopens, or nil.
func (r *routing) findOrigin() (*chat.Machine, error) {
	from := r.offeredBy
	if from == "" && r.command.Verb == chat.VerbReopen && r.binding != nil {
		from = r.binding.Conversation
	}
	if from == "" {
		return nil, nil
	}
	machine, err := r.front.machines.of(r.tx.Fleet().FleetReader, from)
	return &machine, err
}

// place chooses the machine for a message that may open a conversation.
func (r *routing) place(origin *chat.Machine) (err error) {
	cfg := r.front.options.Config
	r.placement.Project, err = r.projectOfChat()
	if err != nil || !cfg.Fleet.HasHosts() {
		return err
	}
	fleet, err := r.front.machines.all(r.tx.Fleet().FleetReader)
	opening := route.Opening{
		Person:      r.message.Message.Sender,
		Command:     r.command,
		Pick:        r.message.Pick,
		ChatProject: r.placement.Project,
		Origin:      cmp.Or(origin, r.panes.onlyMatch()),
	}
	for _, project := range cfg.Projects {
		opening.Projects = append(opening.Projects, route.Project{Name: project.Name, Machine: project.Machine})
	}
	r.placement = fleet.Place(opening)
	return err
}
