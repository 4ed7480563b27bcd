package codex

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/support/wakeup"
	"github.com/botmux/botmux/internal/transcript/follow"
)

// laterCodex stands in for a release whose protocol has changed. The real one is tested in package e2e.
type laterCodex struct {
	lacks   appserver.Method
	rollout string

	mu sync.Mutex
	// responses counts the answers to its own requests.
	responses int
}

// surprises come before each of its responses.
var surprises = []string{
	`{"method":"thread/teleported","params":{"threadId":"ours","status":7}}`,
	`{"method":"thread/status/changed","params":["not", "an object"]}`,
	`{"id":"r1","method":"item/teleport/request","params":{"threadId":"ours"}}`,
	`{"id":99999,"result":{}}`,
	`no JSON at all`,
}

func (c *laterCodex) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	socket, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close() //nolint:errcheck // the client has gone
	for {
		var call struct {
			ID     json.RawMessage
			Method appserver.Method
		}
		if err := socket.ReadJSON(&call); err != nil {
			return
		}
		for _, text := range c.answer(call.ID, call.Method) {
			_ = socket.WriteMessage(websocket.TextMessage, []byte(text)) // the next read fails too
		}
	}
}

func (c *laterCodex) answer(id json.RawMessage, method appserver.Method) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case method == "":
		c.responses++
		return nil
	case id == nil:
		return nil
	case method == c.lacks:
		return []string{fmt.Sprintf(`{"id":%s,"error":{"code":-32600,"message":"Invalid request: unknown variant %#q, expected one of …"}}`, id, method)}
	}
	const response = `{"id":%s,"result":{"thread":{"id":"ours","path":%q,"createdAt":"yesterday","status":{"type":"idle"},"mood":"good"},"data":[]}}`
	return append(slices.Clone(surprises), fmt.Sprintf(response, id, c.rollout))
}

// adopted is a driver that has adopted a laterCodex.
type adopted struct {
	t       *testing.T
	driver  agent.Driver
	changed wakeup.Signal
	// ahead is how far the driver's clock is ahead.
	ahead time.Duration
}

