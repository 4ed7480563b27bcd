package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent/codex"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/selftest/passes"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

// newOperatorWorld is a machine on which these agents are installed. Its configuration is written, and names them.
func newOperatorWorld(t *testing.T, agents rig.Options) *world {
	w := newWorldWith(t, agents)
	w.check(w.WriteConfig())
	return w
}

// wrapCodex puts a script called codex on the PATH, and returns its path. The script has the real one as $REAL.
func (w *world) wrapCodex(script string) string {
	path := filepath.Join(w.ownPath(), "codex")
	w.write(path, fmt.Sprintf("#!/bin/bash\nREAL=%q\n%s\n", realCodex, script))
	return path
}

// These scripts are Codexes that differ from the real one in one way.
const (
	codexOfAnotherVersion = `[[ $1 == --version ]] && exec echo codex-cli 0.200.1
		exec "$REAL" "$@"`
	codexWithoutAMethod = `[[ $2 == generate-json-schema ]] || exec "$REAL" "$@"
		"$REAL" "$@" && perl -pi -e 's|"thread/start"|"thread/begin"|' "${@: -1}"/*.json`
	codexSignedOut = `[[ $* == app-server ]] || exec "$REAL" "$@"
		exec "$REAL" "$@" -c model_providers.scripted.requires_openai_auth=true`
)

func TestDoctorChecksCodex(t *testing.T) {
	t.Parallel()
	wrapped := func(script string) func(*world) {
		return func(w *world) { w.Config["codex.command"] = jsonText(w.wrapCodex(script)) }
	}
	tested := codex.TestedVersion.String()
	for name, c := range map[string]struct {
		spoil func(*world)
		fails string
		words []string
	}{
		"as tested": {
			spoil: func(*world) {},
			words: []string{"ok    codex        " + tested, "ok    protocol", `"scripted", which needs no sign-in`, "ok    codex test"},
		},
		"another version": {
			spoil: wrapped(codexOfAnotherVersion),
			words: []string{"warn  codex test", "0.200.1 has not passed here: run `botmux selftest codex --config "},
		},
		"broken":     {wrapped("exit 3"), "codex", []string{"codex.command"}},
		"signed out": {wrapped(codexSignedOut), "codex login", []string{"run `codex login`"}},
		"a missing method": {
			wrapped(codexWithoutAMethod), "protocol",
			[]string{"Codex " + tested + " lacks thread/start", "npm install -g @openai/codex@" + tested},
		},
		"no key": {
			func(w *world) { w.Env = append(w.Env, model.CodexKey+"=") }, "codex login",
			[]string{model.CodexKey + ", which is not set"},
		},
		"a flag that Codex lacks": {
			spoil: func(w *world) { w.Config["codex.args"] = rig.List("--no-such-flag") },
			words: []string{"?     codex login", "codex.args"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newOperatorWorld(t, rig.Options{Codex: realCodex})
			c.spoil(w)
			w.check(w.WriteConfig())
			if said := w.diagnose(c.fails, c.words...); strings.Contains(strings.ToLower(said), "claude") {
				t.Errorf("it speaks of Claude:\n%s", said)
			}
		})
	}
}

func TestDoctorFailsOnlyForAnAgentThatIsNeeded(t *testing.T) {
	w := newOperatorWorld(t, rig.Options{Claude: newClaude})
	if said := w.diagnose(""); strings.Contains(strings.ToLower(said), "codex") {
		t.Errorf("it speaks of a Codex that is not installed:\n%s", said)
	}
	w.wrapCodex("exit 3")
	w.diagnose("", "warn  codex", "only to someone who asks for Codex")
	w.Config["projects"] = `[{name = "site", dir = "work", agent = "codex"}]`
	w.check(w.WriteConfig())
	w.diagnose("codex")
}

func TestSetupChoosesAmongTheInstalledAgents(t *testing.T) {
	t.Parallel()
	both := []string{newClaude, realCodex}
	for name, c := range map[string]struct {
		onPath, flags []string
		agent, says   string
	}{
		"only Claude":     {onPath: []string{newClaude}, says: "use Claude.\n"},
		"only Codex":      {onPath: []string{realCodex}, agent: "codex", says: "use Codex.\n"},
		"both":            {onPath: both, says: "use Claude. For Codex, send `/new codex`"},
		"Codex by a flag": {onPath: both, flags: []string{"--codex", realCodex}, agent: "codex", says: "use Codex. For Claude"},
		"both by flags":   {flags: []string{"--codex", realCodex, "--claude", newClaude}, says: "use Claude. For Codex"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newOperatorWorld(t, rig.Options{})
			for _, executable := range c.onPath {
				w.check(os.Symlink(executable, filepath.Join(w.ownPath(), filepath.Base(executable))))
			}
			flags := []string{"--app-id", larksim.AppID, "--app-secret", larksim.AppSecret, "--owner", string(owner)}
			w.exits(0, w.setup("", append(flags, c.flags...)...), c.says)
			if cfg := w.saved(filepath.Join(w.Home, ".config/botmux/config.toml")); cfg.Agent != c.agent {
				t.Errorf("agent is %q, want %q", cfg.Agent, c.agent)
			}
		})
	}
}

