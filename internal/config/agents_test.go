package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// withPrograms makes a PATH that has only the given ones.
func withPrograms(t *testing.T, names []string) {
	dir := t.TempDir()
	for _, name := range names {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"), 0o700))
	}
	t.Setenv("PATH", dir)
}

const (
	leastThatRuns = "[lark]\napp_id = 'cli_1'\napp_secret = 'x'\n[access]\nowners = ['ou_1']\n[claude]\nworkdir = '~'\n"
	projectHere   = leastThatRuns + "[[projects]]\nname = 'shop'\ndir = '~'\n"
	projectOnGPU  = leastThatRuns + "[fleet]\nlisten = ':4222'\n[[projects]]\nname = 'train'\nmachine = 'gpu'\n"
)

func TestOneAgentIsEnough(t *testing.T) {
	_, load := loader(t)
	for _, c := range []struct{ programs, text, want string }{
		{"claude", leastThatRuns, "claude"},
		{"codex", leastThatRuns, "codex"},
		{"codex claude", leastThatRuns, "claude codex"},
		{"codex", leastThatRuns + "command = 'claude'", "codex"},
		{"claude", projectHere + "agent = 'claude'", "claude"},
		{"codex", projectOnGPU + "agent = 'claude'", "codex"},
		{"claude codex", "agent = ' Codex'\n" + projectHere + "agent = 'CODEX'", "claude codex"},
		{"launcher", leastThatRuns + "[codex]\ncommand = 'launcher'\nargs = ['-c', 'model=x']", "codex"},
	} {
		withPrograms(t, strings.Fields(c.programs))
		config, err := load(c.text)
		err = errors.Join(err, config.Check())
		if got := config.InstalledAgents(); err != nil || !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%q with %s has %q, %v", c.text, c.programs, got, err)
		}
	}
}

func TestAnAgentThatIsWantedMustBeInstalled(t *testing.T) {
	_, load := loader(t)
	for _, c := range []struct{ programs, text, key, fix string }{
		{"", leastThatRuns, "claude.command", "install Claude Code or the Codex CLI"},
		{"codex", leastThatRuns + "command = '/opt/claude'", "claude.command", "install Claude Code"},
		{"claude", leastThatRuns + "[codex]\ncommand = 'codex --yolo'", "codex.command", "flags go in codex.args"},
		{"claude", "agent = 'codex'\n" + leastThatRuns, `agent is "codex"`, "install the Codex CLI"},
		{"claude", "agent = 'gemini'\n" + leastThatRuns, `agent is "gemini"`, "claude or codex"},
		{"codex", projectHere + "agent = 'claude'", "projects.agent of shop", "install Claude Code"},
		{"codex", projectOnGPU + "agent = 'codex'", "projects.agent", "that machine's configuration"},
		{"codex", leastThatRuns + "[codex]\nargs = ['--listen', 'off']", "codex.args has --listen", "remove it"},
		{"codex", leastThatRuns + "[codex]\nargs = ['--remote=x']", "codex.args has --remote", "remove it"},
	} {
		withPrograms(t, strings.Fields(c.programs))
		config, err := load(c.text)
		check(t, err)
		err = config.Check()
		if !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), c.key) || !strings.Contains(err.Error(), c.fix) {
			t.Errorf("%q with %s gives %v", c.text, c.programs, err)
		}
	}
}

func TestARelativeCommandStartsAtTheFilesDirectory(t *testing.T) {
	home, load := loader(t)
	config, err := load(leastThatRuns + "[codex]\ncommand = ' bin/codex '")
	if err != nil || config.Codex.Command != home+"/bin/codex" {
		t.Errorf("%q, %v", config.Codex.Command, err)
	}
}
