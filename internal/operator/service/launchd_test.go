package service

import (
	"bytes"
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// standInLaunchctl notes its calls, and has a job from bootstrap until bootout.
const standInLaunchctl = `#!/bin/sh
echo "$1" >> "$HOME/calls"
case $1 in
bootstrap) test ! -e "$HOME/loaded" && cp "$3" "$HOME/loaded" ;;
bootout) rm "$HOME/loaded" ;;
print) test -e "$HOME/loaded" && printf 'botmux = {\n\tstate = running\n\tpid = 42\n}\n' ;;
esac
`

func TestALaunchAgentIsInstalledReplacedAndRemoved(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+":"+os.Getenv("PATH"))
	if err := os.WriteFile(filepath.Join(home, "launchctl"), []byte(standInLaunchctl), 0o700); err != nil {
		t.Fatal(err)
	}
	const configPath = "/Users/a & <b>/work.toml"
	agent := For(configPath).LaunchAgent()
	for range 2 {
		if _, err := agent.Install(t.Context(), "/opt/my bin/botmux", []string{"PATH=/a:/b&c", "EDITOR=vi"}); err != nil {
			t.Fatal(err)
		}
	}

	var job struct {
		Arguments []string `xml:"dict>array>string"`
		Names     []string `xml:"dict>dict>key"`
		Values    []string `xml:"dict>dict>string"`
	}
	text, _ := os.ReadFile(filepath.Join(home, "loaded"))
	if err := xml.Unmarshal(text, &job); err != nil {
		t.Fatal(err)
	}
	want := []string{"/opt/my bin/botmux", "run", "--config", configPath, "PATH", "/a:/b&c"}
	if got := slices.Concat(job.Arguments, job.Names, job.Values); !slices.Equal(got, want) || !bytes.Contains(text, []byte("<key>AbandonProcessGroup</key><true/>")) {
		t.Errorf("the job has %q:\n%s", got, text)
	}
	if state, err := agent.State(t.Context()); state != "botmux.work is running, pid 42" {
		t.Errorf("its state is %q: %v", state, err)
	}
	if _, err := For("/elsewhere/work.toml").LaunchAgent().Install(t.Context(), "botmux", nil); err == nil {
		t.Error("another file of the same name takes the job over")
	}

	if err := agent.Uninstall(t.Context()); err != nil || agent.Installed() {
		t.Fatal("it is still installed:", err)
	}
	if _, err := agent.State(t.Context()); err == nil || !strings.Contains(err.Error(), "service install") {
		t.Errorf("once it is removed, its state is %v", err)
	}
}
