package front

import (
	"slices"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/front/scheduler"
	"github.com/botmux/botmux/internal/store"
)

// schedulersView is what the scheduler needs to know of the front.
type schedulersView struct{ front *Front }

// RoleIn implements scheduler.Front.
func (v schedulersView) RoleIn(tx *store.FrontTx, who chat.UserID, in chat.ChatID, conversation chat.ConversationID) (chat.Role, error) {
	machine, err := v.front.machines.of(tx.Fleet().FleetReader, conversation)
	if err != nil {
		return chat.RoleStranger, err
	}
	return v.front.machines.roleOn(tx, machine, who, in)
}

// LookForCommands implements scheduler.Front.
func (v schedulersView) LookForCommands(in chat.Place) (bool, error) {
	isBeingListed := v.front.catchUp.awaitListing(in)
	if isBeingListed {
		return true, nil
	}
	unrouted, err := v.front.store.Messages(store.Unrouted)
	return slices.ContainsFunc(unrouted, func(m store.Message) bool { return commandOf(m).Verb == chat.VerbSchedule }), err
}

// runScheduleCommand is /schedule.
func (c frontCommand) runScheduleCommand() (route.Verdict, error) {
	command := scheduler.Command{Args: c.command.Args, Message: c.message, Role: c.role}
	if c.binding.IsOpen() {
		command.Root = c.binding.Root
	}
	return c.front.Scheduler.RunCommand(c.tx, command)
}
