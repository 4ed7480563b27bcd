package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// newcomer has Claude Code, signed in and on PATH, and nothing of botmux in HOME.
func newcomer(t *testing.T, lark larksim.Options) *world {
	w := newWorld(t, lark)
	w.check(os.Symlink(newClaude, filepath.Join(w.ownPath(), "claude")))
	w.ConfigPath, w.StateDir = filepath.Join(w.Home, ".config/botmux/config.toml"), filepath.Join(w.Home, ".local/state/botmux")
	return w
}

// typed is a command as a person types it, with no --config.
func (w *world) typed(input string, args ...string) *exec.Cmd {
	cmd := exec.Command(w.Botmux, args...)
	cmd.Env, cmd.Dir, cmd.Stdin = w.Env, w.Home, strings.NewReader(input)
	return cmd
}

// setup is pointed at the simulated Lark.
func (w *world) setup(input string, args ...string) *exec.Cmd {
	return w.typed(input, append([]string{"setup", "--domain", w.Sim.URL()}, args...)...)
}

func (w *world) saved(path string) config.Config {
	w.t.Helper()
	cfg, err := config.Load(path)
	w.check(err)
	w.wantMode(path, 0o600)
	return cfg
}

func (w *world) wantMode(path string, want fs.FileMode) {
	w.t.Helper()
	info, err := os.Stat(path)
	if w.check(err); info.Mode().Perm() != want {
		w.t.Errorf("%s has mode %v", path, info.Mode())
	}
}

const codeShown = `its owner: (\w+)\n`

func TestFromAnEmptyHomeToTheFirstAnswer(t *testing.T) {
	w := newcomer(t, larksim.Options{})
	w.exits(78, w.typed("", "run"), "botmux setup")

	screen := filepath.Join(w.Dir, "screen")
	setup := w.spawn(w.setup("\n\n"), screen)
	w.sighting(screen, `(?s)within 60 minutes.*user_code=.*█▀`)
	w.Sim.Scan(larksim.Scan{Brand: "lark", By: owner})
	if w.exit(setup) != 0 || strings.Contains(w.contents(screen), larksim.AppSecret) {
		t.Fatal(w.contents(screen))
	}
	w.wantMode(w.ConfigPath, 0o600)
	w.wantMode(filepath.Dir(w.ConfigPath), 0o700)
	w.exits(0, w.typed("", "doctor"), "not running")

	w.spawn(w.typed("", "run"), w.LogPath)
	w.sighting(w.LogPath, "connected to Lark")
	w.talk("", "hello")
	w.exits(0, w.typed("", "status"), filepath.Join(w.Home, "code"))
}

func TestSetupFindsTheOwnerOfAnExistingAppByACode(t *testing.T) {
	w := newcomer(t, larksim.Options{MissingScopes: []string{"im:resource"}})
	screen := filepath.Join(w.Dir, "screen")
	setup := w.spawn(w.setup("ZH\nmy \"项目\"\n "+larksim.AppSecret+" \r\n", "--app-id", larksim.AppID), screen)
	code := w.sighting(screen, codeShown)
	for _, wrong := range []larksim.Say{{From: stranger, Text: "AAAAAAAA"}, {From: stranger, Group: group, AtBot: true, Text: code}} {
		w.check(w.Sim.WaitAck(t.Context(), w.Sim.Say(wrong)))
	}
	paired := w.say(strings.ToLower(code) + " ")
	if w.exit(setup) != 0 {
		t.Fatal(w.contents(screen))
	}
	w.wantWords(w.contents(screen), "Warning", "im:resource")
	cfg := w.saved(w.ConfigPath)
	if !slices.Equal(cfg.Access.Owners, []string{string(owner)}) || cfg.Language != "zh" || cfg.Claude.Workdir != filepath.Join(w.Home, `my "项目"`) {
		t.Fatalf("%+v", cfg)
	}

	w.spawn(w.typed("", "run"), w.LogPath)
	w.sighting(w.LogPath, "connected to Lark")
	w.Sim.Push(paired)
	w.check(w.Sim.WaitAck(t.Context(), paired))
	w.reply(w.say("/help"), "/status")
	if conversations := w.status().Conversations; len(conversations) > 0 {
		t.Errorf("the code began a conversation: %+v", conversations)
	}

	connects := w.Sim.Connects()
	w.exits(78, w.setup("", "--force", "--app-id", larksim.AppID, "--app-secret", larksim.AppSecret), "another botmux", "--owner")
	if w.Sim.Connects() != connects {
		t.Error("setup connected beside the daemon")
	}
}

