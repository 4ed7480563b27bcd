package front

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

// userIDPrefix opens every open_id.
const userIDPrefix = "ou_"

// runCommand carries out a command that needs no conversation, and returns its outcome and reply.
func (r *routing) runCommand() (chat.Outcome, chat.Reply, error) {
	switch r.command.Verb {
	case chat.VerbList:
		outcome, reply := r.list.reply()
		return outcome, reply, nil
	case chat.VerbAllow, chat.VerbRevoke:
		return r.changeGuests()
	default:
		help := chat.Notice(chat.SayHelpTitle).Add(chat.SayHelpBody)
		if r.role == route.Owner {
			help = help.Add(chat.SayHelpOwners)
		}
		return chat.Obeyed, help, nil
	}
}

// changeGuests is /allow and /revoke.
func (r *routing) changeGuests() (chat.Outcome, chat.Reply, error) {
	people := r.namedPeople()
	if len(people) == 0 {
		return chat.Refused, chat.Notice(chat.SayUsagePerson, chat.Text(r.command.Verb)), nil
	}
	var reply chat.Reply
	for _, person := range people {
		done, err := r.changeGuest(person.ID)
		if err != nil {
			return "", reply, err
		}
		reply = reply.Add(done, chat.Text(person.Name))
	}
	return chat.Obeyed, reply, nil
}

func (r *routing) changeGuest(id chat.UserID) (done chat.Say, err error) {
	if r.command.Verb == chat.VerbAllow {
		return chat.SayAllowed, r.tx.AddGuest(id)
	}
	done = chat.SayRevoked
	if r.front.access.Load().Role(id, r.route.To.Chat, false) != route.Stranger {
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
	return slices.DeleteFunc(people, func(p chat.Person) bool { return !strings.HasPrefix(string(p.ID), userIDPrefix) })
}
