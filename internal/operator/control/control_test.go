package control

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/chat"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fake tells in its errors what it was called with. Its hooks wait for a decision.
type fake struct {
	asked, left chan struct{}
	decisions   chan hook.Decision
}

func (fake) Status() (Status, error)           { return Status{PID: 7}, nil }
func (fake) Wake(id chat.ConversationID) error { return fmt.Errorf("wake %s", id) }
func (fake) Send(caller int, n Note) error     { return fmt.Errorf("%d sends %s", caller, n.Text) }

func (f fake) Hook(ctx context.Context, _ int, _ hook.Call) (hook.Decision, error) {
	f.asked <- struct{}{}
	select {
	case d := <-f.decisions:
		return d, nil
	case <-ctx.Done():
		f.left <- struct{}{}
		return hook.Decision{}, nil
	}
}

func start(t *testing.T, dir string) (f fake, stop func()) {
	f = fake{make(chan struct{}, 9), make(chan struct{}, 9), make(chan hook.Decision)}
	l, err := Listen(dir)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := Serve(ctx, l, f); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(serving.Wait)
	return f, func() { cancel(); serving.Wait() }
}

var permission = hook.Call{Event: hook.PermissionRequest}

func lives() bool { return true }

func TestCallsReachTheDaemonWithTheKernelsPid(t *testing.T) {
	for _, name := range []string{"", strings.Repeat("long ", 40)} {
		dir, ctx := filepath.Join(t.TempDir(), name), t.Context()
		socket, c := filepath.Join(dir, socketName), Client(dir)
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(socket, nil, 0o600)); err != nil { // left by a crash
			t.Fatal(err)
		}
		if d, err := c.Hook(ctx, permission, lives); !errors.Is(err, ErrDown) || d.Behavior != "" {
			t.Errorf("with no daemon: %+v, %v", d, err)
		}
		start(t, dir)
		status, err := c.Status(ctx)
		got := fmt.Sprint(status.PID, err, c.Wake(ctx, "c1"), c.Send(ctx, Note{Text: "a\nb"}))
		if want := fmt.Sprintf("7 <nil> wake c1 %d sends a\nb", os.Getpid()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if info, err := os.Stat(socket); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the socket: %v, %v", info, err)
		}
	}
}

func callHook(ctx context.Context, dir string, h hook.Call, lives func() bool) <-chan string {
	result := make(chan string, 1)
	go func() {
		d, err := Client(dir).Hook(ctx, h, lives)
		result <- fmt.Sprint(d.Behavior, " ", err)
	}()
	return result
}

func TestAWaitingHookOutlivesARestart(t *testing.T) {
	dir := t.TempDir()
	first, stop := start(t, dir)
	kept, orphan := callHook(t.Context(), dir, permission, lives), callHook(t.Context(), dir, permission, func() bool { return false })
	<-first.asked
	<-first.asked
	stop()
	if got := <-orphan; !strings.HasPrefix(got, " "+errCut.Error()) {
		t.Errorf("once its Claude has ended: %q", got)
	}
	second, _ := start(t, dir)
	second.decisions <- hook.Decision{Behavior: hook.Allow}
	if got := <-kept; got != "allow <nil>" {
		t.Errorf("got %q", got)
	}
}

func TestAHookThatEndsGivesNoDecision(t *testing.T) {
	dir := t.TempDir()
	f, _ := start(t, dir)
	ctx, cancel := context.WithCancel(t.Context())
	killed := callHook(ctx, dir, permission, lives)
	<-f.asked
	cancel()
	<-f.left
	if got := <-killed; !strings.HasPrefix(got, " ") {
		t.Errorf("killed: %q", got)
	}
	huge := hook.Call{Event: hook.PermissionRequest, Tool: strings.Repeat("x", maxRequest+1<<20)}
	if got := <-callHook(t.Context(), dir, huge, func() bool { return false }); got != " the request is unreadable, or larger than 32 MB" {
		t.Errorf("too large: %q", got)
	}
}
