package doctor

import (
	"context"
	"errors"
	"fmt"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/selftest/passes"
)

func checkCodex(ctx context.Context, report reporter, cfg config.Config) {
	installed, err := codex.CheckVersion(ctx, cfg.Codex.Command)
	report.result("codex", err, installed.String())
	if err != nil {
		return
	}
	err = codex.CheckProtocol(ctx, cfg.Codex.Command, installed)
	report.result("protocol", err, "Codex has every method that botmux needs")
	if err != nil {
		return
	}
	checkCodexSignIn(ctx, report, cfg.Codex)
	checkCodexSelftest(report, cfg, installed)
}

func checkCodexSignIn(ctx context.Context, report reporter, section config.Codex) {
	const check = "codex login"
	method, err := codex.CheckSignIn(ctx, section.Command, section.Args)
	if errors.Is(err, codex.ErrSignInUnknown) {
		report.unknown(check, err.Error())
		return
	}
	report.result(check, err, "by "+method)
}

// checkCodexSelftest trusts the tested version. Unlike Claude, Codex is not driven through a screen that a person's settings change.
func checkCodexSelftest(report reporter, cfg config.Config, installed agent.Version) {
	const check = "codex test"
	switch {
	case passes.In(cfg.StateDir, chat.Codex).Has(installed):
		report.pass(check, installed.String()+" has passed")
	case installed == codex.TestedVersion:
		report.pass(check, "botmux is tested with "+installed.String())
	default:
		report.warn(check, fmt.Sprintf("botmux is tested with %s, and %s has not passed here: run `%s`",
			codex.TestedVersion, installed, selftestCommand(cfg, chat.Codex)))
	}
}
