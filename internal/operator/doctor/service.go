package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/service"
)

// RunOnService makes only the checks of the service itself, which need neither Lark nor an agent.
func RunOnService(ctx context.Context, path, version string, onFinding func(Finding)) {
	report := reporter(onFinding)
	units := service.For(path)
	if service.UsesLaunchd {
		checkLaunchAgent(ctx, report, units.LaunchAgent())
		return
	}
	if !units.Exists(ctx) {
		report.fail("service", fmt.Sprintf("none is installed for %s: run %s", path, units.Command("service install")))
		return
	}
	isRunning := checkService(ctx, report, units)

	cfg, err := config.Load(path)
	if err != nil {
		report.fail("config", err.Error())
		return
	}
	checkTmuxServer(ctx, report, units, cfg.StateDir)
	if !isRunning {
		return
	}
	daemon := control.Client(cfg.StateDir)
	status, err := daemon.BriefStatus(ctx)
	if err != nil {
		report.fail("daemon", units.Explain(ctx, daemon, err).Error())
		return
	}
	checkVersion(ctx, report, units, status, version)
}

func checkLaunchAgent(ctx context.Context, report reporter, agent service.LaunchAgent) {
	state, err := agent.State(ctx)
	report.result("service", err, state)
}

// checkService also reports whether the daemon's unit is running.
func checkService(ctx context.Context, report reporter, units service.Service) (isRunning bool) {
	daemon, daemonErr := units.State(ctx, units.Unit())
	server, serverErr := units.State(ctx, units.TmuxUnit())
	if errors.Is(daemonErr, service.ErrNoManager) {
		serverErr = nil // it would say the same
	}
	running := fmt.Sprintf("%s is active since %s, pid %d\n%s is active since %s", daemon.Name, daemon.Since, daemon.PID, server.Name, server.Since)
	switch err := errors.Join(daemonErr, serverErr); {
	case err != nil:
		report.fail("service", err.Error())
	case !daemon.IsEnabled:
		report.warn("service", fmt.Sprintf("%s\nIt does not start at boot: run `systemctl --user enable %s`", running, daemon.Name))
	default:
		report.pass("service", running)
	}
	report.result("lingering", service.CheckLingering(ctx), "it runs without a login")
	return daemonErr == nil
}

// checkTmuxServer warns of a server that a daemon has started while the tmux unit was down.
// The unit is active beside such a server, since it waits for its end.
func checkTmuxServer(ctx context.Context, report reporter, units service.Service, stateDir string) {
	server := tmux.Private(stateDir)
	pid, err := server.PID(ctx)
	if err != nil {
		return // there is none to judge
	}
	unit, _ := units.State(ctx, units.TmuxUnit()) // a unit that is not running has no pid, and checkService has said why
	if pid == unit.PID {
		report.pass("tmux server", "it is the unit's own")
		return
	}
	report.warn("tmux server", fmt.Sprintf(
		"pid %d runs outside %s, so that unit neither limits nor stops its agents, and they may be unable to use sudo\n"+
			"It ends when its last agent goes to sleep. To end it now, with any turn that is running: `tmux -S %q kill-server`",
		pid, unit.Name, server))
}

// checkVersion warns of a daemon that has not been restarted since botmux was replaced.
func checkVersion(ctx context.Context, report reporter, units service.Service, status control.Status, installed string) {
	if status.Version == installed {
		report.pass("version", installed)
		return
	}
	report.warn("version", fmt.Sprintf("the daemon runs %s, and this program is %s: %s",
		status.DescribeVersion(), installed, units.AdviceIfOutdated(ctx, status.PID)))
}
