package setup

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startSim(t *testing.T, options larksim.Options) *larksim.Sim {
	sim, err := larksim.Start(options)
	check(t, err)
	t.Cleanup(sim.Close)
	return sim
}

// scanner is a person who reads the output, and scans as soon as it has a link.
type scanner struct {
	strings.Builder
	onLink func(link string)
}

var shownLink = regexp.MustCompile(`http://\S+user_code=\S+`)

func (s *scanner) Write(text []byte) (int, error) {
	if link := shownLink.Find(text); link != nil {
		s.onLink(string(link))
	}
	return s.Builder.Write(text)
}

const ownFile = `# My notes: the secret was %[1]s at first.
[lark]
app_id     = "cli_sim"
app_secret = '%[2]s' # keep it safe
domain     = "%[3]s"

[limits]
max_running = 3
`

func TestRepair(t *testing.T) {
	lacking := larksim.Options{
		MissingScopes:        []string{"im:message.group_msg"},
		MissingSubscriptions: []string{"im.message.recalled_v1", "card.action.trigger"},
	}
	for name, c := range map[string]struct {
		app                               larksim.Options
		scan                              larksim.Scan
		ignoresAddons, force, secretInEnv bool

		says, fails, savedSecret string
	}{
		"adds what is missing": {app: lacking, says: `(?s)MISSING  card.action.trigger.*additions to cli_sim.*now:\n(  granted  \S+\n){10}\nNext`},
		"nothing is missing":   {says: `^(  granted  \S+\n){10}\n.*--force`},
		"forced":               {force: true, says: `user_code=`},
		"add-ons are ignored":  {app: lacking, ignoresAddons: true, says: `(?s)now:.*MISSING  im:message.group_msg, for`, fails: "administrator"},
		"declined":             {app: lacking, scan: larksim.Scan{Denied: true}, fails: "declined in Lark: run `botmux setup --repair` again"},
		"another app":          {app: lacking, scan: larksim.Scan{AppID: "cli_other"}, fails: "cli_other and not cli_sim"},
		"a new secret": {
			app: lacking, scan: larksim.Scan{Secret: "fresh"}, savedSecret: "fresh",
			says: `(?s)new secret.*Restart botmux.*now:\n(  granted  \S+\n){10}`,
		},
		"a new secret, kept in the environment": {
			app: lacking, scan: larksim.Scan{Secret: "fresh"}, secretInEnv: true,
			says: `now:\n(  granted  \S+\n){10}`, fails: "Credentials page to BOTMUX_APP_SECRET",
		},
	} {
		t.Run(name, func(t *testing.T) {
			sim := startSim(t, c.app)
			t.Setenv(config.EnvSecret, "")
			if c.secretInEnv {
				t.Setenv(config.EnvSecret, larksim.AppSecret)
			}
			fileWith := func(secret string) string { return fmt.Sprintf(ownFile, larksim.AppSecret, secret, sim.URL()) }
			target, link := filepath.Join(t.TempDir(), "dotfile.toml"), filepath.Join(t.TempDir(), "config.toml")
			check(t, os.WriteFile(target, []byte(fileWith(larksim.AppSecret)), 0o600))
			check(t, os.Symlink(target, link))
			cfg, err := config.Load(link)
			check(t, err)

			out := &scanner{onLink: func(link string) {
				c.scan.Brand = "feishu"
				if !c.ignoresAddons {
					c.scan.Link = link
				}
				sim.Scan(c.scan)
			}}
			err = Repair(t.Context(), cfg, c.force, out)

			said := fmt.Sprint(out, err)
			if (err != nil) != (c.fails != "") || !strings.Contains(fmt.Sprint(err), c.fails) || !regexp.MustCompile(c.says).MatchString(said) {
				t.Errorf("it said:\n%s", said)
			}
			if strings.Contains(said, larksim.AppSecret) || strings.Contains(said, "fresh") {
				t.Errorf("it showed a secret:\n%s", said)
			}
			saved, err := os.ReadFile(target)
			check(t, err)
			if string(saved) != fileWith(cmp.Or(c.savedSecret, larksim.AppSecret)) {
				t.Errorf("the file is now:\n%s", saved)
			}
		})
	}
}
