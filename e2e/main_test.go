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
	args := slices.Concat([]string{"build", "-o", botmux}, raceFlags(), []string{"../cmd/botmux"})
	out, err := exec.Command("go", args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("build botmux: %w\n%s", err, out)
	}
	return nil
}

// raceFlags build the daemon with the race detector if, and as, these tests have it.
func raceFlags() (flags []string) {
	build, _ := debug.ReadBuildInfo() // a test always has it
	for _, setting := range build.Settings {
		if setting.Key == "-race" || setting.Key == "-gcflags" {
			flags = append(flags, setting.Key+"="+setting.Value)
		}
	}
	return flags
}
