package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/keymap"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/selftest/passes"
)

// runningClaude is the Claude of a conversation. After an update it is not the one that is installed.
type runningClaude struct {
	conversation chat.ConversationID
	version      agent.Version
	configDir    string
}

// runningClaudes reads the pid files of the conversations' Claudes. It leaves out those that name no version.
func runningClaudes(conversations []control.Conversation) []runningClaude {
	var running []runningClaude
	processes := proc.Snapshot()
	for _, c := range conversations {
		instance, found := terminal.Find(processes, c.PID)
		if !found {
			continue
		}
		status, _ := instance.Status() // without a pid file there is no version
		version, err := agent.ParseVersion(status.Version)
		if err == nil {
			running = append(running, runningClaude{conversation: c.ID, version: version, configDir: instance.ConfigDir})
		}
	}
	return running
}

func checkClaude(ctx context.Context, report reporter, cfg config.Config, running []runningClaude) {
	installed, err := claude.CheckVersion(ctx, cfg.Claude.Command)
	report.result("claude", err, installed.String())
	if err != nil {
		return
	}
	checkSignIn(ctx, report, cfg.Claude.Command)
	checkKeys(report, configDirs(running))
	checkSelftest(report, cfg, installed, running)
}

func checkSignIn(ctx context.Context, report reporter, command string) {
	method, err := claude.CheckSignIn(ctx, command)
	if errors.Is(err, claude.ErrSignInUnknown) {
		report.unknown("sign-in", err.Error())
		return
	}
	report.result("sign-in", err, "by "+method)
}

// configDirs returns where a new Claude would find its settings, and where the running ones do.
func configDirs(running []runningClaude) []string {
	dirs := []string{terminal.ConfigDir(os.Environ())}
	for _, r := range running {
		if !slices.Contains(dirs, r.configDir) {
			dirs = append(dirs, r.configDir)
		}
	}
	return dirs
}

// checkKeys fails on a setting that stops botmux. A file that cannot be read does not: Claude has its usual keys then.
func checkKeys(report reporter, configDirs []string) {
	var problems, unreadable []string
	for _, dir := range configDirs {
		keys, err := keymap.Load(dir)
		if err != nil {
			unreadable = append(unreadable, err.Error()+": mend or remove it")
		}
		problems = append(problems, keys.Problems()...)
		if keymap.LoadPreferences(dir).ScreenReader {
			problems = append(problems, fmt.Sprintf(
				"%s is on for the Claude of %s, so it draws no input box for botmux to type into: turn it off",
				keymap.ScreenReaderSetting, dir))
		}
	}
	switch {
	case len(problems) > 0:
		report.fail("keys", strings.Join(slices.Concat(problems, unreadable), "\n"))
	case len(unreadable) > 0:
		report.warn("keys", strings.Join(unreadable, "\n"))
	default:
		report.pass("keys", "Claude has every key that botmux needs")
	}
}

// checkSelftest warns of each version in use that has not passed the self-test.
func checkSelftest(report reporter, cfg config.Config, installed agent.Version, running []runningClaude) {
	record := passes.In(cfg.StateDir, chat.Claude)
	command := selftestCommand(cfg, chat.Claude)
	var warnings []string
	if !record.Has(installed) {
		warnings = append(warnings, fmt.Sprintf("%s has not passed here: run `%s`", installed, command))
	}
	for _, r := range running {
		if r.version != installed && !record.Has(r.version) {
			warnings = append(warnings, fmt.Sprintf(
				"conversation %s runs %s, which has not passed here: restart that Claude, or run `%s --claude FILE` on its executable",
				r.conversation, r.version, command))
		}
	}
	if len(warnings) > 0 {
		report.warn("selftest", strings.Join(warnings, "\n"))
		return
	}
	report.pass("selftest", "every version in use has passed")
}