func TestSetupNeedsAnAgent(t *testing.T) {
	w := newOperatorWorld(t, rig.Options{})
	w.exits(78, w.setup(""), "install Claude Code or the Codex CLI")
	w.exits(78, w.setup("", "--codex", "./absent"), "install the Codex CLI")
}

func TestAMachineWithOnlyCodexJoinsAndAnswers(t *testing.T) {
	front := newOperatorWorld(t, rig.Options{Codex: realCodex})
	front.check(front.OpenFleet())
	front.start()
	host := front.addHost("--name", "laptop")
	if cfg := host.saved(host.ConfigPath); cfg.Agent != "codex" || cfg.Codex.Command != realCodex {
		t.Fatalf("agent is %q, and codex.command %q", cfg.Agent, cfg.Codex.Command)
	}
	host.start()
	front.sighting(front.LogPath, "a machine is online")
	front.say("/new laptop: hello")
	front.post("re: hello")
	host.diagnose("", "ok    protocol")
	if strays := host.Strays(); len(strays) > 0 {
		t.Errorf("Codex tried to reach %q", strays)
	}
}

// selftestCodex prepares the command, which must leave nothing in TMPDIR.
func (w *world) selftestCodex(args ...string) *exec.Cmd {
	temp := filepath.Join(w.Dir, "tmp")
	w.check(os.MkdirAll(temp, 0o700))
	w.t.Cleanup(func() {
		if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
			w.t.Errorf("the self-test left %v behind (%v)", left, err)
		}
	})
	cmd := w.Command(append([]string{"selftest", "codex"}, args...)...)
	cmd.Env = append(cmd.Environ(), "TMPDIR="+temp)
	return cmd
}

// wantOwnCodexUntouched looks at the person's own Codex, whose home has only what the rig put there.
func (w *world) wantOwnCodexUntouched() {
	w.t.Helper()
	for _, pattern := range []string{"sessions", "*.sqlite"} {
		if made, _ := filepath.Glob(filepath.Join(w.Home, ".codex", pattern)); len(made) > 0 {
			w.t.Errorf("the self-test made %q", made)
		}
	}
	w.wantPrompts()
}

// The self-test gives up within a minute, so this run does not share the machine with the parallel tests.
func TestSelftestOfCodexPasses(t *testing.T) {
	t.Parallel()
	t.Run("and quiets the doctor", func(t *testing.T) {
		w := newOperatorWorld(t, rig.Options{Codex: realCodex})
		w.Config["codex.command"] = jsonText(w.wrapCodex(codexOfAnotherVersion))
		w.check(w.WriteConfig())
		w.Env = append(w.Env, "CODEX_HOME="+filepath.Join(w.Home, ".codex"))
		said := w.exits(0, w.selftestCodex(), everySelftestCheck...)
		w.wantWords(said, "ok    protocol", "ok    terminal", "ok    patch", "ok    restart", "Codex 0.200.1 passed")
		w.wantOwnCodexUntouched()
		w.diagnose("", "ok    codex test   0.200.1 has passed")
	})
}

func TestSelftestOfCodexNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script string
		words  []string
	}{
		"a missing method": {codexWithoutAMethod, []string{"FAIL  protocol", "lacks thread/start"}},
		"a wrapper that leads to the person's home": {
			`CODEX_HOME=$(dirname "$0")/../home/.codex exec "$REAL" "$@"`,
			[]string{"FAIL  sandbox", "sets CODEX_HOME"},
		},
		"a wrapper that chooses another model": {
			`exec "$REAL" "$@" -c "model_providers.scripted.base_url='$HTTP_PROXY/elsewhere'"`,
			[]string{"FAIL  sandbox", "would not call the scripted model"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newOperatorWorld(t, rig.Options{Codex: realCodex})
			w.exits(1, w.selftestCodex("--codex", w.wrapCodex(c.script)), c.words...)
			w.wantOwnCodexUntouched()
			if passes.In(w.StateDir, chat.Codex).Has(codex.TestedVersion) {
				t.Error("a pass was recorded")
			}
		})
	}
}

// Codex goes on with its turn when its terminal is gone, and a plain script around it does not wait for that.
func TestACodexDoesNotWorkOnOnceItsWrapperHasEnded(t *testing.T) {
	w := newCodexWorld(t)
	w.Config["codex.command"] = jsonText(w.wrapCodex(`"$REAL" "$@"; exit`))
	w.start()
	defer w.hold("long")()
	message := w.say("long")
	turn := w.asked("long")
	w.check(tmux.Private(w.StateDir).Command(t.Context(), "kill-server").Run())
	w.reply(message, "exited before it answered")
	select {
	case <-turn.Done:
	case <-time.After(15 * time.Second):
		t.Fatal("Codex still waits for the model")
	}
	w.talk("", "again")
}
