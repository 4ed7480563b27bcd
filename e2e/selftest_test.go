package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/selftest/passes"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

var everySelftestCheck = []string{
	"ok    sandbox", "ok    start", "ok    message", "ok    tall message", "ok    approval", "ok    stop", "ok    clear",
}

// newSelftestWorld is the machine of someone who runs the self-test, which must leave nothing in TMPDIR.
func newSelftestWorld(t *testing.T) *world {
	w := newWorld(t, larksim.Options{})
	temp := filepath.Join(w.Dir, "tmp")
	w.check(os.Mkdir(temp, 0o700))
	w.check(w.WriteConfig())
	t.Cleanup(func() {
		if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
			t.Errorf("the self-test left %v behind (%v)", left, err)
		}
	})
	return w
}

// selftest prepares the command. It is given no --config, and finds the file, if any, by the environment.
func (w *world) selftest(args ...string) *exec.Cmd {
	cmd := exec.Command(botmux, append([]string{"selftest", "claude"}, args...)...)
	cmd.Env = append(cmd.Env, w.Env...)
	cmd.Env = append(cmd.Env, "TMPDIR="+filepath.Join(w.Dir, "tmp"))
	return cmd
}

// wrapClaude writes a script into the person's HOME, and returns its path.
func (w *world) wrapClaude(script string) string {
	path := filepath.Join(w.Home, "bin/claude")
	w.write(path, "#!/bin/bash\n"+script+"\n")
	return path
}

// paidModel returns the URL of a model that must not be called.
func (w *world) paidModel() string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		w.t.Errorf("the person's own model got %s %s", r.Method, r.URL)
	}))
	w.t.Cleanup(server.Close)
	return server.URL
}

// furnish gives the person's Claude settings of each kind. Each program in them leaves a file in the workdir.
func (w *world) furnish(configDir, stateFile string) {
	touch := func(name string) string { return jsonText("touch " + w.file(name)) }
	w.write(filepath.Join(w.Home, "status.sh"), fmt.Sprintf("#!/bin/sh\ntouch %s\necho mine\n", w.file("status-line")))
	w.write(filepath.Join(configDir, "settings.json"), fmt.Sprintf(`{
		"statusLine": {"type": "command", "command": "~/status.sh"},
		"spinnerTipsEnabled": false,
		"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": %s}]}]},
		"apiKeyHelper": %s,
		"env": {"ANTHROPIC_BASE_URL": %q},
		"enabledPlugins": {"private@mine": true},
		"permissions": {"allow": ["Bash"]}
	}`, touch("hook"), touch("key-helper"), w.paidModel()))
	w.write(stateFile, fmt.Sprintf(`{
		"hasCompletedOnboarding": true,
		"theme": "light",
		"primaryApiKey": "private",
		"mcpServers": {"mine": {"type": "stdio", "command": "touch", "args": [%q]}}
	}`, w.file("mcp-server")))
	w.write(filepath.Join(configDir, "keybindings.json"),
		`{"bindings": [{"context": "Chat", "bindings": {"ctrl+e": "chat:externalEditor"}}]}`)
}

// spyOnClaude wraps Claude in a script that points it at a paid model, and that copies the settings which a session gets.
func (w *world) spyOnClaude(executable string) string {
	return w.wrapClaude(fmt.Sprintf(`
		export ANTHROPIC_BASE_URL=%[1]s HTTPS_PROXY=%[1]s HTTP_PROXY=%[1]s NO_PROXY= ANTHROPIC_API_KEY=sk-ant-dummy
		[[ $* == *--session-id* ]] && cat ~/.claude.json ~/.claude/{settings,keybindings}.json > %[2]s
		exec %[3]s "$@"`, w.paidModel(), w.file("settings-seen"), executable))
}

func (w *world) wantOnlyDisplaySettings() {
	w.t.Helper()
	seen := w.contents(w.file("settings-seen"))
	w.wantWords(seen, `"light"`, "spinnerTipsEnabled", "chat:externalEditor")
	if strings.Contains(seen, `"private`) {
		w.t.Errorf("a plugin or a key was copied:\n%s", seen)
	}
	if !w.exists("status-line") {
		w.t.Error("the status line did not run")
	}
	w.wantNoProgramRan()
}

