package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/botmux/botmux/internal/chat"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fake tells in its errors what it was called with. Its hooks wait for a decision.
type fake struct {
	asked, left chan struct{}
	decisions   chan json.RawMessage
}

func (fake) Status() (Status, error)           { return Status{PID: 7}, nil }
func (fake) BriefStatus() (Status, error)      { return Status{PID: 7, Unlisted: 3}, nil }
func (fake) Wake(id chat.ConversationID) error { return fmt.Errorf("wake %s", id) }
func (fake) Send(caller int, n Note) error     { return fmt.Errorf("%d sends %s", caller, n.Text) }

// TestLark makes a finding, and then lasts as long as a hook does.
func (f fake) TestLark(ctx context.Context, caller int, test LarkTest, onFinding func(Finding)) error {
	onFinding(Finding{Check: fmt.Sprintf("%d tests with %s", caller, test.Owner)})
	refusal, _ := f.Hook(ctx, caller, nil)
	if refusal != nil {
		return errors.New(string(refusal))
	}
	return nil
}

func (fake) ReadRemoteStream(_ context.Context, _ chat.ConversationID, read json.RawMessage) (json.RawMessage, error) {
	return read, nil
}

func (fake) MendStream(_ context.Context, id chat.ConversationID) error {
	return fmt.Errorf("mend %s", id)
}

func (f fake) Hook(ctx context.Context, _ int, _ json.RawMessage) (json.RawMessage, error) {
	f.asked <- struct{}{}
	select {
	case decision := <-f.decisions:
		return decision, nil
	case <-ctx.Done():
		f.left <- struct{}{}
		return nil, nil
	}
}

func start(t *testing.T, dir string) (f fake, stop func()) {
	f = fake{make(chan struct{}, 9), make(chan struct{}, 9), make(chan json.RawMessage)}
	listener, err := Listen(dir)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := Serve(ctx, listener, f); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(serving.Wait)
	return f, func() {
		cancel()
		serving.Wait()
	}
}

const (
	permission = `{"hook_event_name":"PermissionRequest"}`
	allow      = `{"behavior":"allow"}`
)

func lives() bool    { return true }
func hasEnded() bool { return false }

func TestCallsReachTheDaemonWithTheKernelsPid(t *testing.T) {
	for _, name := range []string{"", strings.Repeat("long ", 40)} {
		dir, ctx := filepath.Join(t.TempDir(), name), t.Context()
		socket, client := filepath.Join(dir, socketName), Client(dir)
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(socket, nil, 0o600)); err != nil { // left by a crash
			t.Fatal(err)
		}
		if got := <-ask(ctx, dir, permission, lives); !errors.Is(got.err, ErrDown) || got.decision != "" {
			t.Errorf("with no daemon: %+v", got)
		}
		start(t, dir)
		status, err := client.Status(ctx)
		got := fmt.Sprint(status.PID, err, client.Wake(ctx, "c/1"), client.Send(ctx, Note{Text: "a\nb"}))
		if want := fmt.Sprintf("7 <nil> wake c/1 %d sends a\nb", os.Getpid()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		schedules, err := client.Schedules(ctx)
		got = fmt.Sprint(schedules[0].ID, err, client.ChangeSchedule(ctx, ScheduleChange{ID: 3, Action: "pause"}))
		if want := fmt.Sprintf("%d <nil> pause 3", os.Getpid()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if info, err := os.Stat(socket); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the socket: %v, %v", info, err)
		}
	}
}

type answer struct {
	decision string
	err      error
}

func ask(ctx context.Context, dir, call string, agentLives func() bool) <-chan answer {
	result := make(chan answer, 1)
	go func() {
		decision, err := Client(dir).Ask(ctx, json.RawMessage(call), agentLives)
		result <- answer{strings.TrimSpace(string(decision)), err}
	}()
	return result
}

func TestAWaitingHookOutlivesARestart(t *testing.T) {
	dir := t.TempDir()
	first, stop := start(t, dir)
	kept, orphan := ask(t.Context(), dir, permission, lives), ask(t.Context(), dir, permission, hasEnded)
	<-first.asked
	<-first.asked
	stop()
	if got := <-orphan; got.decision != "" || !errors.Is(got.err, errConnectionLost) {
		t.Errorf("once its agent has ended: %+v", got)
	}
	second, _ := start(t, dir)
	second.decisions <- json.RawMessage(allow)
	if got := <-kept; got != (answer{decision: allow}) {
		t.Errorf("got %+v", got)
	}
}

func TestAHookThatEndsGivesNoDecision(t *testing.T) {
	dir := t.TempDir()
	f, _ := start(t, dir)
	ctx, cancel := context.WithCancel(t.Context())
	killed := ask(ctx, dir, permission, lives)
	<-f.asked
	cancel()
	<-f.left
	if got := <-killed; got.decision != "" {
		t.Errorf("killed: %+v", got)
	}
	for _, call := range []string{`"` + strings.Repeat("x", maxRequestMB<<20) + `"`, `{"cut`} {
		got := <-ask(t.Context(), dir, call, lives)
		if got.decision != "" || fmt.Sprint(got.err) != "the request is unreadable, or larger than 32 MB" {
			t.Errorf("%.9s: %+v", call, got)
		}
	}
}

func TestTheFirstReleasesLinesAreAnswered(t *testing.T) {
	dir := t.TempDir()
	f, _ := start(t, dir)
	go func() { f.decisions <- json.RawMessage(allow) }()
	for request, want := range map[string]string{
		`{}`:                          `{"status":{"pid":7,`,
		`{"wake":"c1"}`:               `{"error":"wake c1"}`,
		`{"send":{"text":"hi"}}`:      fmt.Sprintf(`{"error":"%d sends hi"}`, os.Getpid()),
		`{"hook":` + permission + `}`: `{"decision":` + allow + `}`,
		`{]`:                          `{"error":"the request is unreadable`,
	} {
		conn, err := Client(dir).dial(t.Context(), "", "")
		if err != nil {
			t.Fatal(err)
		}
		_, writeErr := fmt.Fprintln(conn, request)
		got, readErr := io.ReadAll(conn)
		if err := errors.Join(writeErr, readErr, conn.Close()); err != nil || !strings.HasPrefix(string(got), want) {
			t.Errorf("%s: got %s, %v; want %s", request, got, err, want)
		}
	}
}

func (fake) Messages() http.Handler { return http.NotFoundHandler() }

func (fake) Schedules(caller int) ([]Schedule, error) {
	return []Schedule{{ID: chat.ScheduleID(caller)}}, nil
}

func (fake) ChangeSchedule(_ int, change ScheduleChange) error {
	return fmt.Errorf("%s %s", change.Action, change.ID)
}
