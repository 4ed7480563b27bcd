package bridge

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
)

// listings describes conversations for the console, in no particular order.
func (b *Bridge) listings(query chat.ListingQuery) ([]chat.Listing, error) {
	const none, all = 0, -1
	views := b.loops.views()
	ids, latest := slices.Collect(maps.Keys(views)), cmp.Or(query.Limit, all)
	if query.Only != "" {
		ids, latest = []chat.ConversationID{query.Only}, none
	}
	rows, err := b.store.Listings(ids, latest)
	listings := make([]chat.Listing, len(rows))
	for i, row := range rows {
		listings[i] = listingOf(row, views[row.ID], b.directories.projects)
	}
	return listings, err
}

func listingOf(row store.Listing, seen view, projects []conversation.Project) chat.Listing {
	listing := chat.Listing{
		ID:      row.ID,
		Title:   row.Title,
		Agent:   row.Agent,
		Person:  personOf(row.Starter),
		Project: projectName(cmp.Or(row.Project, row.Workdir), projects),
		Workdir: row.Workdir,
		State:   cmp.Or(seen.state, chat.Asleep),
		Active:  row.Active,
	}
	if !row.Closed.IsZero() {
		listing.State = chat.Closed
		listing.Active = row.Closed
		return listing
	}
	listing.NeedsSomeone = seen.state == chat.Waiting || seen.state == chat.Broken || seen.standstill.NeedsSomeone
	if isHeld(listing.State, seen.standstill.Reason) {
		listing.State = chat.Held
		listing.Hold = chat.HoldReason(seen.standstill.Reason)
	}
	return listing
}

// isHeld reports whether a message stands still for a reason that the state does not give.
func isHeld(state chat.State, reason conversation.HoldReason) bool {
	switch reason {
	case "", conversation.HoldQuestion:
		return false
	case conversation.HoldSlot, conversation.HoldTimers:
		return true
	default:
		return !slices.Contains([]chat.State{chat.Starting, chat.Working, chat.Limited}, state)
	}
}

// projectName is that of the innermost project which holds a directory, or else the directory's own name.
func projectName(directory string, projects []conversation.Project) string {
	return cmp.Or(conversation.ProjectAround(projects, directory).Name, filepath.Base(directory))
}

func personOf(principal chat.Principal) chat.Person {
	return chat.Person{ID: principal.User, Name: principal.Name}
}
