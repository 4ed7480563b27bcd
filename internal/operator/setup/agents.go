package setup

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
)

// Commands are the agents' executables, if they were given. An agent without one is looked for on PATH.
type Commands struct{ Claude, Codex string }

// resolveCommands makes the commands that are paths absolute.
func (c *Commands) resolveCommands(cwd string) {
	c.Claude = config.ResolveCommand(cwd, c.Claude)
	c.Codex = config.ResolveCommand(cwd, c.Codex)
}

func (c Commands) installedAgents() []string {
	cfg := config.Config{
		Claude: config.Claude{Command: cmp.Or(c.Claude, config.AgentClaude)},
		Codex:  config.Codex{Command: cmp.Or(c.Codex, config.AgentCodex)},
	}
	return cfg.InstalledAgents()
}

// agentKey is the value of the key agent. It is "codex" for someone who has installed or named only
// Codex, so that their conversations stay with Codex once Claude is found too. Otherwise it is empty.
func (c Commands) agentKey() string {
	installed := c.installedAgents()
	hasOnlyCodex := slices.Equal(installed, []string{config.AgentCodex})
	namesOnlyCodex := c.Codex != "" && c.Claude == "" && slices.Contains(installed, config.AgentCodex)
	if hasOnlyCodex || namesOnlyCodex {
		return config.AgentCodex
	}
	return ""
}

// describeAgents says which agent a conversation gets, and how to get the other if that is there too.
func (c Commands) describeAgents() string {
	usual := chat.AgentName(cmp.Or(c.agentKey(), config.AgentClaude))
	text := fmt.Sprintf("New conversations use %s.", usual.Title())
	for _, name := range c.installedAgents() {
		if other := chat.AgentName(name); other != usual {
			text += fmt.Sprintf(" For %s, send `/new %s`, or set agent = %[2]q in the file.", other.Title(), name)
		}
	}
	return text
}

type claudeSection struct {
	Command string `toml:"command"`
	Workdir string `toml:"workdir"`
}

type codexSection struct {
	Command string `toml:"command"`
}

func (d *dialogue) claudeSection() claudeSection {
	return claudeSection{Command: cmp.Or(d.Claude, config.AgentClaude), Workdir: d.Workdir}
}
