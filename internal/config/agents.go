package config

import (
	"os/exec"
	"slices"
	"strings"
)

// The values of an agent key. Each is also the name of that agent's section, and its default command.
const (
	AgentClaude = "claude"
	AgentCodex  = "codex"
)

// agentSection is what the sections of all agents have in common.
type agentSection struct {
	name, command string
	// product is what a person installs.
	product string
}

// agentSections are in the order of preference.
func (c Config) agentSections() []agentSection {
	return []agentSection{
		{name: AgentClaude, command: c.Claude.Command, product: "Claude Code"},
		{name: AgentCodex, command: c.Codex.Command, product: "the Codex CLI"},
	}
}

func (a agentSection) isInstalled() bool {
	_, err := exec.LookPath(a.command)
	return err == nil
}

// InstalledAgents names the agents whose command is found on this machine, Claude first.
func (c Config) InstalledAgents() []string {
	var names []string
	for _, section := range c.agentSections() {
		if section.isInstalled() {
			names = append(names, section.name)
		}
	}
	return names
}

// checkAgents wants one agent at least. Another may be missing, unless the file names it or sets its command.
func (c Config) checkAgents(p *problems) {
	hasAnAgent := false
	for _, section := range c.agentSections() {
		isConfigured := section.command != section.name
		if isConfigured {
			p.need(section.isInstalled(), "%[1]s.command %[2]q was not found: install %[3]s, or give its full path (flags go in %[1]s.args)",
				section.name, section.command, section.product)
		}
		hasAnAgent = hasAnAgent || isConfigured || section.isInstalled()
	}
	p.need(hasAnAgent,
		`claude.command "claude" was not found, nor was codex.command "codex": install Claude Code or the Codex CLI, or give the full path of one`)

	c.checkAgentKey(p, "agent", c.Agent)
	for _, project := range c.Projects {
		if project.isElsewhere(c.Fleet) {
			p.need(project.Agent == "" || project.Agent == AgentClaude,
				"%s is on %s: move its projects.agent to a project of the same name in that machine's configuration", project.Name, project.Machine)
			continue
		}
		c.checkAgentKey(p, "projects.agent of "+project.Name, project.Agent)
	}
	c.Codex.check(p)
}

// checkAgentKey is for a key that may name an agent.
func (c Config) checkAgentKey(p *problems, key, name string) {
	if name == "" {
		return
	}
	p.needOneOf(key, name, AgentClaude, AgentCodex)
	for _, section := range c.agentSections() {
		if section.name == name {
			p.need(section.isInstalled(), "%s is %q, which is not installed: install %s, give its full path in %s.command, or remove the key",
				key, name, section.product, name)
		}
	}
}

// reservedCodexFlags would take the connection to Codex away from botmux.
var reservedCodexFlags = []string{"--listen", "--remote"}

func (c Codex) check(p *problems) {
	for _, arg := range c.Args {
		flag, _, _ := strings.Cut(arg, "=")
		p.need(!slices.Contains(reservedCodexFlags, flag),
			"codex.args has %s: remove it, since botmux chooses the socket on which it talks to Codex", flag)
	}
}
