// Package e2e tests the botmux binary as its users meet it: with the real Claude
// Code and Codex in real tmux, the scripted model and the simulated Lark. make test
// installs what it needs.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// The executables under test.
var botmux, releasedBotmux, newClaude, oldClaude, realCodex string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "botmux-bin")
	if err == nil {
		err = prepare(dir)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func prepare(dir string) error {
	tools, err := filepath.Abs("../.tools")
	if err != nil {
		return err
	}
	botmux, newClaude, oldClaude = filepath.Join(dir, "botmux"), tools+"/claude-2.1.358/claude", tools+"/claude-2.1.123/claude"
	realCodex = tools + "/codex-0.177.3/codex"
	releasedBotmux = tools + "/botmux-884260c/botmux"
	for _, tool := range []string{releasedBotmux, newClaude, oldClaude, realCodex, "tmux"} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("%w: run make tools", err)
		}
	}
	if err := os.Setenv("TMUX_TMPDIR", dir); err != nil { // so that no test comes near this user's own tmux
		return err
	}
	args := []string{"build", "-o", botmux}
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "../cmd/botmux")...).CombinedOutput(); err != nil {
		return fmt.Errorf("build botmux: %w\n%s", err, out)
	}
	return nil
}
