package tmux

import (
	"context"
	"fmt"
	"slices"
	"strconv"
)

// This file starts and ends the sessions of managed agents. Each has one pane.

// StartSize is the size of a pane that Start makes.
var StartSize = Size{Columns: 160, Rows: 50}

func (s Size) flags() []string {
	return []string{"-x", strconv.Itoa(s.Columns), "-y", strconv.Itoa(s.Rows)}
}

// Start runs argv, with no shell, in a new session. The pane stays when its
// process ends, so that its last output can be read. It fails if the name is taken.
func (s Server) Start(ctx context.Context, name string, argv ...string) (Listing, error) {
	session := []string{
		"start-server", ";",
		"set-option", "-g", "remain-on-exit", "on", ";",
		"new-session", "-d", "-s", name, "-P", "-F", listFormat,
	}
	out, err := s.run(ctx, "", slices.Concat(session, StartSize.flags(), []string{"--"}, argv)...)
	if err != nil {
		return Listing{}, err
	}
	if panes := s.parseListings(out); len(panes) == 1 {
		return panes[0], nil
	}
	return Listing{}, fmt.Errorf("tmux new-session: unexpected answer %q", out)
}

// PaneOf returns the one pane of a session that Start made.
func (s Server) PaneOf(name string) Pane { return Pane{Server: s, ID: PaneID("=" + name + ":")} }

// RestoreSize gives a session that Start made its first size again. Whoever attaches next still gets their own.
func (s Server) RestoreSize(ctx context.Context, name string) error {
	window := string(s.PaneOf(name).ID)
	resize := append([]string{"resize-window", "-t", window}, StartSize.flags()...)
	unpin := []string{";", "set-option", "-w", "-u", "-t", window, "window-size"}
	_, err := s.run(ctx, "", append(resize, unpin...)...)
	return err
}

// SetTitle gives the pane of a session a title, until its program sets another.
func (s Server) SetTitle(ctx context.Context, name, title string) error {
	_, err := s.run(ctx, "", "select-pane", "-t", string(s.PaneOf(name).ID), "-T", title)
	return err
}

// Respawn runs argv in the place of the process of a session's pane, and sets its title in the same step.
func (s Server) Respawn(ctx context.Context, name, title string, argv ...string) error {
	pane := string(s.PaneOf(name).ID)
	respawn := slices.Concat([]string{"respawn-pane", "-k", "-t", pane, "--"}, argv)
	_, err := s.run(ctx, "", append(respawn, ";", "select-pane", "-t", pane, "-T", title)...)
	return err
}

// Kill ends the session of exactly this name, which sends SIGHUP to its process.
func (s Server) Kill(ctx context.Context, name string) error {
	// tmux 3.3 crashes if a visitor leaves a dead pane that has asked for focus reports. The reset turns those off.
	_, err := s.run(ctx, "", "send-keys", "-R", "-t", string(s.PaneOf(name).ID), ";", "kill-session", "-t", "="+name)
	return err
}
