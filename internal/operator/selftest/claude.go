package selftest

import (
	"context"
	"fmt"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

var claudeSubject = subject{
	product:        "Claude Code",
	tested:         claude.NewestTested,
	checkVersion:   claude.CheckVersion,
	installCommand: func(v agent.Version) string { return "claude install " + v.String() },
	preparations: func(r *run) []check {
		return []check{
			{"settings", r.readSettings},
			{"sandbox", r.prepareClaudeSandbox},
		}
	},
	steps: func(p *person) []check {
		return []check{
			{"start", p.startClaude},
			{"message", p.sendShort},
			{"tall message", p.sendTall},
			{"approval", p.approveCommand},
			{"stop", p.stop},
			{"clear", p.clear},
		}
	},
}

func (r *run) readSettings(context.Context) (text string, err error) {
	r.settings, err = userSettings()
	names := r.settings.names()
	if len(names) == 0 {
		return "you have none for the display or the keys", err
	}
	return "your " + strings.Join(names, ", "), err
}

func (r *run) prepareClaudeSandbox(ctx context.Context) (string, error) {
	if err := checkManagedSettings(managedSettingsDir()); err != nil {
		return "", err
	}
	if err := r.makeRig(rig.Options{Claude: r.executable}); err != nil {
		return "", err
	}
	return sandboxText, isolate(ctx, r.rig, r.settings)
}

// startClaude also makes sure that the version that has started is the one under test, since Claude updates itself.
func (p *person) startClaude(ctx context.Context) (string, error) {
	text, err := p.start(ctx)
	if err != nil {
		return "", err
	}
	instance, _ := terminal.Find(proc.Snapshot(), p.conversation(ctx).PID)
	status, _ := instance.Status() // botmux can do without a pid file, and so can this check
	started, err := agent.ParseVersion(status.Version)
	if err == nil && started != p.version {
		return "", fmt.Errorf("%s started in its place: try again, or name the executable itself with --claude", started)
	}
	return text, nil
}
