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
	pane, found, err := p.Find(ctx, name)
	if err != nil {
		return tmux.Listing{}, err
	}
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
	_, found, err := p.Find(ctx, name)
	if err != nil {
		return err
	}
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

// Find looks for a pane. It fails if tmux does not answer. A server that is not running has no panes.
func (p Panes) Find(ctx context.Context, name string) (pane tmux.Listing, found bool, err error) {
	panes, err := p.Server().Panes(ctx)
	if err != nil && !tmux.IsRefusal(err) {
		return tmux.Listing{}, false, err
	}
	i := slices.IndexFunc(panes, func(pane tmux.Listing) bool { return pane.Session == name })
	if i < 0 {
		return tmux.Listing{}, false, nil
	}
	return panes[i], true, nil
}

// Unwatched reports whether it is certain that nobody has the pane in their terminal.
func (p Panes) Unwatched(ctx context.Context, name string) bool {
	pane, found, err := p.Find(ctx, name)
	return err == nil && found && !pane.Attached
}

// IsGone reports whether it is certain that there is no such pane. A pane
// outlives its process, so it is gone only if it was closed, or its server has ended.
func (p Panes) IsGone(ctx context.Context, name string) bool {
	_, found, err := p.Find(ctx, name)
	return err == nil && !found
}

// Remove closes a pane if that is still there, which sends SIGHUP to its process. It fails if tmux does not answer.
func (p Panes) Remove(ctx context.Context, name string) error {
	if err := p.Server().Kill(ctx, name); err != nil && !tmux.IsRefusal(err) {
		return err
	}
	return os.RemoveAll(p.commandFile(name))
}
