package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func compact(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	check(t, json.Compact(&out, []byte(text)))
	return out.String()
}

// commandsContaining returns the commands of all hooks in the settings that contain part.
func commandsContaining(t *testing.T, text, part string) (commands []string) {
	t.Helper()
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	check(t, json.Unmarshal([]byte(text), &settings))
	for _, groups := range settings.Hooks {
		for _, group := range groups {
			for _, hook := range group.Hooks {
				if strings.Contains(hook.Command, part) {
					commands = append(commands, hook.Command)
				}
			}
		}
	}
	return commands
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
			if changed, err := Install(link, hooksOf(command, add)); err != nil || changed != (i%2 == 0) {
				t.Errorf("%s: step %d changed %t, %v", before, i, changed, err)
			}
			ours := commandsContaining(t, read(t, path), "R&D")
			if add && (len(ours) != 2 || ours[0] != `'/it'\''s/botmux' hook --config '/R&D/c.toml'`) {
				t.Errorf("%s: installed %v", before, ours)
			}
		}
		if got := compact(t, read(t, path)); got != after {
			t.Errorf("%s became %s", before, got)
		}
	}
}

func TestOfAKeyThatIsThereTwiceTheLastIsEdited(t *testing.T) {
	const ignored = `[{"hooks":[{"command":"ignored"}]}]`
	for _, before := range []string{
		`{"hooks":{"Stop":` + ignored + `},"hooks":{}}`,
		`{"hooks":{"SessionStart":` + ignored + `,"SessionStart":[]}}`,
	} {
		path := filepath.Join(t.TempDir(), "settings.json")
		check(t, os.WriteFile(path, []byte(before), 0o600))
		_, err := Install(path, hooksOf(Command("botmux", "c"), true))
		check(t, err)
		var asClaudeReads map[string]map[string]json.RawMessage // in a map, the last value replaces the others
		check(t, json.Unmarshal([]byte(read(t, path)), &asClaudeReads))
		if !bytes.Contains(asClaudeReads["hooks"]["SessionStart"], []byte(hookArguments)) {
			t.Errorf("Claude would not see our hook in %s", read(t, path))
		}

		_, err = Install(path, hooksOf(Command("botmux", "c"), false))
		check(t, err)
		if got := compact(t, read(t, path)); got != before {
			t.Errorf("%s became %s", before, got)
		}
	}
}

func TestInstallingKeepsTheModeAndTouchesNoOtherFile(t *testing.T) {
	const wideMode = 0o666 // any usual umask would narrow it
	dir := t.TempDir()
	path := filepath.Join(dir, "settings.json")
	check(t, errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, wideMode), os.WriteFile(path+".new", []byte("mine"), 0o600)))
	_, err := Install(path, hooksOf(Command("botmux", "c"), true))
	check(t, err)
	info, err := os.Stat(path)
	check(t, err)
	files, err := os.ReadDir(dir)
	check(t, err)
	if info.Mode() != wideMode || len(files) != 2 || read(t, path+".new") != "mine" {
		t.Errorf("the mode is %v, and the files are %v", info.Mode(), files)
	}
}

func TestLaunchSettingsAddToTheOperators(t *testing.T) {
	const (
		theirs = `{"<&>":1e400,"hooks":{"SessionStart":[7]},"permissions":{"allow":["Bash(a && b)"],"deny":[]}}`
		want   = `{"<&>":1e400,"hooks":{` +
			`"SessionStart":[7,{"hooks":[{"type":"command","command":"b hook --config c","timeout":5}]}],` +
			`"PermissionRequest":[{"hooks":[{"type":"command","command":"b hook --config c","timeout":604800}]}],` +
			`"PreToolUse":[{"matcher":"CronCreate","hooks":[{"type":"command","command":%q,"timeout":5}]}]},` +
			`"permissions":{"allow":["Bash(a && b)","Read(//files/**)"],"deny":[]}}`
	)
	got, err := LaunchSettings(theirs, "", hooksOf(Command("b", "c"), true), []string{"Read(//files/**)"})
	if err != nil || string(got) != fmt.Sprintf(want, refuseDurable) {
		t.Errorf("%s, %v", got, err)
	}
}

func TestBrokenSettingsAreLeftAsTheyAre(t *testing.T) {
	for _, text := range []string{`{"a":1,}`, `[]`, `{"hooks":[]}`, `{"hooks":{"SessionStart":"x"}}`} {
		path := filepath.Join(t.TempDir(), "settings.json")
		check(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := Install(path, hooksOf(Command("botmux", "c"), true)); err == nil || !strings.Contains(err.Error(), "mend it") || read(t, path) != text {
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

func hooksOf(command string, add bool) Set {
	if !add {
		return Set{Command: command}
	}
	return Set{Command: command, Events: []Event{PermissionRequest, SessionStart}}
}

func TestARuleIsWrittenAsClaudeReadsIt(t *testing.T) {
	for want, rule := range map[string]Rule{
		"mcp__db__query":           {Tool: "mcp__db__query"},
		"Bash(npm test *)":         {Tool: "Bash", Content: "npm test *"},
		`Bash(node -e f\(\\n\) *)`: {Tool: "Bash", Content: `node -e f(\n) *`},
	} {
		if rule.String() != want {
			t.Errorf("got %s, want %s", rule, want)
		}
	}
}