func TestSetupKeepsANewAppWhoseScannerIsWithheld(t *testing.T) {
	w := newcomer(t, larksim.Options{})
	w.Sim.Scan(larksim.Scan{Brand: "feishu"})
	screen := filepath.Join(w.Dir, "screen")
	setup := w.spawn(w.setup(""), screen)
	w.sighting(screen, codeShown)
	w.check(setup.Process.Signal(os.Interrupt))
	if cfg := w.saved(w.ConfigPath); w.exit(setup) != 1 || cfg.Lark.AppSecret != larksim.AppSecret || len(cfg.Access.Owners) > 0 {
		t.Errorf("%+v\n%s", cfg, w.contents(screen))
	}
	w.wantWords(w.contents(screen), "botmux setup --app-id "+larksim.AppID)
}

func TestSetupReplacesNothingUnasked(t *testing.T) {
	w := newcomer(t, larksim.Options{})
	w.Env = append(w.Env, "BOTMUX_APP_SECRET="+larksim.AppSecret)
	flags := []string{"--app-id", larksim.AppID, "--owner", string(owner), "--workdir", w.Workdir, "--language", "en"}
	const old = "state_dir = \"/srv/state\"\n"
	w.write(w.ConfigPath, old)
	for _, input := range []string{"", "\n", "no\n"} {
		if w.exits(1, w.setup(input, flags...), "--force"); w.contents(w.ConfigPath) != old {
			t.Fatalf("%q replaced it", input)
		}
	}
	for _, replace := range []*exec.Cmd{w.setup("yes\n", flags...), w.setup("", append(flags, "--force")...)} {
		w.write(w.ConfigPath, old)
		w.exits(0, replace)
		if cfg := w.saved(w.ConfigPath); cfg.Lark.AppID != larksim.AppID || cfg.StateDir != "/srv/state" || cfg.Lark.AppSecret != "" {
			t.Errorf("%+v", cfg)
		}
	}

	if said := w.exits(0, w.setup("", append(flags, "--config", "work.toml")...), `run --config "work.toml"`); strings.Contains(said, "]: ") {
		t.Errorf("with every flag it still asked:\n%s", said)
	}
	if got := w.saved(filepath.Join(w.Home, "work.toml")).StateDir; got != w.StateDir+"-work" {
		t.Errorf("a second bot has its state in %s", got)
	}
}

func TestSetupRefusesBadInputAndWritesNothing(t *testing.T) {
	w := newcomer(t, larksim.Options{})
	other, err := larksim.Start(larksim.Options{WrongBrand: true})
	w.check(err)
	defer other.Close()
	w.exits(78, w.setup("", "--language", "fr"), "use en or zh")
	w.exits(78, w.setup("", "--owner", "ann"), "start with ou_")
	w.exits(78, w.setup("", "--claude", "./absent"), "install Claude Code")
	w.exits(1, w.setup("", "--workdir", ".claude.json"), "--workdir")
	w.exits(1, w.setup("", "--app-secret", "x"), "needs --app-id")
	w.exits(1, w.setup("", "--app-id", larksim.AppID), "--app-secret")
	w.exits(78, w.setup("", "--app-id", larksim.AppID, "--app-secret", "wrong"), "Credentials page")
	w.exits(78, w.setup("", "--app-id", larksim.AppID, "--app-secret", larksim.AppSecret, "--domain", other.URL()), "other brand", "--domain")
	if n := w.Sim.Count(larksim.APIRegister); n > 0 {
		t.Errorf("%d calls to create an app", n)
	}
	w.Sim.Scan(larksim.Scan{Denied: true})
	w.exits(1, w.setup(""), "declined")
	if left, _ := os.ReadDir(filepath.Dir(w.ConfigPath)); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestWhatTheFirstScanLeftOutIsRepairedByAnother(t *testing.T) {
	w := newcomer(t, larksim.Options{MissingScopes: []string{"im:message.group_msg"}, MissingSubscriptions: []string{"im.message.recalled_v1"}})
	w.exits(78, w.typed("", "setup", "--repair"), "run `botmux setup`")
	w.Sim.Scan(larksim.Scan{Brand: "feishu", By: owner})
	w.exits(0, w.setup(""), "While it runs, `botmux selftest lark`", "im:message.group_msg (for", "im.message.recalled_v1 (for", "botmux setup --repair")
	before := w.contents(w.ConfigPath)
	w.exits(1, w.typed("", "setup", "--repair", "--owner", "ou_x"), "takes no --owner")

	w.Sim.Scan(larksim.Scan{})
	screen := filepath.Join(w.Dir, "screen")
	repair := w.spawn(w.typed("", "setup", "--repair"), screen)
	w.Sim.Scan(larksim.Scan{Brand: "feishu", Link: w.sighting(screen, `(http:\S+clientID=cli_sim\S+)\n`)})
	if w.exit(repair) != 0 || w.contents(w.ConfigPath) != before {
		t.Fatal(w.contents(screen))
	}
	w.exits(0, w.typed("", "doctor"), "ok    scopes", "ok    events")
}
