package hook

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func TestInstallingHooksLeavesAllElse(t *testing.T) {
	const (
		mine = `{"type":"command","command":"say hi"}`
		own  = `{"z":12345678901234567890,"hooks":{"Stop":[],"SessionStart":[{"hooks":[` + mine + `]}]},"a":"<é>"}`
		// As Claude writes it back, having added a hook to our group.
		shared = `{"hooks":{"SessionStart":[{"matcher":"","hooks":[{"command":"/old/botmux hook --config '/R&D/c.toml'"},` + mine + `]}]}}`
		other  = `{"hooks":{"SessionStart":[{"hooks":[{"command":"botmux hook --config /other.toml"}]}]}}`
	)
	command := Command("/it's/botmux", "/R&D/c.toml")
	for before, after := range map[string]string{
		"": "{}", own: own, "\ufeff" + own + "\r\n": own, other: other, shared: `{"hooks":{"SessionStart":[{"matcher":"","hooks":[` + mine + `]}]}}`,
	} {
		dir := t.TempDir()
		path, link := filepath.Join(dir, "dotfile"), filepath.Join(dir, "settings.json")
		check(t, errors.Join(os.WriteFile(path, []byte(before), 0o600), os.Symlink(path, link)))
		for i, add := range []bool{true, true, false, false} {
			if changed, err := Install(link, command, add); err != nil || changed != (i%2 == 0) {
				t.Errorf("%s: step %d changed %t, %v", before, i, changed, err)
			}
			ours := gjson.Get(read(t, path), `hooks.@values.@flatten.#.hooks|@flatten|#(command%"*R&D*")#.command`).Array()
			if add && (len(ours) != 2 || ours[0].Str != `'/it'\''s/botmux' hook --config '/R&D/c.toml'`) {
				t.Errorf("%s: installed %v", before, ours)
			}
		}
		if got := gjson.Get(read(t, path), "@ugly").Raw; got != after {
			t.Errorf("%s became %s", before, got)
		}
	}
}

func TestBrokenSettingsAreLeftAsTheyAre(t *testing.T) {
	for _, text := range []string{`{"a":1,}`, `[]`, `{"hooks":[]}`, `{"hooks":{"SessionStart":"x"}}`} {
		path := filepath.Join(t.TempDir(), "settings.json")
		check(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := Install(path, Command("botmux", "c"), true); err == nil || !strings.Contains(err.Error(), "mend it") || read(t, path) != text {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
