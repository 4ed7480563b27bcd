package terminal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/transcript"
)

// standIn starts a process that has a pid file, as a Claude has.
func standIn(t *testing.T, configDir string, session transcript.SessionID) (i Instance, kill func()) {
	cmd := exec.CommandContext(t.Context(), "sleep", "600")
	cmd.Env = []string{"HOME=" + t.TempDir(), "CLAUDE_CONFIG_DIR=" + configDir}
	check(t, cmd.Start())
	kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(kill)
	info, _ := proc.Inspect(cmd.Process.Pid)
	i = Instance{info.Process, configDir}
	writePidFile(t, i, fmt.Sprintf(`{"sessionId":%q,"procStart":%q,"cwd":"/a","status":"busy","statusUpdatedAt":7}`, session, info.StartTicks))
	return i, kill
}

func writePidFile(t *testing.T, i Instance, text string) {
	check(t, errors.Join(os.MkdirAll(filepath.Dir(i.PidFile()), 0o700), os.WriteFile(i.PidFile(), []byte(text), 0o600)))
}

func TestAPidFileCountsOnlyForTheProcessThatWroteIt(t *testing.T) {
	dir, session, theirs := t.TempDir(), NewSessionID(), NewSessionID()
	ours, _ := standIn(t, dir, session)
	other, kill := standIn(t, dir, theirs)
	if s, err := ours.Status(); err != nil || s.Session != session || s.State != Busy || s.Dir != "/a" || s.Changed.UnixMilli() != 7 {
		t.Errorf("%+v, %v", s, err)
	}
	if got := ours.OtherSessions(); !slices.Equal(got, []transcript.SessionID{theirs}) {
		t.Errorf("claimed: %v", got)
	}
	kill()
	reused := Instance{proc.Process{PID: ours.PID, Started: "earlier"}, dir}
	for _, gone := range []Instance{other, reused} {
		if _, err := gone.Status(); !errors.Is(err, errStale) || gone.Alive() {
			t.Errorf("%+v: %v", gone, err)
		}
		if err := (Terminal{Instance: gone}).Press(t.Context(), KeyEnter); !errors.Is(err, ErrAway) {
			t.Errorf("a key for %+v: %v", gone, err)
		}
	}
	if got := ours.OtherSessions(); got != nil {
		t.Errorf("the dead claim %v", got)
	}

	files := map[string]error{`{"sessionId":"../x"}`: errStale, `{"sess`: ErrMidWrite, "": ErrMidWrite}
	if info, _ := ours.Info(); info.StartTicks != "" {
		files[`{"sessionId":"`+string(session)+`","procStart":"1"}`] = errStale
	}
	for text, want := range files {
		writePidFile(t, ours, text)
		if _, err := ours.Status(); !errors.Is(err, want) {
			t.Errorf("%s: %v", text, err)
		}
	}
	check(t, os.Remove(ours.PidFile()))
	if _, err := ours.Status(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("no file: %v", err)
	}
}

func TestAReusedPidIsToldByItsStartOnEitherSystem(t *testing.T) {
	written := time.Date(2027, 1, 1, 9, 0, 0, 0, time.UTC)
	onLinux := pidFile{ProcStart: "700", StartedAt: written.UnixMilli()}
	onMac := pidFile{ProcStart: "Fri Jan  1 08:59:59 2027", StartedAt: written.UnixMilli()}
	cases := []struct {
		name      string
		file      pidFile
		live      proc.Info
		isEarlier bool
	}{
		{"the writer, on Linux", onLinux, proc.Info{StartTicks: "700"}, false},
		{"a later process, on Linux", onLinux, proc.Info{StartTicks: "900"}, true},
		{"the writer, on macOS", onMac, proc.Info{StartTime: written.Add(-time.Second)}, false},
		{"a later process, on macOS", onMac, proc.Info{StartTime: written.Add(time.Minute)}, true},
		{"a file that does not tell", pidFile{}, proc.Info{StartTime: written}, false},
	}
	for _, c := range cases {
		if got := c.file.isOfEarlierProcess(c.live); got != c.isEarlier {
			t.Errorf("%s: %t", c.name, got)
		}
	}
}
