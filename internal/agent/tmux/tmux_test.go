package tmux

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for start := time.Now(); !ok(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			t.Fatal("waited in vain for ", what)
		}
	}
}

// private is a server of the test's own, in a directory too long for a socket's address.
func private(t *testing.T) Server {
	check(t, Check())
	dir := filepath.Join(t.TempDir(), strings.Repeat("state 目录 ", 12))
	check(t, os.Mkdir(dir, 0o700))
	t.Cleanup(func() { _, _ = Private(dir).run(context.Background(), "", "kill-server") }) // it may have ended
	return Private(dir)
}

// recorder starts a pane that keeps what it is sent, and returns how to read that.
func recorder(t *testing.T, s Server, name string) (Listing, func() string) {
	file := filepath.Join(t.TempDir(), "it's $x; #{got}")
	pane, err := s.Start(t.Context(), name, "sh", "-c", `stty raw -echo; printf '\033[2m就绪'; exec cat >"$0"`, file)
	check(t, err)
	eventually(t, "the screen", func() bool {
		screen, _ := pane.Capture(t.Context())
		return strings.Contains(screen, "\x1b[2m就绪")
	})
	return pane, func() string {
		data, _ := os.ReadFile(file) // it may be yet to be made
		return string(data)
	}
}

func TestBytesArriveAsTheyAreAlsoInCopyMode(t *testing.T) {
	s := private(t)
	pane, got := recorder(t, s, "a")
	var want string
	for _, data := range []string{"\x1b[200~" + strings.Repeat("-t ;\t你好 #{pane_id}\n", 9000) + "\x1b[201~", "\r", "\x03"} {
		check(t, pane.Write(t.Context(), data))
		want += data
		_, err := s.run(t.Context(), "", "copy-mode", "-t", string(pane.ID))
		check(t, err)
	}
	eventually(t, "the same bytes", func() bool { return got() == want })
}

func TestAWriteToAnEndedPaneHarmsNoOther(t *testing.T) {
	s, ctx := private(t), t.Context()
	dead, err := s.Start(ctx, "dead", "sh", "-c", "echo last words")
	check(t, err)
	other, got := recorder(t, s, "other")
	eventually(t, "the end", func() bool {
		panes, _ := s.Panes(ctx)
		return slices.ContainsFunc(panes, func(p Listing) bool { return p.Dead })
	})
	for _, pane := range []Pane{dead.Pane, {s, "%99"}} {
		if pane.Write(ctx, "private") == nil {
			t.Errorf("%s took a write", pane.ID)
		}
	}
	check(t, other.Write(ctx, "x"))
	eventually(t, "only its own byte", func() bool { return got() == "x" })
	if buffers, err := s.run(ctx, "", "list-buffers"); buffers != "" || err != nil {
		t.Errorf("left behind: %q, %v", buffers, err)
	}
}

func TestNamesAreExact(t *testing.T) {
	s, ctx := private(t), t.Context()
	if _, err := s.Panes(ctx); err == nil {
		t.Error("a server that does not run has panes")
	}
	pane, _ := recorder(t, s, "my work")
	if _, err := s.Start(ctx, "my work", "sleep", "9"); err == nil {
		t.Error("a name was taken twice")
	}
	if s.Kill(ctx, "my") == nil {
		t.Error("a prefix ended the session")
	}
	panes, err := s.Panes(ctx)
	if err != nil || len(panes) != 1 || panes[0].Pane != pane.Pane || panes[0].PID != pane.PID || panes[0].Dead || panes[0].Attached {
		t.Fatalf("%+v, %v; want %+v", panes, err, pane)
	}
	for target, want := range map[string]bool{"%0": true, "my work": true, "my work:0": true, "my work:0.0": true, "my": false, "my work:0.1": false, "": false} {
		if panes[0].Matches(target) != want {
			t.Errorf("%q matches: %t", target, !want)
		}
	}
	check(t, s.Kill(ctx, "my work"))
}

func TestAWriteToAStalledServerDoesNotLandLater(t *testing.T) {
	s := private(t)
	pane, got := recorder(t, s, "a")
	out, err := s.run(t.Context(), "", "display-message", "-p", "#{pid}")
	pid, unreadable := strconv.Atoi(strings.TrimSpace(out))
	check(t, errors.Join(err, unreadable))
	check(t, syscall.Kill(pid, syscall.SIGSTOP))
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	err = pane.Write(ctx, "\r")
	check(t, syscall.Kill(pid, syscall.SIGCONT))
	if err == nil {
		t.Error("the write succeeded")
	}
	check(t, pane.Write(t.Context(), "x"))
	eventually(t, "only the later byte", func() bool { return got() == "x" })
}

// A killed Claude leaves focus reports turned on.
func TestKillingADeadPaneThatHasAVisitorSparesTheOthers(t *testing.T) {
	s, visitors := private(t), private(t)
	recorder(t, s, "other")
	pane, err := s.Start(t.Context(), "visited", "sh", "-c", `printf '\033[?1004hready'; exec cat`)
	check(t, err)
	_, err = visitors.Start(t.Context(), "visitor", "sh", "-c", `cd "$0" && TMUX= exec tmux -S tmux.sock attach -t visited`, filepath.Dir(string(s)))
	check(t, err)
	eventually(t, "the visitor", func() bool {
		shot, _ := pane.Shoot(t.Context())
		return shot.Attached && strings.Contains(shot.Capture, "ready")
	})
	check(t, syscall.Kill(pane.PID, syscall.SIGKILL))
	eventually(t, "the pane to die", func() bool {
		panes, _ := s.Panes(t.Context())
		return slices.ContainsFunc(panes, func(l Listing) bool { return l.Dead })
	})

	check(t, s.Kill(t.Context(), "visited"))
	eventually(t, "the visitor to go", func() bool {
		panes, _ := visitors.Panes(t.Context())
		return len(panes) == 1 && panes[0].Dead
	})
	if panes, err := s.Panes(t.Context()); len(panes) != 1 {
		t.Errorf("the server has %d panes: %v", len(panes), err)
	}
}
