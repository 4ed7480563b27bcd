package front

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/store"
)

// frontCommand is a command that needs no conversation, so that the front carries it out itself.
type frontCommand struct {
	front   *Front
	tx      *store.FrontTx
	message chat.Message
	command chat.Command
	// role is what the bot lets the sender do. A machine may allow less or more.
	role  chat.Role
	route route.Route
	// binding is the one at the end of the route. It may be closed, or nil.
	binding *store.Binding
	// list is what the hosts have said, if the command is /list.
	list listSurvey
	// agent is the one that all of the bot's machines have, or else chat.AnyAgent.
	agent chat.AgentName
}

// run returns the command's outcome and reply.
func (c frontCommand) run() (route.Verdict, error) {
	switch c.command.Verb {
	case chat.VerbList:
		return c.showList()
	case chat.VerbProject:
		return c.bindProject()
	case chat.VerbJoin, chat.VerbMachines:
		return c.runFleetCommand()
	case chat.VerbSchedule:
		return c.runScheduleCommand()
	case chat.VerbWeb:
		return c.shareOnWeb()
	case chat.VerbAllow, chat.VerbRevoke:
		return c.changeGuests()
	default:
		return commandDone(c.help()), nil
	}
}

// help is /help. It leaves out what does not apply to this bot or this person.
func (c frontCommand) help() chat.Reply {
	more := []chat.Block{{Phrase: chat.SayHelpRest.With()}}
	if c.agent == chat.AnyAgent {
		more = append(more, chat.Block{Phrase: chat.SayHelpAgents.With()})
	}
	if c.front.options.Config.Fleet.HasHosts() {
		more = append(more, chat.Block{Phrase: chat.SayHelpFleet.With()})
	}
	if c.role == chat.RoleOwner {
		more = append(more, chat.Block{Phrase: chat.SayHelpOwners.With()})
	}
	return chat.Notice(chat.SayHelpTitle).Add(chat.SayHelpBody).AddFolded(chat.SayHelpMore.With(), more...)
}

func commandDone(reply chat.Reply) route.Verdict {
	return route.Verdict{Outcome: chat.Obeyed, Notice: reply}
}

// changeGuests is /allow and /revoke.
func (c frontCommand) changeGuests() (route.Verdict, error) {
	people := c.namedPeople()
	if len(people) == 0 {
		return route.Refusal(chat.SayUsagePerson, chat.Text(c.command.Verb)), nil
	}
	var reply chat.Reply
	for _, person := range people {
		done, err := c.changeGuest(person.ID)
		if err != nil {
			return route.Verdict{}, err
		}
		reply = reply.Add(done, chat.Text(person.Name))
	}
	return commandDone(reply), nil
}

func (c frontCommand) changeGuest(id chat.UserID) (done chat.Say, err error) {
	if c.command.Verb == chat.VerbAllow {
		return chat.SayAllowed, c.tx.Guests().Add(id)
	}
	done = chat.SayRevoked
	if c.front.access.Load().Role(id, c.route.To.Chat, false) != chat.RoleStranger {
		done = chat.SayStillListed
	}
	return done, c.tx.Guests().Remove(id)
}

// namedPeople are those whom the command mentions, or names by their open_id.
func (c frontCommand) namedPeople() []chat.Person {
	people := slices.Clone(c.message.Mentions)
	for word := range strings.FieldsSeq(c.command.Args) {
		people = append(people, chat.Person{ID: chat.UserID(word), Name: word})
	}
	return slices.DeleteFunc(people, func(p chat.Person) bool { return !p.ID.IsValid() })
}
