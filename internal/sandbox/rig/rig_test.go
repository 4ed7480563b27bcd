package rig_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

func TestCloseEndsAProcessOfTheRigThatIsInNoPane(t *testing.T) {
	r, err := rig.New(rig.Options{})
	if err != nil {
		t.Fatal(err)
	}
	ours := startWithHome(t, r.Home)
	anothers := startWithHome(t, t.TempDir())
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	if ours.Alive() || !anothers.Alive() {
		t.Errorf("the rig's process is alive: %t; the other one is: %t", ours.Alive(), anothers.Alive())
	}
}

// startWithHome returns once the process runs its own program, and so shows its own environment.
func startWithHome(t *testing.T, home string) proc.Process {
	cmd := exec.Command("sh", "-c", "echo; read -r line")
	cmd.Env = []string{"HOME=" + home}
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = input.Close()
		_ = cmd.Wait() // it was killed, or read nothing
	})
	if _, err := output.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	started, _ := proc.Identify(cmd.Process.Pid)
	return started
}

func TestARigHasNoAgentButThoseOfItsOptions(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"claude", "codex", "neighbour"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	for want, options := range map[string]rig.Options{"claude neighbour": {Claude: "claude"}, "codex neighbour": {Codex: "codex"}} {
		r, err := rig.New(options)
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command("/bin/sh", "-c", `for name in claude codex neighbour; do if command -v $name >&2; then echo $name; fi; done`)
		cmd.Env = r.Env
		found, err := cmd.Output()
		if err := errors.Join(err, r.Close()); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(strings.Fields(string(found)), " "); got != want {
			t.Errorf("the PATH has %q, want %q", got, want)
		}
	}
}
