package bridge

import (
	"context"
	"errors"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
)

// obey carries out a command that needs no conversation.
func (r *routing) obey(ctx context.Context) error {
	verb := r.item.Command.Verb
	if (verb == route.New || verb == route.Adopt) && r.conv.IsOpen() {
		r.refuse(r.item, chat.SayThreadTaken, chat.Text(verb))
		return nil
	}
	switch verb {
	case route.New:
		return r.openNew()
	case route.Adopt:
		return r.adopt(ctx)
	case route.List:
		return r.listConversations()
	case route.Allow, route.Revoke:
		r.changeGuests(verb == route.Allow)
	default:
		help := chat.Notice(chat.SayHelpTitle).Add(chat.SayHelpBody)
		if r.item.Owner {
			help = help.Add(chat.SayHelpOwners)
		}
		r.conclude(r.item, chat.Obeyed, help)
	}
	return nil
}

// openNew is /new [dir] [prompt]. The first word is a directory if one of that name exists, or if it is written as a path.
func (r *routing) openNew() error {
	item, workdir := r.item, r.Config.Claude.Workdir
	text := item.Command.Args
	if first, rest, isPath := route.CutPath(text); first != "" {
		dir, err := r.Config.Claude.Dir(workdir, first)
		if err == nil {
			workdir, text = dir, rest
		} else if isPath {
			r.conclude(item, chat.Refused, r.badDir(first, err))
			return nil
		}
	}
	r.open(workdir)
	if item.Command, item.Message.Text = (route.Command{}), text; isEmpty(item) {
		r.conclude(item, chat.Obeyed, chat.Notice(chat.SayStarted, chat.Text(workdir)))
		return nil
	}
	return r.bind()
}

func (b *Bridge) badDir(path string, err error) chat.Reply {
	why := chat.SayNoDir
	if errors.Is(err, config.ErrOutside) {
		why = chat.SayOutside
	}
	roots := append([]string{b.Config.Claude.Workdir}, b.Config.Claude.Roots...)
	return chat.Notice(why, chat.Text(notice.Clip(path, 200)), chat.Text(strings.Join(roots, ", ")))
}

// listConversations shows an owner in private all of them, and anyone else those of the chat.
func (r *routing) listConversations() error {
	convs, err := r.Store.Conversations()
	var list chat.Reply
	for _, c := range convs {
		if c.Home.Chat == r.item.To.Chat || r.item.Owner && r.item.To.Direct {
			list = list.Add(chat.SayListRow, chat.Text(c.ID), notice.State(r.stateOf(c)), chat.Text(c.Workdir), chat.Arg{Time: c.Active})
		}
	}
	if list.Blocks == nil {
		list = chat.Notice(chat.SayNoneOpen)
	}
	r.conclude(r.item, chat.Obeyed, list)
	return err
}

func (r *routing) changeGuests(in bool) {
	people := r.item.Message.Mentions
	for word := range strings.FieldsSeq(r.item.Command.Args) {
		people = append(people, chat.Person{ID: chat.UserID(word), Name: word})
	}
	r.Guests = map[chat.UserID]bool{}
	var reply chat.Reply
	for _, p := range people {
		if !strings.HasPrefix(string(p.ID), "ou_") {
			continue
		}
		r.Guests[p.ID] = in
		switch {
		case in:
			reply = reply.Add(chat.SayAllowed, chat.Text(p.Name))
		case r.access.Load().Role(p.ID, r.item.To.Chat, false) != route.Stranger:
			reply = reply.Add(chat.SayStillListed, chat.Text(p.Name))
		default:
			reply = reply.Add(chat.SayRevoked, chat.Text(p.Name))
		}
	}
	if reply.Blocks == nil {
		r.refuse(r.item, chat.SayUsagePerson, chat.Text(r.item.Command.Verb))
		return
	}
	r.conclude(r.item, chat.Obeyed, reply)
}
