package terminal

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/botmux/botmux/internal/agent/tmux"
)

// Found is a Claude that a person started in a pane.
type Found struct {
	Terminal
	Listing tmux.Listing
	Status  Status
}

// Title is what Claude calls the session in its pane's title, less its spinner.
func (f Found) Title() string {
	title := strings.TrimLeftFunc(f.Listing.Title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if title == "" {
		return f.Status.Name
	}
	return title
}

// Discover finds the Claudes on the user's own tmux servers. A server that does not answer has none.
func Discover(ctx context.Context) (found []Found) {
	servers := tmux.UserServers()
	panes := make([][]tmux.Listing, len(servers))
	var asked sync.WaitGroup
	for i, server := range servers {
		asked.Go(func() { panes[i], _ = server.Panes(ctx) })
	}
	asked.Wait()

	family := Snapshot()
	for _, pane := range slices.Concat(panes...) {
		instance, ok := family.Find(pane.PID)
		// A window can be linked into several sessions, and is then listed for each.
		if !ok || slices.ContainsFunc(found, func(f Found) bool { return f.Process == instance.Process }) {
			continue
		}
		if status, err := instance.Status(); err == nil {
			found = append(found, Found{Terminal{pane.Pane, instance}, pane, status})
		}
	}
	return found
}
