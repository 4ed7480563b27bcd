package front

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// machines finds the machines of the fleet, of which the front's own is one, and what each lets a person do.
type machines struct {
	front *Front
}

// own is the front's own machine. It has the bot's access.
func (ms machines) own() chat.Machine {
	cfg := ms.front.options.Config
	profile := chat.Profile{Access: *ms.front.access.Load(), Projects: cfg.OwnProjects().Names(), Agents: ms.front.agents}
	return chat.Machine{ID: chat.FrontMachine, Name: cfg.Fleet.Name, Presence: chat.Online, Profile: profile}
}

func (ms machines) all(rows store.FleetReader) (route.Fleet, error) {
	others, err := rows.Members()
	return append(route.Fleet{ms.own()}, others...), err
}

// withID may return one that has been removed.
func (ms machines) withID(rows store.FleetReader, id chat.MachineID) (chat.Machine, error) {
	if id == chat.FrontMachine {
		return ms.own(), nil
	}
	row, err := rows.Machine(id)
	if row == nil {
		return chat.Machine{}, cmp.Or(err, fmt.Errorf("there is no machine %s", id))
	}
	return row.Machine, nil
}

// of returns the machine that a conversation is on. What belongs to no conversation is the front's own.
func (ms machines) of(rows store.FleetReader, conversation chat.ConversationID) (chat.Machine, error) {
	id, err := rows.MachineOf(conversation)
	if err != nil {
		return chat.Machine{}, err
	}
	return ms.withID(rows, id)
}

// roleWithBot is what the bot lets a person or a caller do, whichever machine they turn to.
func (ms machines) roleWithBot(tx *store.FrontTx, who chat.UserID, in chat.ChatID) (chat.Role, error) {
	if who.IsCaller() {
		return roleOfCaller(ms.front.options.Config.Callers, who, in), nil
	}
	isGuest, err := tx.Guests().Has(who)
	return ms.front.access.Load().Role(who, in, isGuest), err
}

func roleOfCaller(callers config.Callers, who chat.UserID, in chat.ChatID) chat.Role {
	if callers.LetIn(who.CallerName(), string(in)) {
		return chat.RoleUser
	}
	return chat.RoleStranger
}

// roleOn is what a person may do on a machine. The bot has to let them in, and then the machine decides.
func (ms machines) roleOn(tx *store.FrontTx, machine chat.Machine, who chat.UserID, in chat.ChatID) (chat.Role, error) {
	withBot, err := ms.roleWithBot(tx, who, in)
	if machine.ID == chat.FrontMachine || withBot == chat.RoleStranger {
		return withBot, err
	}
	return machine.Profile.Access.Role(who, in, false), err
}

// mayMessage reports whether a machine's card may be copied to a person's direct chat.
// It is not enough that the machine lists them as an owner, or it could write to anyone.
func (ms machines) mayMessage(machine chat.Machine, person chat.UserID) bool {
	return machine.Person == person || ms.own().IsOwnedBy(person)
}

// label has each reply of an update say which machine it is from, if there could be any doubt.
func (ms machines) label(update chat.Update, from chat.Machine) chat.Update {
	if !ms.front.options.Config.Fleet.HasHosts() {
		return update
	}
	update.Posts = slices.Clone(update.Posts)
	update.Cards = slices.Clone(update.Cards)
	for i := range update.Posts {
		update.Posts[i].Reply.Machine = from.Name
	}
	for i := range update.Cards {
		update.Cards[i].Reply.Machine = from.Name
	}
	return update
}