func adopt(t *testing.T, codex *laterCodex) *adopted {
	dir, err := os.MkdirTemp("", "codex") // a test's own may be too long for a socket
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	socket := filepath.Join(dir, "s")
	codex.rollout = filepath.Join(dir, "rollout.jsonl")
	listener, err := net.Listen("unix", socket)
	check(t, err)
	t.Cleanup(func() { check(t, listener.Close()) })
	go http.Serve(listener, codex) //nolint:errcheck // until the listener is closed

	watcher, err := follow.NewWatcher()
	check(t, err)
	go watcher.Run(t.Context()) //nolint:errcheck // until the test ends

	noMessage := func(chat.ConversationID, string) chat.MessageID { return "" }
	streams := convstream.NewProjections(convstream.NewMemory(zap.NewNop()), zap.NewNop(), noMessage)
	a := &adopted{t: t, changed: wakeup.New()}
	saved := checkpoint{Server: server{Socket: socket, Directory: dir}, Cursor: cursor{Thread: "ours"}}
	a.driver, err = New(Options{Launcher: Launcher{Env: []string{"HOME=" + dir}}, Watcher: watcher, Streams: streams}).Open("c1", saved.encode(), a.changed)
	check(t, err)
	t.Cleanup(a.driver.Close)
	return a
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (a *adopted) await(query agent.Query, holds func(agent.Report) bool) agent.Report {
	a.t.Helper()
	patience := time.After(time.Minute)
	for {
		report := a.driver.Observe(a.t.Context(), time.Now().Add(a.ahead), query)
		if holds(report) {
			return report
		}
		select {
		case <-a.changed:
		case <-patience:
			a.t.Fatalf("the last report is %+v", report)
		}
	}
}

func hasEvents(report agent.Report) bool { return len(report.Events) > 0 }

func offersToStage(report agent.Report) bool {
	return report.Delivery != nil && report.Delivery.Step == agent.StepStage
}

func TestMessagesThatBotmuxDoesNotKnowAreIgnoredAndNeverAnswered(t *testing.T) {
	codex := &laterCodex{}
	a := adopt(t, codex)
	query := agent.Query{Next: &agent.Input{Key: "m1", Text: "hello"}}
	a.await(query, offersToStage)
	report := a.await(query, offersToStage) // its call has come behind any answer

	codex.mu.Lock()
	defer codex.mu.Unlock()
	if report.Activity != agent.Idle || len(report.Questions) > 0 || codex.responses > 0 {
		t.Errorf("after %d answers the report is %+v", codex.responses, report)
	}
}

func TestOnlyTheFirstLookAtAStalledServerWaitsInFull(t *testing.T) {
	codex := &laterCodex{}
	a := adopt(t, codex)
	query := agent.Query{Next: &agent.Input{Key: "m1", Text: "hello"}}
	a.await(query, offersToStage)
	connection := a.driver.(*driver).run.connection

	codex.mu.Lock() // it answers nothing meanwhile
	report := a.driver.Observe(t.Context(), time.Now(), query)
	patience := connection.patience()
	codex.mu.Unlock()
	if report.Delivery.Obstacle != agent.ObstacleUnreachable || patience != stalledLookTimeout {
		t.Errorf("the delivery is %+v, and the next look may wait %v", report.Delivery, patience)
	}

	a.await(query, offersToStage)
	if connection.patience() != lookTimeout {
		t.Errorf("after an answer, a look may wait only %v", connection.patience())
	}
}

func TestAMissingMethodIsNamed(t *testing.T) {
	a := adopt(t, &laterCodex{lacks: "thread/resume"})
	report := a.await(agent.Query{}, hasEvents)
	if want := (agent.Event{Kind: agent.Incompatible, Text: "thread/resume"}); report.Events[0] != want || report.Process.State != agent.Exited {
		t.Errorf("without thread/resume the report is %+v", report)
	}

	a = adopt(t, &laterCodex{lacks: "thread/queue/add"})
	input := submitted()
	a.await(agent.Query{Next: &input}, offersToStage)
	err := a.driver.Do(t.Context(), agent.Submit{Input: input})
	report = a.await(agent.Query{Given: []agent.Input{input}}, hasEvents)
	if want := (agent.Event{Kind: agent.Incompatible, Input: "m1", Text: "thread/queue/add"}); report.Events[0] != want || err == nil {
		t.Errorf("without thread/queue/add the error is %v, and the report %+v", err, report)
	}
}

func TestATurnThatNoLongerRunsAndHasNoEndIsCutOff(t *testing.T) {
	codex := &laterCodex{}
	a := adopt(t, codex)
	const lines = `{"timestamp":"2020-01-01T00:00:00Z","type":"event_msg","payload":{"type":"task_started","turn_id":"t1"}}
{"timestamp":"2020-01-01T00:00:01Z","type":"event_msg","payload":{"type":"item_completed","turn_id":"t1","item":{"type":"UserMessage","client_id":"lark:abc123"}}}
`
	check(t, os.WriteFile(codex.rollout, []byte(lines), 0o600))
	input := submitted()
	input.Progress = agent.InTurn
	query := agent.Query{Given: []agent.Input{input}}
	report := a.await(query, func(report agent.Report) bool { return report.Turn != nil && report.Activity == agent.Idle })
	if !report.Settling {
		t.Error("an interrupt is invited for a turn that the server has not told of")
	}

	a.ahead = cutOffAfter
	turn := a.await(query, hasEvents).Events[0].Turn
	if turn == nil || turn.Outcome != "interrupted" || len(turn.Inputs) != 1 {
		t.Errorf("the turn is %+v", turn)
	}
}

// hear takes messages as if the server had sent them.
func (a *adopted) hear(lines string) { hear(a.driver.(*driver).run.connection.view, lines) }

func TestAnInterruptWaitsUntilTheServerHasToldOfATurnsEnd(t *testing.T) {
	codex := &laterCodex{}
	a := adopt(t, codex)
	a.await(agent.Query{Next: &agent.Input{Key: "m1", Text: "hello"}}, offersToStage)
	const lines = `{"timestamp":"2020-01-01T00:00:00Z","type":"event_msg","payload":{"type":"task_started","turn_id":"t1"}}
{"timestamp":"2020-01-01T00:00:01Z","type":"event_msg","payload":{"type":"task_complete","turn_id":"t1"}}
`
	check(t, os.WriteFile(codex.rollout, []byte(lines), 0o600))

	const isActive = `thread/status/changed {"threadId":"ours","status":{"type":"active"}}`
	for _, step := range []struct {
		message    string
		isSettling bool
	}{
		{isActive, true},
		{`turn/started {"threadId":"ours","turn":{"id":"t1"}}`, true},
		{`turn/completed {"threadId":"ours","turn":{"id":"t1"}}`, true},
		{`thread/status/changed {"threadId":"ours","status":{"type":"idle"}}`, false},
		{isActive, true},
		// The rollout does not have this turn, but the server can end it.
		{`turn/started {"threadId":"ours","turn":{"id":"t2"}}`, false},
	} {
		a.hear(step.message)
		report := a.driver.Observe(t.Context(), time.Now(), agent.Query{})
		if report.Settling != step.isSettling {
			t.Errorf("after %s, Settling is %v", step.message, report.Settling)
		}
	}
}

func TestARolloutThatWasDeletedIsToldOfAndTakesNoInput(t *testing.T) {
	codex := &laterCodex{}
	a := adopt(t, codex)
	check(t, os.WriteFile(codex.rollout, []byte("{}\n"), 0o600))
	query := agent.Query{Next: &agent.Input{Key: "m1", Text: "hello"}}
	a.await(query, offersToStage)

	check(t, os.Remove(codex.rollout))
	report := a.await(query, hasEvents)
	if report.Events[0].Kind != agent.AnswersUnreadable || offersToStage(report) {
		t.Errorf("the report is %+v", report)
	}
}
