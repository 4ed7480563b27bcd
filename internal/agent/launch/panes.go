package launch

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/botmux/botmux/internal/agent/tmux"
)

// Panes are those of a state directory. Each is alone in a session, whose name stands for it.
type Panes struct {
	StateDir string
	// Self is the botmux executable, whose command "launch" calls Exec.
	Self string
}

// Server is the tmux server that has them.
func (p Panes) Server() tmux.Server { return tmux.Private(p.StateDir) }

func (p Panes) commandFile(name string) string {
	return filepath.Join(p.StateDir, "launch-"+name+".json")
}

// handOver saves a command, and returns what tmux has to run for it.
func (p Panes) handOver(name string, command Command) (argv []string, err error) {
	data, err := json.Marshal(command)
	if err != nil {
		return nil, err
	}
	file := p.commandFile(name)
	return []string{p.Self, "launch", file}, os.WriteFile(file, data, 0o600)
}

// Start runs a command in a new pane, or returns the pane that an interrupted call left running.
func (p Panes) Start(ctx context.Context, name string, command Command) (tmux.Listing, error) {
	pane, found := p.Find(ctx, name)
	if found && !pane.Dead {
		return pane, nil
	}
	if found {
		if err := p.Server().Kill(ctx, name); err != nil {
			return tmux.Listing{}, err
		}
	}
	argv, err := p.handOver(name, command)
	if err != nil {
		return tmux.Listing{}, err
	}
	return p.Server().Start(ctx, name, argv...)
}

// Replace runs a command in the place of whatever a pane runs, and gives the pane a title. Whoever is attached stays so.
func (p Panes) Replace(ctx context.Context, name, title string, command Command) error {
	_, found := p.Find(ctx, name)
	if !found {
		if _, err := p.Start(ctx, name, command); err != nil {
			return err
		}
		return p.Server().SetTitle(ctx, name, title)
	}
	argv, err := p.handOver(name, command)
	if err != nil {
		return err
	}
	return p.Server().Respawn(ctx, name, title, argv...)
}

// Find finds nothing on a server that stalls. No harm comes of that, since tmux refuses to use a name twice.
func (p Panes) Find(ctx context.Context, name string) (tmux.Listing, bool) {
	panes, _ := p.Server().Panes(ctx)
	if i := slices.IndexFunc(panes, func(pane tmux.Listing) bool { return pane.Session == name }); i >= 0 {
		return panes[i], true
	}
	return tmux.Listing{}, false
}

// Unwatched reports whether it is certain that nobody has the pane in their terminal.
func (p Panes) Unwatched(ctx context.Context, name string) bool {
	pane, found := p.Find(ctx, name)
	return found && !pane.Attached
}

// IsGone reports whether it is certain that there is no such pane. A pane
// outlives its process, so it is gone only if it was closed, or its server has ended.
func (p Panes) IsGone(ctx context.Context, name string) bool {
	panes, err := p.Server().Panes(ctx)
	if err != nil {
		return tmux.IsRefusal(err)
	}
	return !slices.ContainsFunc(panes, func(pane tmux.Listing) bool { return pane.Session == name })
}

// Remove closes a pane if that is still there, which sends SIGHUP to its process. It fails if tmux does not answer.
func (p Panes) Remove(ctx context.Context, name string) error {
	if err := p.Server().Kill(ctx, name); err != nil && !tmux.IsRefusal(err) {
		return err
	}
	return os.RemoveAll(p.commandFile(name))
}
