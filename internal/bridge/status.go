package bridge

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
)

// view is what a loop last published of its conversation.
type view struct {
	state      chat.State
	process    agent.Process
	problem    error
	standstill conversation.Standstill
	// isElsewhere says that the agent has gone to a session which is not known to be this conversation's.
	isElsewhere bool
}

// Status describes one open conversation.
type Status struct {
	Summary chat.Summary
	// Project is the checkout from which it has a worktree of its own, if it has one.
	Project string
	Session agent.SessionID
	// Process is zero while the conversation is asleep, and while its agent is being stopped.
	Process agent.Process
	// Problem is why the conversation is broken, or nil.
	Problem error
}

// Status describes all open conversations, oldest first.
func (b *Bridge) Status() ([]Status, error) {
	open, err := b.store.OpenConversations()
	return describe(open, b.loops.views()), err
}

// StatusPage describes one page of the open conversations, from the one that was used last, and counts those on later pages.
func (b *Bridge) StatusPage(query chat.ListQuery) (page []Status, more int, err error) {
	if query.Page == 0 {
		page, err = b.Status()
		return page, 0, err
	}
	views := b.loops.views()
	withLoops := slices.Collect(maps.Keys(views))
	skipped := (query.Page - 1) * chat.PageSize
	awake, awakeErr := b.store.OpenAmong(withLoops)
	asleep, asleepErr := b.store.LastUsed(query.Chat, withLoops, skipped, chat.PageSize)
	total, totalErr := b.store.CountOpen(query.Chat)

	awake = slices.DeleteFunc(awake, func(c store.Overview) bool { return query.Chat != "" && c.Chat != query.Chat })
	slices.SortFunc(awake, func(x, y store.Overview) int { return y.Active.Compare(x.Active) })
	shown := asleep
	if query.Page == 1 {
		shown = slices.Concat(awake, asleep)
	}
	more = max(total-len(awake)-skipped-len(asleep), 0)
	return describe(shown, views), more, errors.Join(awakeErr, asleepErr, totalErr)
}

// Answer answers the front's queries, except those about a stream.
func (b *Bridge) Answer(ctx context.Context, query chat.Query) (chat.Answer, error) {
	switch {
	case query.List != nil:
		list, err := b.list(*query.List)
		return chat.Answer{List: list}, err
	case query.Adoptable != nil:
		candidates, err := b.findCandidates(ctx, *query.Adoptable)
		return chat.Answer{Adoptable: conversation.Adoptable(time.Now(), candidates)}, err
	case query.Listings != nil:
		listings, err := b.listings(*query.Listings)
		return chat.Answer{Listings: listings}, err
	case query.Screen != "":
		screen, err := b.screen(ctx, query.Screen)
		return chat.Answer{Screen: screen}, err
	}
	return chat.Answer{}, nil
}

func (b *Bridge) list(query chat.ListQuery) (chat.List, error) {
	page, more, err := b.StatusPage(query)
	list := chat.List{More: more}
	for _, status := range page {
		summary := status.Summary
		summary.Workdir = cmp.Or(status.Project, summary.Workdir) // people know that, and not the path of its copy
		summary.Place = conversation.ShortName(b.directories.projects, summary.Workdir)
		list.Conversations = append(list.Conversations, summary)
	}
	return list, err
}

func describe(open []store.Overview, views map[chat.ConversationID]view) []Status {
	all := make([]Status, len(open))
	for i, c := range open {
		seen := views[c.ID]
		all[i] = Status{
			Summary: chat.Summary{
				ID:      c.ID,
				Chat:    c.Chat,
				Agent:   c.Agent,
				Title:   c.Title,
				State:   cmp.Or(seen.state, chat.Asleep),
				Workdir: c.Workdir,
				Active:  c.Active,
				Adopted: c.Adopted,
			},
			Project: c.Project,
			Session: agent.SessionID(c.Session),
			Process: seen.process,
			Problem: seen.problem,
		}
	}
	return all
}