func (w *world) wantNoProgramRan() {
	w.t.Helper()
	for _, name := range []string{"hook", "mcp-server", "key-helper"} {
		if w.exists(name) {
			w.t.Errorf("the person's %s ran", name)
		}
	}
}

// The self-test gives up within a minute, so these runs do not share the machine with the parallel tests.
func TestSelftestPasses(t *testing.T) {
	t.Parallel()
	t.Run("beside a daemon", passBesideADaemonAndQuietTheDoctor)
	t.Run("on the oldest Claude before setup", passOnTheOldestClaudeBeforeSetup)
	t.Run("behind a filter that changes nothing", func(t *testing.T) {
		w := newSelftestWorld(t)
		w.exits(0, w.selftest("--claude", w.redrawClaude("")), everySelftestCheck...)
	})
}

func passBesideADaemonAndQuietTheDoctor(t *testing.T) {
	w := newSelftestWorld(t)
	w.start()
	w.talk("", "before")
	before := w.conversation(chat.Idle)
	version := claude.NewestTested.String()
	w.diagnose("", "warn  selftest     "+version+" has not passed here: run `botmux selftest claude --config ")

	configDir := filepath.Join(w.Home, "elsewhere")
	w.furnish(configDir, filepath.Join(configDir, ".claude.json"))
	w.Config["claude.command"] = jsonText(w.spyOnClaude(newClaude))
	w.check(w.WriteConfig())
	cmd := w.selftest("--config", w.ConfigPath)
	cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+configDir)
	said := w.exits(0, cmd, everySelftestCheck...)
	w.wantWords(said, "your spinnerTipsEnabled, statusLine, theme, keybindings.json", version+" passed")
	w.wantOnlyDisplaySettings()

	w.Config["claude.command"] = jsonText(newClaude)
	w.check(w.WriteConfig())
	w.diagnose("", "ok    selftest")
	w.talk("", "after")
	w.wantPrompts("before", "after")
	if after := w.conversation(chat.Idle); after.PID != before.PID || w.Sim.Connects() != 1 {
		t.Errorf("the daemon was disturbed: %+v, then %+v", before, after)
	}
}

func passOnTheOldestClaudeBeforeSetup(t *testing.T) {
	w := newSelftestWorld(t)
	w.furnish(filepath.Join(w.Home, ".claude"), filepath.Join(w.Home, ".claude.json"))
	w.check(os.Symlink(w.spyOnClaude(oldClaude), filepath.Join(w.ownPath(), "claude")))
	w.wantWords(w.exits(0, w.selftest(), everySelftestCheck...), "2.1.123 passed")
	w.wantOnlyDisplaySettings()
	if !passes.In(filepath.Join(w.Home, ".local/state/botmux"), chat.Claude).Has(agent.Version{2, 1, 123}) {
		t.Error("the pass is not in the default state directory")
	}
}

// redrawClaude runs the real Claude on a terminal of its own, and passes what it draws through some Perl.
func (w *world) redrawClaude(perl string) string {
	return w.wrapClaude(fmt.Sprintf(`
		[[ $* == *--session-id* ]] || exec %[1]s "$@"
		script -qfc "$(printf '%%q ' %[1]s "$@")" /dev/null |
			perl -e 'while (sysread STDIN, $_, 65536) { %[2]s; syswrite STDOUT, $_ }'`, newClaude, perl))
}

// Its first check has to pass in time, so it does not share the machine with the parallel tests.
func TestSelftestFails(t *testing.T) {
	t.Parallel()
	t.Run("on a Claude that draws its box differently", failOnAClaudeThatDrawsItsBoxDifferently)
}

