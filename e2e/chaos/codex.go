//go:build linux

package main

import (
	"context"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

var codexFaults = []fault{
	daemonKilled, daemonStopped, serverKilled, serverStopped, screenKilled, screenStopped, subagentsAsk, turnStopped,
	shrunk, deskPrompt, rotated, deskRotation, tmuxStalled, tmuxKilled,
	diskFull, socketCut, socketDead, outage, larkError, responseLost, eventTwice, eventLate, eventDropped,
}

func (p plan) hasCodex() bool { return p.codex != "" }

// codexIn returns the Codex that a pane's launcher runs.
func codexIn(pane tmux.Listing) (proc.Process, bool) {
	children := proc.Snapshot()[pane.PID]
	if len(children) == 0 {
		return proc.Process{}, false
	}
	return children[0], true
}

// serverOf finds a conversation's app-server, whose pane is named after that of the terminal UI. It needs a share of the lock on tmux.
func (w *world) serverOf(ctx context.Context, p *place) (proc.Process, bool) {
	w.paneOf(ctx, p) // which learns the session's name
	session, _ := p.session.Load().(string)
	pane, found := w.findPane(ctx, session+"-server")
	if !found {
		return proc.Process{}, false
	}
	return codexIn(pane)
}

// seatOfCodex fills in the two processes: the terminal UI in the seat's pane, and its app-server.
func (p *person) seatOfCodex(ctx context.Context, s seat) (seat, bool) {
	var hasUI, hasServer bool
	s.agent, hasUI = codexIn(s.Listing)
	s.server, hasServer = p.serverOf(ctx, p.place.Load())
	return s, hasUI && hasServer
}

func (s seat) stopServer() (resume func(), err error) { return stopProcess(s.server) }

// killServer kills the app-server of a conversation, and with it the turn.
func (s *saboteur) killServer(ctx context.Context, d *dice) bool {
	s.tmux.RLock()
	defer s.tmux.RUnlock()
	place := pick(d, s.crowd...).place.Load()
	server, found := s.serverOf(ctx, place)
	if !found || syscall.Kill(server.PID, syscall.SIGKILL) != nil {
		return false
	}
	s.noteDeath(place.name)
	return true
}

// killScreen kills a conversation's terminal UI. That excuses nothing, since the turn goes on without it.
func (s *saboteur) killScreen(ctx context.Context, d *dice) bool {
	seat, found := pick(d, s.crowd...).findSeatWhenTmuxRuns(ctx)
	return found && syscall.Kill(seat.agent.PID, syscall.SIGKILL) == nil
}

// killTmux kills the daemon's tmux server, which hangs up on every Codex. One that is at work ends only later.
func (s *saboteur) killTmux(ctx context.Context, _ *dice) bool {
	defer s.begin(hungUp, "")()
	servers, isKilled := s.hangUp(ctx)
	var ending sync.WaitGroup
	defer ending.Wait()
	for place, server := range servers {
		ending.Go(func() {
			lastChance, cancel := context.WithTimeout(context.WithoutCancel(ctx), longestSilence)
			defer cancel()
			if until(lastChance, func() bool { return !server.Alive() }) {
				s.noteDeath(place)
			}
		})
	}
	return isKilled
}

// hangUp returns the app-servers that the tmux server had.
func (s *saboteur) hangUp(ctx context.Context) (servers map[placeName]proc.Process, isKilled bool) {
	s.tmux.Lock()
	defer s.tmux.Unlock()
	servers = map[placeName]proc.Process{}
	for _, p := range s.crowd {
		place := p.place.Load()
		if server, found := s.serverOf(ctx, place); found {
			servers[place.name] = server
		}
	}
	pid, err := tmux.Private(s.StateDir).PID(ctx)
	if err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil {
		return nil, false
	}
	for _, p := range s.crowd {
		s.noteDeath(p.place.Load().name)
	}
	return servers, true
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

// isReasonOfDenial reports whether the model got a message as the words with which its sender denied a request.
// Claude gets those within the tool's result, and Codex as a prompt beside it.
func (f *facts) isReasonOfDenial(m said, x exchange) bool {
	_, isOnCard := f.denialBy(m)
	return f.isOfCodex && isOnCard && len(x.results) > 0
}

// isLeftOver reports whether a message is in a request only because Codex had recorded it and died, before it could call the model.
func (f *facts) isLeftOver(m said, x exchange) bool {
	return f.isOfCodex && m.token != x.about && f.died(m.place, m.at, x.at) && f.wasToldLost(m)
}

func (e evidence) wasToldLost(m said) bool {
	return slices.ContainsFunc(e.posts, func(post larksim.Message) bool { return post.ReplyTo == m.id && verdictOf(post) == chat.SayLost })
}

// isTrueOfCodex reports whether a fault has caused one of the notices that only a Codex gives reason for.
// One that is hung up on may abort its turn, and the app-server that lists the skills cannot start on a full disk.
func (e evidence) isTrueOfCodex(m said, notice larksim.Message) bool {
	wait := span{m.at, notice.Arrived}
	switch verdictOf(notice) {
	case chat.SayInterrupted:
		return slices.ContainsFunc(e.when(m.place, hungUp), wait.overlaps) && e.died(m.place, m.at.Add(-transit), notice.Arrived)
	case chat.SaySkillUnknown:
		return e.isOfCodex && strings.HasPrefix(m.text, "/") && slices.ContainsFunc(e.when(m.place, noRoom), wait.overlaps)
	default:
		return false
	}
}

// checkAgentName checks that a run with Codex never speaks of Claude.
func (c *checker) checkAgentName() {
	for _, post := range c.versions {
		c.require(!strings.Contains(post.Text, "Claude"), untrue, "%s speaks of Claude: %.200q", post.ID, post.Text)
	}
}
