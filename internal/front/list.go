package front

import (
	"cmp"
	"path"
	"strconv"
	"time"

	"golang.org/x/text/width"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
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

// showList puts the conversations that need someone first, and keeps the others in the order of their last use.
func (r *routing) showList() (route.Verdict, error) {
	page, found := r.list.page, r.list.found
	switch isEmpty := len(found.Conversations) == 0; {
	case page == 0:
		return refused(chat.SayUsageList), nil
	case isEmpty && page == 1:
		return obeyed(chat.Notice(chat.SayNoneOpen)), nil
	case isEmpty:
		return refused(chat.SayListOver, chat.Number(page)), nil
	}
	var urgent, others []chat.Block
	for _, c := range found.Conversations {
		row, err := r.listRow(c)
		switch {
		case err != nil:
			return route.Verdict{}, err
		case c.State == chat.Waiting, c.State == chat.Broken:
			urgent = append(urgent, row)
		default:
			others = append(others, row)
		}
	}
	var reply chat.Reply
	if len(urgent) > 0 {
		reply = chat.Reply{Title: chat.SayListNeedsYou.With(), Tone: chat.ToneAsk, Blocks: urgent}
	}
	if len(urgent) > 0 && len(others) > 0 {
		reply = reply.Add(chat.SayListOthers)
	}
	reply.Blocks = append(reply.Blocks, others...)
	if found.More > 0 {
		reply = reply.Add(chat.SayListMore, chat.Number(found.More), chat.Number(page+1))
	}
	return obeyed(reply), nil
}

// listRow has a conversation's title as a link to its thread.
func (r *routing) listRow(c chat.Summary) (chat.Block, error) {
	thread, err := r.tx.ThreadOf(c.ID)
	title := chat.Text(cmp.Or(c.Title, string(c.ID)))
	title.Link = lark.LinkTo(r.front.options.Config.Lark.Domain, chat.Place{Chat: c.Chat, Thread: thread})
	return chat.Block{Phrase: chat.SayListEntry.With(title, c.State.InWords(), chat.Text(path.Base(c.Workdir)), chat.Age(time.Since(c.Active)))}, err
}
