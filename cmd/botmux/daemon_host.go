package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/codex"
	"github.com/botmux/botmux/internal/agent/launch"
	"github.com/botmux/botmux/internal/bridge"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// host runs this machine's conversations. It is a link.Host.
type host struct {
	watcher     *follow.Watcher
	streams     *convstream.Mending
	projections *convstream.Projections
	rebuilder   convstream.Rebuilder
	claude      *claude.Agent
	codex       *codex.Agent
	bridge      *bridge.Bridge
	excerpts    excerpts
}

func newHost(c common, streams *convstream.Mending) (*host, error) {
	launcher, err := newLauncher(c.config)
	if err != nil {
		return nil, err
	}
	h := &host{streams: streams}
	h.watcher, err = follow.NewWatcher()
	if err != nil {
		return nil, err
	}
	origins := streamOrigins{store: c.store.Host(), config: c.config}
	h.projections = convstream.NewProjections(streams, c.log, origins.messageOf)
	h.rebuilder = convstream.Rebuilder{Store: streams, Projections: h.projections, Locate: origins.locate}
	h.claude = claude.New(claude.Options{
		Launcher:      launcher,
		AttachmentDir: func(id chat.ConversationID) string { return c.config.AttachmentDir(string(id)) },
		ShowsWords:    c.config.Progress == config.ProgressLive,
		Watcher:       h.watcher,
		Streams:       h.projections,
		OnRotation:    c.metrics.Rotation,
		Log:           c.log,
	})
	h.codex = codex.New(codex.Options{
		Launcher: codex.Launcher{
			Panes:   launch.Panes{StateDir: launcher.StateDir, Self: launcher.Self},
			Command: c.config.Codex.Command,
			Args:    c.config.Codex.Args,
			Env:     launcher.Env,
		},
		Watcher: h.watcher,
		Streams: h.projections,
	})
	h.bridge = bridge.New(bridge.Options{
		Config:       c.config,
		Store:        c.store.Host(),
		Agents:       h.installedAgents(c.config),
		Private:      append(claude.PrivatePaths(launcher.Env), string(codex.HomeOf(launcher.Env))),
		OnTurn:       c.metrics.Turn,
		DeleteStream: h.projections.Delete,
		Log:          c.log,
	})
	h.excerpts = excerpts{streams: h.rebuilder, store: c.store.Host(), claude: h.claude, codex: h.codex}
	return h, nil
}

func (h *host) installedAgents(cfg config.Config) map[chat.AgentName]agent.Agent {
	all := map[chat.AgentName]agent.Agent{chat.Claude: h.claude, chat.Codex: h.codex}
	installed := map[chat.AgentName]agent.Agent{}
	for _, name := range chat.AgentsCalled(cfg.InstalledAgents()) {
		installed[name] = all[name]
	}
	return installed
}

func (h *host) parts() []part { return []part{h.bridge.Run, h.watcher.Run, h.projections.Run} }

// agentAbove returns the agent's process below which the process pid runs, or "".
func (h *host) agentAbove(pid int) agent.ProcessID {
	return cmp.Or(claude.ProcessAbove(pid), h.codex.ProcessAbove(pid))
}

// Receive implements link.Host.
func (h *host) Receive(input chat.Input) error { return h.bridge.Receive(input) }

// Answer implements link.Host.
func (h *host) Answer(ctx context.Context, query chat.Query) (chat.Answer, error) {
	switch {
	case query.Stream != nil:
		result, err := convstream.ServeRemote(ctx, h.rebuilder, query.Stream)
		return chat.Answer{Stream: result}, err
	case query.Excerpt != nil:
		excerpt, err := h.excerpts.read(ctx, *query.Excerpt)
		return chat.Answer{Excerpt: excerpt}, err
	}
	return h.bridge.Answer(ctx, query)
}

func newLauncher(cfg config.Config) (terminal.Launcher, error) {
	self, err := os.Executable()
	if err != nil {
		return terminal.Launcher{}, err
	}
	env := append(os.Environ(), config.EnvPath+"="+cfg.Path)
	path := os.Getenv("PATH")
	isOnPath := slices.Contains(filepath.SplitList(path), filepath.Dir(self))
	if !isOnPath {
		env = append(env, "PATH="+path+string(os.PathListSeparator)+filepath.Dir(self)) // for botmux send
	}
	return terminal.Launcher{
		StateDir: cfg.StateDir,
		Self:     self,
		Config:   cfg.Path,
		Command:  cfg.Claude.Command,
		Args:     cfg.Claude.Args,
		Env:      env,
	}, nil
}
