package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

const larkTestPath = "/selftest/lark"

// LarkTest asks for a self-test on the tenant.
type LarkTest struct {
	// Owner must be one of the owners. If it is empty, the first one is meant.
	Owner chat.UserID `json:"owner,omitempty"`
	// Wait is how long the owner has for each step.
	Wait time.Duration `json:"wait"`
}

// Verdict is how a check of the self-test went.
type Verdict string

// The verdicts.
const (
	Held    Verdict = "ok"
	Broken  Verdict = "FAIL"
	Untried Verdict = "?"
	Noted   Verdict = "note" // botmux works either way
	Waiting Verdict = "wait" // the owner has been asked for something, and the finding will follow
)

// Finding is one assumption about Lark, and what came of trying it. It holds no secret, no id and no chat text.
type Finding struct {
	Check      string  `json:"check"`
	Verdict    Verdict `json:"verdict"`
	Assumption string  `json:"assumption,omitempty"`
	Observed   string  `json:"observed"`
	Fix        string  `json:"fix,omitempty"`
}

// testEvent is a line of the response. The last has no finding, and an error unless the test ran to its end.
type testEvent struct {
	Finding *Finding `json:"finding,omitempty"`
	Error   string   `json:"error,omitempty"`
}

func serveLarkTest(w http.ResponseWriter, r *http.Request, daemon Daemon) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(event testEvent) { // A caller that has left needs no answer.
		_ = json.NewEncoder(w).Encode(event)
		_ = http.NewResponseController(w).Flush()
	}
	test, caller, err := readRequest[LarkTest](w, r)
	if err == nil {
		err = daemon.TestLark(r.Context(), caller, test, func(f Finding) { send(testEvent{Finding: &f}) })
	}
	var last testEvent
	if err != nil {
		last.Error = err.Error()
	}
	if r.Context().Err() == nil {
		send(last)
	}
}

// TestLark has the daemon run the self-test, and hands on each finding as it comes. Ending ctx ends the test.
func (c Client) TestLark(ctx context.Context, test LarkTest, onFinding func(Finding)) error {
	body, err := json.Marshal(test)
	if err != nil {
		return err
	}
	response, err := c.send(ctx, http.MethodPost, larkTestPath, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New("the running daemon is of a release that has no such test: restart it")
	}
	err = readFindings(response.Body, onFinding)
	return cmp.Or(ctx.Err(), err)
}

func readFindings(body io.Reader, onFinding func(Finding)) error {
	lines := json.NewDecoder(body)
	for {
		var event testEvent
		err := lines.Decode(&event)
		switch {
		case err != nil:
			return errors.New("the daemon stopped before the test had ended: see its log, and run the test again")
		case event.Finding != nil:
			onFinding(*event.Finding)
		case event.Error != "":
			return errors.New(event.Error)
		default:
			return nil
		}
	}
}
