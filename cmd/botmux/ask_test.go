package main

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/api"
)

func TestAskPrintsTheAnswerAloneAndExitsWithItsOutcome(t *testing.T) {
	ended := func(outcome chat.Outcome, answer string) api.Message {
		return api.Message{State: api.Done, Conversation: "c1", Outcome: outcome, Answer: answer, Reason: "the reason"}
	}
	pending := api.Message{ID: "m1", State: api.Pending, Conversation: "c1"}
	waiting := askOptions{wait: true}
	for _, c := range []struct {
		options askOptions
		message api.Message
		output  string
		status  int
	}{
		{waiting, ended(chat.Answered, "one\n\x1b]0;title\atwo"), "one\n]0;titletwo\n", 0},
		{waiting, ended(chat.Interrupted, "so far"), "so far\n", exitNoAnswer},
		{waiting, ended(chat.Unposted, ""), "", exitNotTaken},
		{waiting, ended(chat.Failed, ""), "", exitNoAnswer},
		{waiting, ended(chat.RateLimited, ""), "", exitUsageLimit},
		{waiting, ended(chat.TooOld, ""), "", exitNotRun},
		{waiting, ended(chat.Lost, ""), "", exitMayHaveRun},
		{askOptions{timeout: time.Second}, pending, "", exitStillOpen},
		{askOptions{}, pending, "c1\n", 0},
		{askOptions{}, ended(chat.Answered, "a repeat's"), "c1\n", 0},
		{askOptions{}, ended(chat.Refused, ""), "c1\n", exitNotRun},
		{askOptions{asJSON: true}, pending, `{"id":"m1","state":"pending","conversation":"c1"}` + "\n", 0},
	} {
		var output strings.Builder
		err := c.options.report(&output, c.message)
		exit, _ := errors.AsType[exitError](err)
		if output.String() != c.output || exit.status != c.status || (err == nil) != (c.status == 0) {
			t.Errorf("%+v: it prints %q, and exits with %d: %v", c.message, output.String(), exit.status, err)
		}
	}
}

// endless is a standard input that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat("y\n", len(p))), nil }

func TestAskTakesItsTextFromArgumentsOrStandardInput(t *testing.T) {
	for _, c := range []struct {
		args  []string
		stdin string
	}{
		{args: []string{"why", "not"}, stdin: "unread"},
		{stdin: "why not\r\n"},
		{args: []string{"-"}, stdin: "\ufeffwhy not"},
		{stdin: "\xff\xfew\x00h\x00y\x00 \x00n\x00o\x00t\x00"},
	} {
		if text, err := textToAsk(c.args, strings.NewReader(c.stdin)); text != "why not" || err != nil {
			t.Errorf("%+v gives %q, %v", c, text, err)
		}
	}
	if text, err := textToAsk([]string{"review this", "-"}, strings.NewReader("-a\n+b\n")); text != "review this\n\n-a\n+b" || err != nil {
		t.Errorf("both give %q, %v", text, err)
	}
	if _, err := textToAsk(nil, strings.NewReader("\xd7\xdc\xbd\xe1")); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("a text in GBK gives %v", err)
	}
	if _, err := textToAsk(nil, endless{}); err == nil || !strings.Contains(err.Error(), "100 KB") {
		t.Errorf("an endless text gives %v", err)
	}
}
