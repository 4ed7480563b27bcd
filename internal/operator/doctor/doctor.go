// Package doctor checks what a daemon depends on. It changes nothing and opens no
// long connection, so it may run beside one. No finding holds a secret.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/link/fleet"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/service"
)

// Verdict is how a check went.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "ok"
	Unknown Verdict = "?"    // it could not be made
	Warning Verdict = "warn" // botmux may well work
	Failed  Verdict = "FAIL"
)

// Finding is the result of one check. The text of a failure names the fix.
type Finding struct {
	Check   string
	Verdict Verdict
	Text    string
}

// reporter hands each finding on as soon as it is made.
type reporter func(Finding)

func (r reporter) pass(check, text string)    { r(Finding{check, Passed, text}) }
func (r reporter) unknown(check, text string) { r(Finding{check, Unknown, text}) }
func (r reporter) warn(check, text string)    { r(Finding{check, Warning, text}) }
func (r reporter) fail(check, text string)    { r(Finding{check, Failed, text}) }

// result reports a failure if there is an error, and else a pass with the text.
func (r reporter) result(check string, err error, text string) {
	if err != nil {
		r.fail(check, err.Error())
	} else {
		r.pass(check, text)
	}
}

// Run examines the bot of a configuration file, whose path is absolute. If that has
// a service, this process takes on the service's environment, and keeps it.
// The version is this program's own.
func Run(ctx context.Context, path, version string, onFinding func(Finding)) {
	report := reporter(onFinding)
	units := service.For(path)
	hasService := units.Exists(ctx)
	secretFiles := []string{path}
	if hasService {
		secretFiles = append(secretFiles, units.EnvFile())
		checkService(ctx, report, units)
		err := units.TakeEnvironment(ctx)
		report.result("environment", err, "the service's, from systemd and "+units.EnvFile())
		if err != nil {
			return
		}
	} else if agent := units.LaunchAgent(); agent.Installed() {
		secretFiles = append(secretFiles, agent.File())
		checkLaunchAgent(ctx, report, agent)
		report.pass("environment", "this shell's; the service has its own in "+agent.File())
	} else {
		report.pass("environment", "this shell's, since no service is installed")
	}

	cfg, err := config.Load(path)
	if err := errors.Join(err, os.Unsetenv(config.EnvSecret)); err != nil {
		report.fail("config", err.Error())
		return
	}
	err = cfg.Check()
	if err != nil && hasService {
		err = fmt.Errorf("%w\nif it works in your shell, run `botmux service install` to carry that environment over", err)
	}
	report.result("config", err, path)
	checkStateDir(ctx, report, cfg.StateDir, append(secretFiles, filepath.Join(cfg.FleetDir(), fleet.KeysFile)))
	report.result("tmux", tmux.Check(), "3.2 or later")
	if hasService {
		checkTmuxServer(ctx, report, units, cfg.StateDir)
	}
	checkGit(ctx, report, cfg.OwnProjects())
	daemon := control.Client(cfg.StateDir)
	status, statusErr := daemon.BriefStatus(ctx)
	checkAgents(ctx, report, cfg, status.Conversations)
	if cfg.Fleet.IsHost() {
		checkMembership(report, cfg)
	} else {
		checkLark(ctx, report, cfg.Lark)
		checkJoined(report, cfg)
	}
	checkDaemon(report, status, units.Explain(ctx, daemon, statusErr), hasService)
	if statusErr == nil {
		checkFleet(report, cfg, status)
		checkVersion(ctx, report, units, status, version)
	}
}
