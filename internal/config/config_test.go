package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
)

const (
	secret = "Hush9hush"
	good   = "[lark]\napp_id = \"cli_1\"\napp_secret = \"" + secret + "\"\n[access]\nowners = [\"ou_1\"]\n[claude]\ncommand = \"sh\"\nworkdir = \"~\"\n"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// loader returns a home directory, and how to load a file from there.
func loader(t *testing.T) (string, func(text string) (Config, error)) {
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_STATE_HOME": "", EnvSecret: ""} {
		t.Setenv(name, value)
	}
	return home, func(text string) (Config, error) {
		check(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(text), 0o600))
		return Load("~/config.toml")
	}
}

func TestTheExampleLoadsAndNamesEveryKeyWithItsDefault(t *testing.T) {
	home, load := loader(t)
	check(t, os.MkdirAll(filepath.Join(home, "code", "shop"), 0o700))
	example, err := os.ReadFile("../../config.example.toml")
	check(t, err)
	uncommented := regexp.MustCompile(`(?m)^# (\w+ = |\[\[)`).ReplaceAllString(string(example), "$1")
	plain, err := load(string(example))
	check(t, err)
	full, err := load(uncommented)
	check(t, err)
	full.HTTP.Listen, full.HTTP.Token, full.Claude.Roots, full.Projects = "", "", nil, nil // these have no default
	full.HTTP.PublicURL, full.Callers, full.Agent, full.Codex.Args = "", nil, "", nil
	full.Fleet = Fleet{Name: Hostname(), Replicas: full.Fleet.Replicas} // nor have the others here
	if !reflect.DeepEqual(full, plain) {
		t.Errorf("the comments give\n%+v\nand the defaults\n%+v", full, plain)
	}
	meta, err := toml.Decode(uncommented, new(Config))
	check(t, err)
	for key, values := range Keys() {
		isInExample := slices.ContainsFunc(meta.Keys(), func(defined toml.Key) bool { return defined.String() == key })
		if !isInExample || values == "" {
			t.Errorf("%s is not in the example, or its values have no description", key)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	home, load := loader(t)
	want, err := load("language = \"zh\"\n" + good)
	check(t, errors.Join(err, want.Check()))
	if want.Claude.Workdir != home || want.StateDir != home+"/.local/state/botmux" {
		t.Errorf("%+v", want)
	}
	for _, text := range []string{
		"\ufefflanguage = \"zh\"\r\n" + strings.ReplaceAll(good, "\n", "\r\n"),
		"\xff\xfe" + strings.Join(strings.Split("language = \"zh\"\n"+good, ""), "\x00") + "\x00",
		"language = \"zh\"\ntimezone = \"\"\n" + good,
		"language = \"ZH_cn\"\n" + strings.NewReplacer(`"cli_1"`, "' cli_1 '\ndomain = 'Feishu'", `"ou_1"`, `"ou_1 "`, `"~"`, `"./"`).Replace(good),
	} {
		if got, err := load(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
	t.Setenv(EnvSecret, "other")
	if got, err := load(good + "idle_timeout = \"2 D\""); err != nil || got.Lark.AppSecret != "other" || got.Claude.IdleTimeout.Duration != 48*time.Hour {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestABadFileIsRefusedWithTheKeyAndTheFix(t *testing.T) {
	home, load := loader(t)
	with := func(old, text string) string { return strings.Replace(good, old, text, 1) }
	quoted := `"` + secret + `"`
	const site = good + "[http]\nlisten = '127.0.0.1:1'\ntoken = 'reads'\n"
	const caller = "[[callers]]\nname = 'ci'\nkey = '" + secret + secret + "'\nchats = ['oc_1']\n"
	for _, c := range []struct{ text, key, fix string }{
		{good + "wokdir = 1", "claude.wokdir", "roots, workdir"},
		{good + "[htp]", "htp", "http"},
		{"progress = 'loud'\n" + good, "progress", "quiet"},
		{good + "[projects]\nname = 'shop'", "projects", "two brackets"},
		{good + "[callers]\nname = 'ci'", "callers", "two brackets"},
		{good + caller, "http.listen", "set it"},
		{site + strings.Replace(caller, "'ci'", "'local'", 1), "callers.name", "other than"},
		{site + caller + caller, "callers.name", "used twice"},
		{site + strings.Replace(caller, secret+secret, secret, 1), "callers.key", "openssl"},
		{strings.Replace(site, "reads", secret+secret, 1) + caller, "callers.key", "of its own"},
		{site + strings.Replace(caller, "['oc_1']", "[]", 1), "callers.chats", "list those"},
		{site + caller + "projects = ['shop']", "callers.projects", "add it there"},
		{site + "public_url = 'bot.example.com'", "http.public_url", "https://"},
		{good + "[[projects]]\nname = 'my shop'\ndir = '~'", "projects.name", "one word"},
		{good + "[[projects]]\nname = 'shop'\ndir = '~/nowhere'", "projects.dir", "create it"},
		{good + "[[projects]]\nname = 'shop'", "projects.dir", "name another"},
		{good + "[[projects]]\nname = 'shop'\ndir = '~'\nworktrees = true", "projects.worktrees", "worktree"},
		{good + "[[projects]]\nname = 'shop'\ndir = '~'\nworktree = 'yes'", "projects.worktree", "true or false"},
		{good + strings.Repeat("[[projects]]\nname = 'shop'\ndir = '~'\n", 2), "projects.name", "used twice"},
		{good + "[[projects]]\nname = 'a'\ndir = '~'\nchats = ['oc_1']\n[[projects]]\nname = 'b'\ndir = '~'\nchats = ['oc_1']", "projects.chats", "keep it in one"},
		{"htp.listen = 1\n" + good, "htp.listen", "http"},
		{good + "language = 'zh'", "claude.language", "at the top"},
		{good + "app_secret = " + quoted, "claude.app_secret", "under [lark]"},
		{good + "workdir = '/'", "claude.workdir", "Keep one"},
		{with("[access]", "app_secret = "+quoted+"\n[access]"), "lark.app_secret", "Keep one"},
		{with(`["ou_1"]`, `"ou_1"`), "access.owners", "a list"},
		{with(`["ou_1"]`, `[1]`), "access.owners", "a list"},
		{good + "[limits]\nmax_running = '3'", "limits.max_running", "a whole number"},
		{good + "idle_timeout = 30", "claude.idle_timeout", `"30m"`},
		{"timezone = 'Beijing'\n" + good, "timezone", "Asia/Shanghai"},
		{"lark = 1", "lark", "config.example.toml"},
		{with(quoted, `""`), "lark.app_secret", EnvSecret},
		{with(quoted, "["+quoted+"]"), "lark.app_secret", "double quotes"},
		{with(quoted, secret), "lark.app_secret", "double quotes"},
		{with(quoted, "“"+secret+"”"), "lark.app_secret", "double quotes"},
		{with("app_secret = "+quoted, "AppSecret = "+secret), "lark.AppSecret", "double quotes"},
		{with(" "+quoted, "\u00a0"+quoted), "line 3", "no-break"},
		{with(" = "+quoted, "\u3000= "+quoted), "line 3", "full-width"},
		{good + "token = " + secret, "claude.token", "double quotes"},
		{with(`"cli_1"`, `""`), "lark.app_id", "Credentials"},
		{with("[access]", "domain = 'larksuite.com'\n[access]"), "lark.domain", `"lark"`},
		{with(`["ou_1"]`, `[]`), "access.owners", "open_id"},
		{with(`"ou_1"`, `"ann"`), "access.owners", "ou_"},
		{with(`"ou_1"`, `"ou_1, ou_2"`), "access.owners", `["ou_1", "ou_2"]`},
		{with("[claude]", "users = ['ou_2 ou_3']\n[claude]"), "access.users", "quotes of its own"},
		{good + "[[projects]]\nname = 'a'\ndir = '~'\nchats = ['oc_1，oc_2']", "projects.chats", "quotes of its own"},
		{good + "[codex]\nworkdir = '~'", "codex.workdir", "holds for Codex too"},
		{with(`"sh"`, `"no such claude"`), "claude.command", "install"},
		{with(`workdir = "~"`, ""), "claude.workdir", "name the directory"},
		{with(`"~"`, `"~/none"`), "claude.workdir", "create it"},
		{good + "args = ['--resume=x']", "claude.args", "remove it"},
		{good + "[limits]\nmax_waiting = 0", "limits.max_waiting", "1 or more"},
		{"language = 'fr'\n" + good, "language", "en or zh"},
		{good + "[fleet]\nlisten = '4222'", "fleet.listen", "host and port"},
		{good + "[fleet]\nlisten = ':0'", "fleet.listen", "host and port"},
		{good + "[fleet]\nlisten = ':4222'\nurl = 'nats://a'", "fleet.url", "both set"},
		{good + "[fleet]\nlisten = ':4222'\nadvertise = 'tls://a:4222'", "fleet.advertise", "a host and a port"},
		{good + "[fleet]\nlisten = ':4222'\nreplicas = 3", "fleet.replicas", "for a cluster"},
		{good + "[fleet]\nurl = 'a:" + secret + "@b'", "fleet.url", "URL of a NATS server"},
		{good + "[fleet]\nurl = 'nats://a:" + secret + "@b'", "fleet.url", "set fleet.advertise"},
		{good + "[fleet]\nname = 'my server'", "fleet.name", "one word"},
		{good + "[fleet]\nfront = 'tls://a:4222'", "lark.app_id", "remove the [lark] section"},
		{good + "[[projects]]\nname = 'a'\nmachine = 'gpu'", "projects.machine", "set fleet.listen"},
		{good + "[fleet]\nlisten = ':4222'\n[[projects]]\nname = 'a'\nmachine = 'gpu'\ndir = '~'", "projects.dir", "that machine's configuration"},
		{good + "[http]\nlisten = 'localhost:1'", "http.token", "random"},
		{good + "[http]\nlisten = 'localhost:1'\ntoken = '…'", "http.token", "random"},
		{good + "[http]\nlisten = '7890'\ntoken = " + quoted, "http.listen", "host and port"},
		{good + "[http]\nlisten = ':7890'\ntoken = " + quoted, "http.listen", "allow_remote"},
	} {
		config, err := load(c.text)
		if err == nil {
			err = config.Check()
		}
		if !errors.Is(err, ErrInvalid) {
			t.Errorf("%q gives %v", c.text, err)
		} else if said := strings.ReplaceAll(err.Error(), home, ""); !strings.Contains(said, c.key) || !strings.Contains(said, c.fix) || strings.Contains(said, secret[:4]) {
			t.Errorf("%s: %s", c.key, said)
		}
	}
	if _, err := Load("~/none.toml"); !errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), "botmux setup") {
		t.Errorf("no file: %v", err)
	}
}

func TestARootMayHaveSpacesAroundIt(t *testing.T) {
	home, load := loader(t)
	got, err := load(good + "roots = [' ~/more ']")
	if err != nil || !slices.Equal(got.Claude.Roots, []string{home + "/more"}) {
		t.Errorf("got %q, %v", got.Claude.Roots, err)
	}
}

func TestAnAddressForOtherMachinesHasTheFullHostname(t *testing.T) {
	const full = "build-server-of-the-shop-team-07.corp.example.com"
	systemHostname = func() (string, error) { return full, nil }
	t.Cleanup(func() { systemHostname = os.Hostname })
	if got := (HTTP{Listen: "0.0.0.0:7890"}).BaseURL(); got != "http://"+full+":7890" {
		t.Errorf("the console is at %s", got)
	}
	if got := (Fleet{Listen: ":4222"}).HostsURL(); got != "tls://"+full+":4222" {
		t.Errorf("the broker is at %s", got)
	}
	if got := Hostname(); !IsMachineName(got + "-100") {
		t.Errorf("the machine is called %s", got)
	}
}

// Any file is either refused as invalid, or loads with absolute paths and can be checked.
func FuzzLoad(f *testing.F) {
	f.Add("timezone = 'UTC'\n[http]\nlisten = ':1'\n[[callers]]\nname = 'ci'\nchats = ['oc_1']")
	f.Add(good + "roots = ['a', '~/b']\nidle_timeout = '2d'\n[[projects]]\nname = 'a'\ndir = '..'\n[fleet]\nlisten = ':1'")
	f.Add("\xff\xfea\x00=\x001\x00")
	path := filepath.Join(f.TempDir(), "config.toml")
	f.Fuzz(func(t *testing.T, text string) {
		check(t, os.WriteFile(path, []byte(text), 0o600))
		c, err := Load(path)
		if err == nil {
			for _, dir := range append(c.Roots(), c.StateDir) {
				if dir != "" && !filepath.IsAbs(dir) {
					t.Errorf("%q is not absolute", dir)
				}
			}
			err = c.Check()
		}
		if err != nil && !errors.Is(err, ErrInvalid) {
			t.Errorf("%v is not marked as invalid", err)
		}
	})
}
