// Package doctor checks what a daemon depends on. It changes nothing and opens no
// long connection, so it may run beside one. No finding holds a secret.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/service"
)

// Verdict is how a check went.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "ok"
	Unknown Verdict = "?" // it could not be made
	Failed  Verdict = "FAIL"
)

// Finding is the result of one check. The text of a failure names the fix.
type Finding struct {
	Check   string
	Verdict Verdict
	Text    string
}

// exam hands each finding on as soon as it is made.
type exam func(Finding)

// judge reports whether the check passed.
func (e exam) judge(check string, err error, passed string) bool {
	if err != nil {
		e(Finding{check, Failed, err.Error()})
	} else {
		e(Finding{check, Passed, passed})
	}
	return err == nil
}

// Run examines the bot of a configuration file, whose path is absolute. If that has
// a service, this process takes on the service's environment, and keeps it.
func Run(ctx context.Context, path string, report func(Finding)) {
	e, units := exam(report), service.For(path)
	files, supervised := []string{path}, units.Installed()
	if supervised {
		files = append(files, units.EnvFile())
		e.judge("service", errors.Join(service.Active(ctx, units.Unit()), service.Active(ctx, units.TmuxUnit())), units.Unit()+" and its tmux server are active")
		e.judge("lingering", service.Lingering(ctx), "it runs without a login")
		if !e.judge("environment", assume(units), "the service's, from "+units.EnvFile()) {
			return
		}
	} else {
		e(Finding{"environment", Passed, "this shell's, since no service is installed"})
	}

	cfg, err := config.Load(path)
	if err = errors.Join(err, os.Unsetenv(config.EnvSecret)); err != nil {
		e.judge("config", err, "")
		return
	}
	if err = cfg.Check(); err != nil && supervised {
		err = fmt.Errorf("%w\nif it works in your shell, run `botmux service install` to carry that environment over", err)
	}
	e.judge("config", err, path)
	e.state(ctx, cfg.StateDir, files)
	e.judge("tmux", tmux.Check(), "3.2 or later")
	e.claude(ctx, cfg.Claude)
	e.lark(ctx, cfg.Lark)
	e.daemon(ctx, cfg.StateDir, supervised)
}

func assume(units service.Service) error {
	environ, err := units.Environ()
	if err != nil {
		return err
	}
	os.Clearenv()
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}
