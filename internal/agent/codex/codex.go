// Package codex drives the Codex CLI as an agent. Each conversation has a `codex app-server` in tmux, which
// botmux talks to by its protocol, and a terminal UI on the same server for a person who attaches. The
// answers come from the rollout. Nothing is ever typed into the terminal, where Enter would approve a dialog.
//
// A thread is Codex's word for a session, and its rollout is the file in which Codex records it.
//
// A driver is made of parts with one job each:
//
//   - The connector makes a connection to the server.
//   - The connection's serverView follows the server's messages.
//   - The reader turns the rollout into events.
//   - The sender has each input run once.
//   - The terminalUI says which thread a person has gone to.
package codex

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/support/wakeup"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// Options are what the agent is made of.
type Options struct {
	Launcher Launcher
	Watcher  *follow.Watcher
	Streams  *convstream.Projections
}

// Agent is the Codex CLI on this machine.
type Agent struct {
	options         Options
	unreadableLines atomic.Int64
}

// New starts nothing.
func New(options Options) *Agent { return &Agent{options: options} }

// Traits implements agent.Agent.
func (a *Agent) Traits() agent.Traits {
	return agent.Traits{
		Lacks:                       []chat.Verb{chat.VerbRewind, chat.VerbContext, chat.VerbUsage},
		Modes:                       []chat.Mode{chat.ModePlan, chat.ModeManual, chat.ModeEdits},
		RestartsToMove:              true,
		CompactsWithoutInstructions: true,
		AdoptsWithoutTerminal:       true,
	}
}

// Open implements agent.Agent.
func (a *Agent) Open(id chat.ConversationID, from agent.Checkpoint, changed wakeup.Signal) (agent.Driver, error) {
	saved, err := decodeCheckpoint(from)
	if err != nil {
		return nil, err
	}
	return newDriver(a, id, saved, changed), nil
}

// Launched implements agent.Agent.
func (a *Agent) Launched() []chat.ConversationID { return a.options.Launcher.launched() }

// Discard implements agent.Agent.
func (a *Agent) Discard(ctx context.Context, id chat.ConversationID) error {
	return a.options.Launcher.remove(ctx, id)
}

// ProcessAbove returns the managed server below which the process pid runs, or "".
// An adopted one is shared between threads, and so names no conversation.
func (a *Agent) ProcessAbove(pid int) agent.ProcessID {
	lineage := proc.Lineage(pid)
	for _, process := range slices.Backward(lineage) { // from the top, since npm's codex is a wrapper with the same arguments
		isItsSocket := func(argument string) bool {
			return strings.HasPrefix(argument, "unix://"+a.options.Launcher.launchesDir()+"/")
		}
		if slices.ContainsFunc(process.Arguments(), isItsSocket) {
			return process.ID()
		}
	}
	return ""
}

// UnreadableLines counts the lines of rollouts that were skipped since the start.
func (a *Agent) UnreadableLines() int64 { return a.unreadableLines.Load() }
