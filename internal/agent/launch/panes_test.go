package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withSilentTmux puts a tmux on the PATH that is killed before it answers, as after a timeout.
func withSilentTmux(t *testing.T) {
	dir := t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "tmux"), []byte("#!/bin/sh\nkill -KILL $$\n"), 0o700)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
}

func TestAServerThatIsNotRunningHasNoPanes(t *testing.T) {
	panes := Panes{StateDir: t.TempDir()}
	_, found, err := panes.Find(t.Context(), "c1")
	if found || err != nil {
		t.Errorf("Find gave %t, %v", found, err)
	}
	if !panes.IsGone(t.Context(), "c1") {
		t.Error("the pane is not gone")
	}
}

func TestNothingIsConcludedFromATmuxThatDoesNotAnswer(t *testing.T) {
	withSilentTmux(t)
	panes := Panes{StateDir: t.TempDir()}
	if panes.IsGone(t.Context(), "c1") {
		t.Error("the pane is taken to be gone")
	}
	if panes.Unwatched(t.Context(), "c1") {
		t.Error("the pane is taken to be unwatched")
	}

	command := Command{Argv: []string{"agent"}, Env: []string{"KEY=secret"}}
	_, startErr := panes.Start(t.Context(), "c1", command)
	replaceErr := panes.Replace(t.Context(), "c1", "title", command)
	for _, err := range []error{startErr, replaceErr} {
		if err == nil || !strings.Contains(err.Error(), "list-panes") {
			t.Errorf("the error is %v, want that of the listing", err)
		}
	}
	left, _ := os.ReadDir(panes.StateDir)
	if len(left) > 0 {
		t.Errorf("%s was left behind, with the environment's secrets", left[0].Name())
	}
}
