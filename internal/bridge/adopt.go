package bridge

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/route"
	"github.com/botmux/botmux/internal/notice"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/transcript/follow"
	"github.com/botmux/botmux/internal/turnqueue"
)

const maxPanesListed = 20

// adopt is /adopt, and the click that picks or confirms a pane.
func (r *routing) adopt(ctx context.Context) error {
	item := r.item
	target, picked := strings.Trim(item.Command.Args, `"'“”`), item.Pick != terminal.Terminal{}
	if target == "" && !item.To.Direct {
		r.refuse(item, chat.SayAdoptNameIt)
		return nil
	}
	var free []terminal.Found
	var taken *store.Conversation
	for _, found := range terminal.Discover(ctx) {
		if picked && found.Terminal != item.Pick || !picked && target != "" && !found.Listing.Matches(target) {
			continue
		}
		byProcess, err := r.Store.ConversationOf(found.Process)
		if err != nil {
			return err
		}
		bySession, err := r.Store.ConversationIn(found.Status.Session)
		if err != nil {
			return err
		}
		if taken = cmp.Or(byProcess, bySession); taken == nil {
			free = append(free, found)
		}
	}
	switch {
	case len(free) == 1 && (picked || target != "" && item.To.Direct):
		r.takeOver(free[0])
	case len(free) > 0:
		r.offerPanes(free)
	case target == "" && !picked:
		r.refuse(item, chat.SayAdoptNone)
	case taken != nil:
		r.refuse(item, chat.SayAdoptTaken, chat.Text(taken.ID))
	case picked:
		r.refuse(item, chat.SayAdoptGone)
	default:
		r.refuse(item, chat.SayAdoptNoTarget, chat.Text(notice.Clip(target, 100)))
	}
	return nil
}

// offerPanes lists panes to pick from. In a group that is also the confirmation.
func (r *routing) offerPanes(panes []terminal.Found) {
	list := chat.Reply{Title: chat.SayAdoptPick.With(), Tone: chat.ToneAsk, Buttons: []chat.Button{{Label: chat.SayCancel.With(), Choice: "cancel"}}}
	if !r.item.To.Direct {
		list = list.Add(chat.SayAdoptWarn)
	}
	picks := map[chat.Choice]store.Item{}
	slices.SortFunc(panes, func(a, b terminal.Found) int { return b.Status.Changed.Compare(a.Status.Changed) })
	for i, p := range panes[:min(len(panes), maxPanesListed)] {
		begun := p.Status.Changed
		if file, ok := follow.Find(p.ConfigDir, p.Status.Session); ok {
			first, _ := follow.FirstTime(file.Path, 0) // the age is only a help in choosing
			begun = cmp.Or(first, begun)
		}
		choice := chat.Choice(strconv.Itoa(i))
		picks[choice] = store.Item{Message: r.item.Message, Pick: p.Terminal}
		list.Blocks = append(list.Blocks, notice.Pane(p.Listing.Address(), p.Title(), p.Status.Dir, stateOf(p.Status.State), time.Since(begun), choice))
	}
	r.ask(store.Offer, keyOf(r.item, kindCard), r.item.To, route.NeedOwner, list).Items = picks
	r.settle(r.item, chat.Obeyed)
}

func (r *routing) takeOver(p terminal.Found) {
	cursor, last, err := joinSession(p.ConfigDir, p.Status)
	if err != nil {
		r.conclude(r.item, chat.Refused, chat.Notice(chat.SayVerbatim, chat.Text(err.Error())))
		return
	}
	r.open(p.Status.Dir)
	c := r.conv
	c.Adopted, c.Phase, c.Terminal, c.Trust, c.Cursor = true, store.Running, p.Terminal, rotation.Start(p.Status.Session), cursor
	r.conclude(r.item, chat.Obeyed, notice.Adopted(p.Listing.Address(), c.Workdir, last))
}

// joinSession reads only the end of a transcript. It returns the last exchange, and
// a cursor behind it: at the turn in flight, if there is one.
func joinSession(configDir string, status terminal.Status) (cursor store.Cursor, last *turnqueue.Turn, err error) {
	cursor = store.Cursor{Session: status.Session, Confirmed: time.Now()}
	file, ok := follow.Find(configDir, status.Session)
	if !ok {
		return cursor, nil, nil
	}
	from, err := follow.LastTurns(file.Path)
	if err != nil {
		return cursor, nil, err
	}
	var queue turnqueue.Queue
	queue.MoveTo(from, time.Time{})
	keep := func(events []turnqueue.Event) {
		for _, e := range events {
			if e.Kind == turnqueue.Ended && e.Turn.Outcome == chat.Answered {
				last = e.Turn
			}
		}
	}
	_, err = follow.Read(file.Path, from, func(record transcript.Record) bool {
		keep(queue.Step(record))
		cursor.LastRead = later(cursor.LastRead, record.Time)
		return true
	})
	if status.State.AtRest() && time.Since(later(status.Changed, file.Modified)) > quietAnswered {
		keep(queue.End())
	}
	cursor.Path, cursor.Offset = file.Path, queue.Cursor()
	return cursor, last, err
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
