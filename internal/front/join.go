package front

import (
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

const (
	// InvitationLife is how long a token can be used, unless the operator says otherwise.
	InvitationLife = 10 * time.Minute
	// maxOwnMachines is how many machines one person can bring in with /join.
	maxOwnMachines = 5
)

// runFleetCommand is /join and /machines.
func (c frontCommand) runFleetCommand() (route.Verdict, error) {
	fleet, err := c.front.machines.all(c.tx.Fleet().FleetReader)
	word, rest := chat.CutWord(c.command.Args)
	switch {
	case err != nil:
		return route.Verdict{}, err
	case !c.front.options.Config.Fleet.HasHosts():
		return route.Refusal(chat.SayNoFleet), nil
	case c.command.Verb == chat.VerbJoin:
		return c.invite(fleet)
	case word == "":
		return commandDone(listMachines(fleet, c.message, c.role)), nil
	case strings.EqualFold(word, "remove") && rest != "":
		return c.removeMachine(fleet, rest)
	}
	return route.Refusal(chat.SayUsageMachines), nil
}

// invite is /join [name].
func (c frontCommand) invite(fleet route.Fleet) (route.Verdict, error) {
	m, name := c.message, c.command.Args
	_, isTaken := fleet.Named(name)
	own := slices.DeleteFunc(slices.Clone(fleet), func(machine chat.Machine) bool { return machine.Person != m.Sender })
	switch {
	case !m.Direct:
		return route.Refusal(chat.SayJoinInPrivate), nil
	case name != "" && !config.IsMachineName(name):
		return route.Refusal(chat.SayBadMachineName, chat.Number(config.MaxMachineName)), nil
	case isTaken:
		return route.Refusal(chat.SayMachineNameTaken, chat.Text(name)), nil
	case len(own) >= maxOwnMachines:
		return route.Refusal(chat.SayTooManyMachines, chat.Number(len(own))), nil
	}
	if err := c.tx.Fleet().ExpireInvitations(m.Sender, time.Now()); err != nil { // or many tokens would get past the limit
		return route.Verdict{}, err
	}
	token, err := c.front.options.Invite(c.tx, store.Invitation{Name: name, Person: m.Sender, Expires: time.Now().Add(InvitationLife)})
	reply := chat.Reply{Title: chat.SayJoinTitle.With()}.
		Add(chat.SayJoinRunThis, chat.Span(InvitationLife)).AddCode("botmux join " + token).
		Add(chat.SayJoinThen).AddCode("botmux service install").
		Add(chat.SayJoinTrust)
	return commandDone(reply), err
}

// removeMachine is /machines remove NAME, so that a laptop which is lost can be shut out from a phone.
func (c frontCommand) removeMachine(fleet route.Fleet, name string) (route.Verdict, error) {
	machine, exists := fleet.Named(name)
	switch {
	case !exists:
		return route.Refusal(chat.SayNoSuchMachine, chat.Text(chat.Clip(name, maxNameShown))), nil
	case machine.ID == chat.FrontMachine:
		return route.Refusal(chat.SayFrontStays, chat.Text(machine.Name)), nil
	case machine.Person != c.message.Sender && c.role != chat.RoleOwner:
		return route.Refusal(chat.SayNotYourMachine, chat.Text(machine.Name)), nil
	}
	return commandDone(chat.Notice(chat.SayMachineRemoved, chat.Text(machine.Name))), removeFromFleet(c.tx, machine, c.message.Sender)
}

// listMachines shows the machines that the sender can use in this chat. In private, the bot's owners see all.
func listMachines(fleet route.Fleet, m chat.Message, roleWithBot chat.Role) chat.Reply {
	reply := chat.Reply{Title: chat.SayMachinesTitle.With()}
	usual := fleet.DefaultFor(m.Sender)
	example := usual
	seesAll := roleWithBot == chat.RoleOwner && m.Direct
	for _, machine := range fleet {
		mayUse := machine.LetsIn(m.Sender, m.Chat)
		isShown := mayUse || seesAll || machine.Person == m.Sender
		if !isShown {
			continue
		}
		lines := []chat.Phrase{chat.SayMachineRow.With(chat.Text(machine.Name), presenceInWords(machine), whoseInWords(machine, m.Sender))}
		if projects := machine.Profile.Projects; mayUse && len(projects) > 0 {
			lines = append(lines, chat.SayMachineProjects.With(chat.Text(strings.Join(projects, ", "))))
		}
		if machine.ID == usual.ID {
			lines = append(lines, chat.SayMachineIsDefault.With())
		} else if mayUse {
			example = machine
		}
		reply = reply.AddPhrase(chat.Lines(lines...))
	}
	return reply.Add(chat.SayMachinesHint, chat.Text(example.Name))
}

func presenceInWords(machine chat.Machine) chat.Arg {
	switch {
	case machine.Presence == chat.Online:
		return chat.Arg{Phrase: chat.SayMachineOnline.With()}
	case machine.Presence != chat.Away:
		return chat.Arg{Phrase: chat.SayMachineOtherRelease.With()}
	case !machine.HasConnected():
		return chat.Arg{Phrase: chat.SayMachineNotYet.With()}
	}
	return chat.Arg{Phrase: chat.SayMachineAwayFor.With(chat.Age(time.Since(machine.Since)))}
}

func whoseInWords(machine chat.Machine, reader chat.UserID) chat.Arg {
	switch machine.Person {
	case "":
		return chat.Arg{Phrase: chat.SayMachineShared.With()}
	case reader:
		return chat.Arg{Phrase: chat.SayMachineYours.With()}
	}
	return chat.Arg{Phrase: chat.SayMachineOf.With(chat.Arg{Person: machine.Person})}
}
