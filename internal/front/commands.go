package front

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

// runCommand carries out a command that needs no conversation, and returns its outcome and reply.
func (r *routing) runCommand() (route.Verdict, error) {
	switch r.command.Verb {
	case chat.VerbList:
		return r.showList()
	case chat.VerbProject:
		return r.bindProject()
	case chat.VerbJoin, chat.VerbMachines:
		return r.runFleetCommand()
	case chat.VerbSchedule:
		return r.runScheduleCommand()
	case chat.VerbWeb:
		return r.shareOnWeb()
	case chat.VerbAllow, chat.VerbRevoke:
		return r.changeGuests()
	default:
		more := []chat.Block{{Phrase: chat.SayHelpRest.With()}}
		if r.front.options.Config.Fleet.HasHosts() {
			more = append(more, chat.Block{Phrase: chat.SayHelpFleet.With()})
		}
		if r.role == chat.RoleOwner {
			more = append(more, chat.Block{Phrase: chat.SayHelpOwners.With()})
		}
		return obeyed(chat.Notice(chat.SayHelpTitle).Add(chat.SayHelpBody).AddFolded(chat.SayHelpMore.With(), more...)), nil
	}
}

func obeyed(reply chat.Reply) route.Verdict {
	return route.Verdict{Outcome: chat.Obeyed, Notice: reply}
}

// changeGuests is /allow and /revoke.
func (r *routing) changeGuests() (route.Verdict, error) {
	people := r.namedPeople()
	if len(people) == 0 {
		return route.Refusal(chat.SayUsagePerson, chat.Text(r.command.Verb)), nil
	}
	var reply chat.Reply
	for _, person := range people {
		done, err := r.changeGuest(person.ID)
		if err != nil {
			return route.Verdict{}, err
		}
		reply = reply.Add(done, chat.Text(person.Name))
	}
	return obeyed(reply), nil
}

func (r *routing) changeGuest(id chat.UserID) (done chat.Say, err error) {
	if r.command.Verb == chat.VerbAllow {
		return chat.SayAllowed, r.tx.AddGuest(id)
	}
	done = chat.SayRevoked
	if r.front.access.Load().Role(id, r.route.To.Chat, false) != chat.RoleStranger {
		done = chat.SayStillListed
	}
	return done, r.tx.RemoveGuest(id)
}

// namedPeople are those whom the command mentions, or names by their open_id.
func (r *routing) namedPeople() []chat.Person {
	people := slices.Clone(r.message.Message.Mentions)
	for word := range strings.FieldsSeq(r.command.Args) {
		people = append(people, chat.Person{ID: chat.UserID(word), Name: word})
	}
	return slices.DeleteFunc(people, func(p chat.Person) bool { return !p.ID.IsValid() })
}
