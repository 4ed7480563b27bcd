//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"

	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
)

var codexFaults = []fault{
	daemonKilled, daemonStopped, serverKilled, serverStopped, screenKilled, screenStopped, subagentsAsk, turnStopped,
	shrunk, deskPrompt, rotated, deskRotation, tmuxStalled, tmuxKilled,
	diskFull, socketCut, socketDead, outage, larkError, responseLost, eventTwice, eventLate, eventDropped,
}

func (p plan) hasCodex() bool { return p.codex != "" }

// wrapCodex writes a script into dir that runs Codex as its child, as npm's launcher does on an older Node.
// Only so can Codex be stopped, since tmux continues a pane's own process at once.
func wrapCodex(dir, executable string) (string, error) {
	executable, err := filepath.Abs(executable)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(executable); err != nil {
		return "", fmt.Errorf("%w: run make tools, or give -codex the path of the program", err)
	}
	path := filepath.Join(dir, "codex")
	return path, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\n%q \"$@\"\nexit\n", executable), 0o700)
}

// findCodex returns the Codex below a pane's process that has a flag, and that flag's value.
func findCodex(tree proc.Tree, pane tmux.Listing, flag string) (found proc.Process, value string) {
	for _, child := range tree[pane.PID] {
		argv, _ := (&psutil.Process{Pid: int32(child.PID)}).CmdlineSlice() // one that has ended has none
		if i := slices.Index(argv, flag); i >= 0 && i+1 < len(argv) {
			return child, argv[i+1]
		}
	}
	return proc.Process{}, ""
}

// seatOfCodex fills in the two processes: the terminal UI in the seat's pane, and the app-server to which that is connected.
func (w *world) seatOfCodex(ctx context.Context, s seat) (seat, bool) {
	tree := proc.Snapshot()
	var socket string
	s.agent, socket = findCodex(tree, s.Listing, "--remote")
	if socket == "" {
		return seat{}, false
	}
	for _, pane := range w.panes(ctx) {
		server, link := findCodex(tree, pane, "--listen")
		listensOn, err := filepath.EvalSymlinks(strings.TrimPrefix(link, "unix://"))
		if err == nil && "unix://"+listensOn == socket {
			s.server = server
			return s, true
		}
	}
	return seat{}, false
}

func (s seat) stopServer() (resume func(), err error) { return stopProcess(s.server) }

// killServer kills the app-server of a conversation, and with it the turn.
func (s *saboteur) killServer(ctx context.Context, d *dice) bool {
	seat, found := pick(d, s.crowd...).findSeatWhenTmuxRuns(ctx)
	if !found || syscall.Kill(seat.server.PID, syscall.SIGKILL) != nil {
		return false
	}
	s.noteDeath(seat.place)
	return true
}

// killScreen kills a conversation's terminal UI. That excuses nothing, since the turn goes on without it.
func (s *saboteur) killScreen(ctx context.Context, d *dice) bool {
	seat, found := pick(d, s.crowd...).findSeatWhenTmuxRuns(ctx)
	return found && syscall.Kill(seat.agent.PID, syscall.SIGKILL) == nil
}

// killTmux kills the daemon's tmux server, which hangs up on every Codex.
func (s *saboteur) killTmux(ctx context.Context, _ *dice) bool {
	s.tmux.Lock()
	defer s.tmux.Unlock()
	pid, err := tmux.Private(s.StateDir).PID(ctx)
	if err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil {
		return false
	}
	for _, p := range s.crowd {
		s.noteDeath(p.place.Load().name)
	}
	return true
}

// stallDaemon stops the daemon, so that all that Codex says meanwhile piles up on its sockets.
func (s *saboteur) stallDaemon(ctx context.Context, d *dice) bool {
	s.daemon.Lock()
	defer s.daemon.Unlock()
	if s.hasExited() { // its pid may be another's by now
		return false
	}
	defer s.begin(cutOff, "")()
	if syscall.Kill(s.PID(), syscall.SIGSTOP) != nil {
		return false
	}
	sleep(ctx, d.upTo(3*time.Second))
	_ = syscall.Kill(s.PID(), syscall.SIGCONT) // or it was ending just then
	return true
}

// misnamings checks that a run with Codex never speaks of Claude.
func (c *checker) misnamings() {
	for _, post := range c.versions {
		c.require(!strings.Contains(post.Text, "Claude"), untrue, "%s speaks of Claude: %.200q", post.ID, post.Text)
	}
}
