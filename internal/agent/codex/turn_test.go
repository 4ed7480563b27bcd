package codex

import (
	"fmt"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

func TestATurnWithNoPromptEndsTheInputThatStartedIt(t *testing.T) {
	compact := submitted()
	compact.Command = chat.VerbCompact.With("")
	later, earlier := noon.Add(time.Second), noon.Add(-time.Second)
	for name, test := range map[string]struct {
		input agent.Input
		turn  rollout.Turn
		want  string
	}{
		"a hook refused it":             {submitted(), rollout.Turn{Trigger: rollout.ByQueue, Started: later, Outcome: chat.NoAnswer}, "blocked m1"},
		"it was stopped in a hook":      {submitted(), rollout.Turn{Trigger: rollout.ByQueue, Started: later, Outcome: chat.Interrupted}, "turn_ended [m1]"},
		"the compaction before it":      {submitted(), rollout.Turn{Trigger: rollout.ByQueue, Started: later, Outcome: chat.RateLimited}, "turn_ended [m1]"},
		"an earlier turn is not its":    {submitted(), rollout.Turn{Trigger: rollout.ByQueue, Started: earlier, Outcome: chat.Failed}, "turn_ended []"},
		"a goal's turn is not its":      {submitted(), rollout.Turn{Trigger: rollout.ByGoal, Started: later, Outcome: chat.Answered}, "turn_ended []"},
		"a compaction at the desk":      {submitted(), rollout.Turn{Started: later, Outcome: chat.NoAnswer, Compacted: true}, ""},
		"a compaction from the chat":    {compact, rollout.Turn{Started: later, Outcome: chat.NoAnswer, Compacted: true}, "command_done m1"},
		"a compaction that has failed":  {compact, rollout.Turn{Started: later, Outcome: chat.Failed}, "command_done m1"},
		"a command typed at the prompt": {submitted(), rollout.Turn{Started: later, Outcome: chat.NoAnswer, Steps: 1}, ""},
	} {
		got := ""
		for _, event := range eventsOfEnd(&test.turn, givenInputs{test.input}) {
			got = fmt.Sprint(event.Kind, " ", event.Input)
			if event.Turn != nil {
				got += fmt.Sprint(event.Turn.Inputs)
			}
			if event.Kind == agent.CommandDone && event.Succeeded != test.turn.Compacted {
				t.Errorf("%s: %+v", name, event)
			}
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAFailureHasItsRemedy(t *testing.T) {
	for failure, want := range map[rollout.Failure]agent.Remedy{
		{Code: "internal_server_error"}:               agent.RemedyRetry,
		{Code: "http_connection_failed", Status: 503}: agent.RemedyRetry,
		{Code: "http_connection_failed", Status: 401}: agent.RemedySignIn,
		{Code: "http_connection_failed", Status: 403}: agent.RemedyUnknown,
		{Code: "context_window_exceeded"}:             agent.RemedyUnknown,
	} {
		if got := describeFailure(failure).Remedy; got != want {
			t.Errorf("%+v has the remedy %d, want %d", failure, got, want)
		}
	}
}
