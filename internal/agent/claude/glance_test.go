package claude

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/agent/proc"
	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/support/wakeup"
	"github.com/botmux/botmux/internal/transcript/follow"
)

const idleSession = "11111111-1111-4111-8111-111111111111"

// idleClaude is a driver whose Claude is a sleeping process, with the files of one that waits for input.
type idleClaude struct {
	*driver
	process *exec.Cmd
}

func newIdleClaude(t *testing.T) idleClaude {
	dir := t.TempDir()
	path := filepath.Join(dir, idleSession+".jsonl")
	process := exec.CommandContext(t.Context(), "sleep", "600")
	watcher, err := follow.NewWatcher()
	err = errors.Join(err, process.Start(), os.WriteFile(path, nil, 0o600), os.Mkdir(filepath.Join(dir, "sessions"), 0o700))
	if err != nil {
		t.Fatal(err)
	}
	identity, _ := proc.Identify(process.Process.Pid)
	streams := convstream.NewProjections(nil, zap.NewNop(), nil) // they are never run
	a := New(Options{Watcher: watcher, Streams: streams, Log: zap.NewNop()})
	c := idleClaude{process: process, driver: newDriver(a, "c1", checkpoint{
		Adopted:  true,
		Ready:    true,
		Terminal: terminal.Terminal{Pane: tmux.Pane{ID: "%1"}, Instance: terminal.Instance{Process: identity, ConfigDir: dir}},
		Trust:    rotation.Start(idleSession),
		Cursor:   cursor{Session: idleSession, Path: path},
	}, wakeup.New())}
	if err := c.publish(idleSession, terminal.Idle); err != nil {
		t.Fatal(err)
	}
	return c
}

// publish writes the pid file.
func (c idleClaude) publish(session string, state terminal.State) error {
	status := fmt.Sprintf(`{"sessionId":%q,"status":%q}`, session, state)
	return os.WriteFile(c.saved.Terminal.PidFile(), []byte(status), 0o600)
}

func TestAGlanceSeesEveryChangeInAnIdleClaude(t *testing.T) {
	for name, change := range map[string]func(idleClaude) error{
		"a new status":      func(c idleClaude) error { return c.publish(idleSession, terminal.Waiting) },
		"no pid file":       func(c idleClaude) error { return os.Remove(c.saved.Terminal.PidFile()) },
		"a new record":      func(c idleClaude) error { return os.WriteFile(c.saved.Cursor.Path, []byte("{}\n"), 0o600) },
		"a file that moved": func(c idleClaude) error { return os.Remove(c.saved.Cursor.Path) },
		"a kill": func(c idleClaude) error {
			err := c.process.Process.Kill()
			_ = c.process.Wait() // it reports the kill
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newIdleClaude(t)
			observed := time.Now()
			c.Observe(t.Context(), observed, agent.Query{})
			glanced := observed.Add(time.Minute)
			isUnchanged := c.Glance(glanced)
			if !isUnchanged || !c.saved.Cursor.Confirmed.Equal(glanced) {
				t.Fatalf("before the change: unchanged %t, the session was confirmed at %s", isUnchanged, c.saved.Cursor.Confirmed)
			}

			if err := change(c); err != nil {
				t.Fatal(err)
			}
			isUnchanged = c.Glance(glanced.Add(time.Minute))
			if isUnchanged || !c.saved.Cursor.Confirmed.Equal(glanced) {
				t.Errorf("after the change: unchanged %t, the session was confirmed at %s", isUnchanged, c.saved.Cursor.Confirmed)
			}
		})
	}
}

func TestAGlanceIsNotEnoughForAClaudeThatIsNotIdle(t *testing.T) {
	const otherSession = "22222222-2222-4222-8222-222222222222"
	for name, status := range map[string]struct {
		session string
		state   terminal.State
	}{
		"busy":               {idleSession, terminal.Busy},
		"with a shell":       {idleSession, terminal.Shell},
		"in another session": {otherSession, terminal.Idle},
	} {
		c := newIdleClaude(t)
		if err := c.publish(status.session, status.state); err != nil {
			t.Fatal(err)
		}
		c.Observe(t.Context(), time.Now(), agent.Query{})
		isUnchanged := c.Glance(time.Now())
		if isUnchanged {
			t.Errorf("a glance is enough for a Claude that is %s", name)
		}
	}
}

func TestAGlanceIsNotEnoughWhileTheSessionHasNoFile(t *testing.T) {
	c := newIdleClaude(t)
	c.saved.Cursor.Path = ""
	c.Observe(t.Context(), time.Now(), agent.Query{})
	isUnchanged := c.Glance(time.Now())
	if isUnchanged {
		t.Error("a glance is enough, though it would not see the file appear")
	}
}