func failOnAClaudeThatDrawsItsBoxDifferently(t *testing.T) {
	w := newSelftestWorld(t)
	w.check(passes.In(w.StateDir, chat.Claude).Add(agent.Version{2, 1, 300}))
	w.check(passes.In(w.StateDir, chat.Claude).Add(claude.NewestTested))
	said := w.exits(1, w.selftest("--config", w.ConfigPath, "--claude", w.redrawClaude("s/─/═/g; s/❯/»/g")),
		"ok    start", "FAIL  message", "The thread was told:", "Claude's screen:", "│ ═══", "│ »",
		`failed the check "message"`, "passed here before", "claude install 2.1.300")
	if strings.Contains(said, "│ (nothing)") || strings.Contains(said, "tall message") {
		t.Errorf("want the thread's notice, and no check after the failure:\n%s", said)
	}
	w.diagnose("", "warn  selftest")
}

func TestSelftestCleansUpAfterCtrlC(t *testing.T) {
	w := newSelftestWorld(t)
	w.write(w.file("pid"), "")
	neverReady := w.wrapClaude(fmt.Sprintf(`
		[[ $* == *--session-id* ]] || exec %s "$@"
		trap '' HUP
		echo $$ $PPID > %s
		exec sleep 600`, newClaude, w.file("pid")))
	w.check(passes.In(w.StateDir, chat.Claude).Add(claude.NewestTested))
	cmd := w.selftest("--config", w.ConfigPath, "--claude", neverReady)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	selftest := w.spawn(cmd, w.file("output"))

	var started []proc.Process
	for word := range strings.FieldsSeq(w.sighting(w.file("pid"), `(\d+ \d+)\n`)) { // Claude, and its tmux server
		pid, err := strconv.Atoi(word)
		w.check(err)
		process, _ := proc.Identify(pid)
		started = append(started, process)
	}
	started = append(started, proc.Snapshot()[selftest.Process.Pid]...) // the daemon
	w.check(syscall.Kill(-selftest.Process.Pid, syscall.SIGINT))
	if status := w.exit(selftest); status != 1 {
		t.Errorf("the exit status is %d", status)
	}
	for _, process := range started {
		w.wait(fmt.Sprint("the end of process ", process.PID), func() bool { return !process.Alive() })
	}
	said := w.contents(w.file("output"))
	w.wantWords(said, "interrupted")
	if strings.Contains(said, "FAIL") || !passes.In(w.StateDir, chat.Claude).Has(claude.NewestTested) {
		t.Errorf("the interruption counted against Claude:\n%s", said)
	}
}

func TestSelftestNamesWhatKeepsItFromStarting(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil func(*world) (args []string)
		words []string
	}{
		"no Claude": {
			func(w *world) []string { return []string{"--claude", w.file("none")} },
			[]string{"FAIL  claude", "name it with --claude"},
		},
		"no such configuration": {
			func(w *world) []string { return []string{"--config", w.file("none")} },
			[]string{"there is no", "botmux setup"},
		},
		"broken settings": {
			func(w *world) []string {
				w.write(filepath.Join(w.Home, ".claude/settings.json"), "{")
				return []string{"--claude", newClaude}
			},
			[]string{"FAIL  settings", "settings.json is not a JSON object"},
		},
		"a wrapper that needs HOME": {
			func(w *world) []string {
				w.check(os.Symlink(newClaude, filepath.Join(w.Home, "real")))
				return []string{"--claude", w.wrapClaude(`exec ~/real "$@"`)}
			},
			[]string{"FAIL  sandbox", "name the Claude that it starts with --claude"},
		},
		"a wrapper that leads to the person's settings": {
			func(w *world) []string {
				dir := filepath.Join(w.Home, "elsewhere")
				w.furnish(dir, filepath.Join(dir, ".claude.json"))
				return []string{"--claude", w.wrapClaude(fmt.Sprintf(`CLAUDE_CONFIG_DIR=%s exec %s "$@"`, dir, newClaude))}
			},
			[]string{"FAIL  sandbox", "sets CLAUDE_CONFIG_DIR"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newSelftestWorld(t)
			w.exits(1, w.selftest(c.spoil(w)...), c.words...)
			w.wantNoProgramRan()
		})
	}
}
