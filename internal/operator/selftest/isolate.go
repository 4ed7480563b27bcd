package selftest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"syscall"

	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// otherProviders are the variables that would take Claude to a model that costs money.
var otherProviders = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_UNIX_SOCKET",
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_MANTLE",
	"CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
}

// loopbackOnly returns the variables that keep Claude's calls on this machine.
// The scripted model is also the proxy for every other host, and passes nothing on.
func loopbackOnly(modelURL string) map[string]string {
	variables := map[string]string{"ANTHROPIC_BASE_URL": modelURL, "CLAUDE_CODE_OAUTH_TOKEN": "dummy"}
	for _, name := range otherProviders {
		variables[name] = ""
	}
	maps.Copy(variables, model.Proxies(modelURL))
	return variables
}

// isolate prepares a rig's HOME, and makes sure that Claude will keep to it and to loopback.
func isolate(ctx context.Context, r *rig.Rig, user settings) error {
	variables := loopbackOnly(r.ModelURL())
	for name, value := range variables {
		r.Env = append(r.Env, name+"="+value)
	}
	r.Env = append(r.Env, "TMPDIR="+r.Dir, "CLAUDE_CODE_TMPDIR="+r.Dir)

	// Claude puts the variables of its settings over those that it is started with, so a wrapper script cannot undo these.
	env, err := json.Marshal(variables)
	if err != nil {
		return err
	}
	err = errors.Join(user.copyTo(r.Home), addToFile(filepath.Join(r.Home, ".claude", settingsFile), object{"env": env}))
	if err != nil {
		return err
	}
	return checkKeepsToHome(ctx, r)
}

// markerServer names an MCP server that only the rig's HOME lists.
const markerServer = "botmux-selftest"

// runInRig runs a command with the rig's environment, in its workdir.
func runInRig(ctx context.Context, r *rig.Rig, executable string, args ...string) error {
	cmd := exec.CommandContext(ctx, executable, args...)
	cmd.Env = r.Env
	cmd.Dir = r.Workdir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // a wrapper's children too
	return cmd.Run()
}

// checkKeepsToHome finds out whether the command works in the rig's HOME and takes its settings from there,
// before a session could run the hooks of some other directory. It has Claude remove an MCP server that only
// this HOME lists, which starts nothing and does no harm elsewhere.
func checkKeepsToHome(ctx context.Context, r *rig.Rig) error {
	servers := json.RawMessage(`{"` + markerServer + `":{"type":"stdio","command":"true"}}`)
	if err := addToFile(filepath.Join(r.Home, stateFile), object{"mcpServers": servers}); err != nil {
		return err
	}
	if err := runInRig(ctx, r, r.Claude, "mcp", "remove", "--scope", "user", markerServer); err != nil {
		return fmt.Errorf("%s does not keep to a throwaway HOME (`claude mcp remove`: %w).\n"+
			"If it is a script that needs your HOME or sets CLAUDE_CONFIG_DIR, name the Claude that it starts with --claude", r.Claude, err)
	}
	return nil
}

// managedSettingsDir is where an administrator puts the settings that override every user's.
func managedSettingsDir() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/ClaudeCode"
	}
	return "/etc/claude-code"
}

// routing matches the settings and variables that decide where Claude's calls go, or whose account pays for them.
var routing = regexp.MustCompile(
	`^(apiKeyHelper|ANTHROPIC_\w*(URL|KEY|TOKEN|SOCKET)|CLAUDE_CODE_(USE_\w+|OAUTH_TOKEN)|(?i:(https?|all|no)_proxy))$`)

// checkManagedSettings fails if the machine's settings would override loopbackOnly. The error holds no value.
func checkManagedSettings(dir string) error {
	dropIns, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json")) // the pattern is well formed
	for _, path := range append(dropIns, filepath.Join(dir, "managed-settings.json")) {
		managed, err := readObject(path)
		if err != nil {
			return err
		}
		var env object
		_ = json.Unmarshal(managed["env"], &env) // anything but an object sets no variable
		names := slices.Concat(slices.Sorted(maps.Keys(managed)), slices.Sorted(maps.Keys(env)))
		if i := slices.IndexFunc(names, routing.MatchString); i >= 0 {
			return fmt.Errorf("%s sets %s for every Claude on this machine, so the test could reach a real model.\n"+
				"Try this version on a machine without that setting", path, names[i])
		}
	}
	return nil
}
