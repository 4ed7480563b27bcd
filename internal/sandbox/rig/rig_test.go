package rig_test

import (
	"os/exec"
	"testing"

	"github.com/botmux/botmux/internal/agent/claude/terminal"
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
func startWithHome(t *testing.T, home string) terminal.Process {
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
	started, _ := terminal.Identify(cmd.Process.Pid)
	return started
}
