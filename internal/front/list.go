package front

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/width"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/route"
)

// listSurvey is what the machines have answered for a /list.
type listSurvey struct {
	// page is 0 if the command names none that could exist.
	page  int
	found Survey
}

// askForList gets the conversations of the chat. In private, a machine's owner gets those of all chats on that machine.
func (ms machines) askForList(m chat.Message, args string) (listSurvey, error) {
	const pageBits = 16
	page, notANumber := strconv.ParseUint(width.Fold.String(cmp.Or(args, "1")), 10, pageBits)
	if notANumber != nil || page == 0 {
		return listSurvey{}, nil //nolint:nilerr // the reply explains the command
	}
	fleet, err := ms.all(ms.front.store.Fleet())
	if err != nil {
		return listSurvey{}, err
	}
	found, err := ms.list(fleet, func(machine chat.Machine) chat.ListQuery {
		if m.Direct && machine.IsOwnedBy(m.Sender) {
			return chat.ListQuery{Page: int(page)}
		}
		return chat.ListQuery{Chat: m.Chat, Page: int(page)}
	})
	return listSurvey{page: int(page), found: found}, err
}

// listed is a conversation in a list.
type listed struct {
	chat.Summary
	machine string
}

// merged returns the conversations of all machines, and counts those on later pages.
func (l listSurvey) merged() (all []listed, more int) {
	for _, answer := range l.found.Answers {
		more += answer.Answer.List.More
		for _, c := range answer.Answer.List.Conversations {
			all = append(all, listed{c, answer.Machine.Name})
		}
	}
	if len(l.found.Answers) > 1 {
		slices.SortStableFunc(all, func(a, b listed) int { return b.Active.Compare(a.Active) })
	}
	return all, more
}

// showList puts the conversations that need someone first, and keeps the others in the order of their last use.
func (c frontCommand) showList() (route.Verdict, error) {
	page := c.list.page
	conversations, more := c.list.merged()
	isEmpty := len(conversations) == 0 && len(c.list.found.Unreached) == 0
	switch {
	case page == 0:
		return route.Refusal(chat.SayUsageList), nil
	case isEmpty && page == 1:
		return commandDone(chat.Notice(chat.SayNoneOpen)), nil
	case isEmpty:
		return route.Refusal(chat.SayListOver, chat.Number(page)), nil
	}
	var urgent, others []chat.Block
	for _, entry := range conversations {
		row, err := c.listRow(entry)
		switch {
		case err != nil:
			return route.Verdict{}, err
		case entry.State == chat.Waiting, entry.State == chat.Broken:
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
	if more > 0 {
		reply = reply.Add(chat.SayListMore, chat.Number(more), chat.Number(page+1))
	}
	return commandDone(c.list.found.addUnreached(reply)), nil
}

// listRow has a conversation's title as a link to its thread.
func (c frontCommand) listRow(entry listed) (chat.Block, error) {
	thread, err := c.tx.Outbox().ThreadOf(entry.ID)
	title := chat.Text(entry.Title)
	if entry.Title == "" {
		title = chat.Arg{Phrase: chat.SayUntitled.With()}
	}
	title.Link = lark.LinkTo(c.front.options.Config.Lark.Domain, chat.Place{Chat: entry.Chat, Thread: thread})
	place := cmp.Or(entry.Place, path.Base(entry.Workdir))
	if c.front.options.Config.Fleet.HasHosts() {
		place = entry.machine + ":" + place
	}
	state := chat.Arg{Phrase: entry.Agent.LabelRow(entry.State.InWords().Phrase, c.agent)}
	return chat.Block{Phrase: chat.SayListEntry.With(title, state, chat.Text(place), chat.Age(time.Since(entry.Active)))}, err
}
