package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/control"
)

// checkAgents checks each agent that is needed or installed. One that is only installed fails no check.
func checkAgents(ctx context.Context, report reporter, cfg config.Config, conversations []control.Conversation) {
	checks := map[chat.AgentName]func(reporter){
		chat.Claude: func(report reporter) { checkClaude(ctx, report, cfg, runningClaudes(conversations)) },
		chat.Codex:  func(report reporter) { checkCodex(ctx, report, cfg) },
	}
	needed := neededAgents(cfg)
	installed := cfg.InstalledAgents()
	for _, name := range chat.AgentNames {
		switch {
		case slices.Contains(needed, string(name)):
			checks[name](report)
		case slices.Contains(installed, string(name)):
			checks[name](report.onlyWarning(fmt.Sprintf("This matters only to someone who asks for %s.", name.Title())))
		}
	}
}

// neededAgents names the agent of new conversations, and each that the configuration names or gives a command.
func neededAgents(cfg config.Config) []string {
	needed := []string{cfg.Agent}
	if installed := cfg.InstalledAgents(); cfg.Agent == "" && len(installed) > 0 {
		needed = append(needed, installed[0])
	}
	for _, project := range cfg.OwnProjects() {
		needed = append(needed, project.Agent)
	}
	for name, command := range map[string]string{config.AgentClaude: cfg.Claude.Command, config.AgentCodex: cfg.Codex.Command} {
		if command != name {
			needed = append(needed, name)
		}
	}
	return needed
}

// onlyWarning returns a reporter that turns each failure into a warning, with a note.
func (r reporter) onlyWarning(note string) reporter {
	return func(f Finding) {
		if f.Verdict == Failed {
			r.warn(f.Check, f.Text+"\n"+note)
			return
		}
		r(f)
	}
}

// selftestCommand is what a person types to test an agent with this configuration.
func selftestCommand(cfg config.Config, name chat.AgentName) string {
	command := "botmux selftest " + string(name)
	if cfg.Path != config.Resolve(".", config.DefaultPath()) {
		command += fmt.Sprintf(" --config %q", cfg.Path)
	}
	return command
}
