package terminal

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/hook"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func TestALaunchMergesTheOperatorsFlagsWithOurs(t *testing.T) {
	const theirs = `{"permissions":{"allow":["Bash(ls)"],"deny":["Read(.env)"]}}`
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "my.json"), []byte(theirs), 0o600))
	for want, c := range map[string]struct {
		args string
		Launch
	}{
		"claude --model opus --session-id s":        {"--model opus --settings my.json --append-system-prompt Hello.", Launch{}},
		"claude --verbose --model haiku --resume s": {"--model=opus --settings=" + theirs + " --verbose --append-system-prompt=Hello.", Launch{Resume: true, Model: "haiku"}},
	} {
		l := Launcher{StateDir: t.TempDir(), Self: "/bin/botmux", Config: "/c.toml", Command: "claude", Args: strings.Fields(c.args)}
		c.Name, c.Dir, c.Session, c.Attachments = "c1", dir, "s", "/files"
		c.Hooks = []hook.Event{hook.PermissionRequest}
		argv, err := l.argv(c.Launch)
		check(t, err)
		i := slices.Index(argv, "--settings")
		if strings.Join(argv[:i], " ") != want || len(argv) != i+4 || !strings.HasPrefix(argv[i+3], "Hello.\n\nPeople") {
			t.Errorf("%q", argv)
		}
		var settings struct {
			Permissions json.RawMessage
			Hooks       map[string][]struct{ Hooks []struct{ Command string } }
		}
		check(t, json.Unmarshal([]byte(read(t, argv[i+1])), &settings))
		var permissions bytes.Buffer
		check(t, json.Compact(&permissions, settings.Permissions))
		if permissions.String() != `{"allow":["Bash(ls)","Read(//files/**)","Bash(botmux send *)","Bash(/bin/botmux send *)"],"deny":["Read(.env)"]}` ||
			settings.Hooks["PermissionRequest"][0].Hooks[0].Command != "/bin/botmux hook --config /c.toml" {
			t.Errorf("permissions: %s\nhooks: %+v", &permissions, settings.Hooks)
		}
	}
}
