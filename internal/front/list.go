package front

import (
	"cmp"
	"strconv"

	"golang.org/x/text/width"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
)

// listing is the result of a /list.
type listing struct {
	// page is 0 if the command names none that could exist.
	page  int
	found chat.List
}

// askForList gets an owner in private the conversations of all chats, and anyone else those of the chat.
func (f *Front) askForList(m chat.Message, args string) (listing, error) {
	const pageBits = 16
	page, notANumber := strconv.ParseUint(width.Fold.String(cmp.Or(args, "1")), 10, pageBits)
	if notANumber != nil || page == 0 {
		return listing{}, nil //nolint:nilerr // the reply explains the command
	}
	query := chat.ListQuery{Chat: m.Chat, Page: int(page)}
	isOwner := f.access.Load().Role(m.Sender, m.Chat, false) == route.Owner
	if isOwner && m.Direct {
		query.Chat = ""
	}
	found, err := f.options.Conversations(query)
	return listing{page: query.Page, found: found}, err
}

func (l listing) reply() (chat.Outcome, chat.Reply) {
	isEmpty := len(l.found.Conversations) == 0
	switch {
	case l.page == 0:
		return chat.Refused, chat.Notice(chat.SayUsageList)
	case isEmpty && l.page == 1:
		return chat.Obeyed, chat.Notice(chat.SayNoneOpen)
	case isEmpty:
		return chat.Refused, chat.Notice(chat.SayListOver, chat.Number(l.page))
	}
	var reply chat.Reply
	for _, c := range l.found.Conversations {
		row := chat.SayListRow.With(chat.Text(c.ID), c.State.InWords(), chat.Text(c.Workdir), chat.Arg{Time: c.Active})
		reply.Blocks = append(reply.Blocks, chat.Block{Phrase: row})
	}
	if l.found.More > 0 {
		reply = reply.Add(chat.SayListMore, chat.Number(l.found.More), chat.Number(l.page+1))
	}
	return chat.Obeyed, reply
}
