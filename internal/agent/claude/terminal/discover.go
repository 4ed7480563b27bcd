package terminal

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
)

// Found is a Claude that a person started in a pane.
type Found struct {
	Terminal
	Listing tmux.Listing
	Status  Status
}

// Title is the session's name as the pane's title shows it, without the spinner in front.
// If the pane has no title, it is the name in the pid file.
func (f Found) Title() string {
	title := strings.TrimLeftFunc(f.Listing.Title, func(r rune) bool { return !isLetterOrDigit(r) })
	if title == "" {
		return f.Status.Name
	}
	return title
}

// Discover finds the Claudes on the user's own tmux servers. It skips a server that does not answer.
func Discover(ctx context.Context) []Found {
	servers := tmux.UserServers()
	panes := make([][]tmux.Listing, len(servers))
	var wg sync.WaitGroup
	for i, server := range servers {
		wg.Go(func() { panes[i], _ = server.Panes(ctx) })
	}
	wg.Wait()

	var found []Found
	family := proc.Snapshot()
	for _, pane := range slices.Concat(panes...) {
		instance, ok := Find(family, pane.PID)
		if !ok {
			continue
		}
		// A window can be linked into several sessions, and tmux then lists its panes once for each.
		if slices.ContainsFunc(found, func(f Found) bool { return f.Process == instance.Process }) {
			continue
		}
		status, err := instance.Status()
		if err != nil {
			continue
		}
		terminal := Terminal{Pane: pane.Pane, Instance: instance}
		found = append(found, Found{Terminal: terminal, Listing: pane, Status: status})
	}
	return found
}
