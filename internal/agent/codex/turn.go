package codex

import (
	"net/http"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

// givenInputs are the inputs that the conversation has given to Codex.
type givenInputs []agent.Input

// withClient finds the input that was sent under a client id.
func (g givenInputs) withClient(client rollout.ClientID) (agent.Input, bool) {
	return g.first(func(input agent.Input) bool { return rollout.ClientWithTag(input.Tag) == client })
}

func (g givenInputs) first(matches func(agent.Input) bool) (agent.Input, bool) {
	if i := slices.IndexFunc(g, matches); i >= 0 {
		return g[i], true
	}
	return agent.Input{}, false
}

// isOnItsWay reports whether an input was submitted, and is in no turn yet.
func isOnItsWay(input agent.Input) bool {
	return input.Progress == agent.Submitted || input.Progress == agent.Queued
}

// causeOf finds the input that has started a turn which has no prompt. Codex records a prompt only after
// the hooks and any compaction, so a turn can end without it. There is never more than one input on its way.
func (g givenInputs) causeOf(turn *rollout.Turn) (agent.Input, bool) {
	return g.first(func(input agent.Input) bool {
		cameBefore := !input.GivenAt.Truncate(time.Millisecond).After(turn.Started)
		isItsPrompt := !input.IsCommand() && turn.Trigger == rollout.ByQueue
		isItsCompaction := input.Command.Verb == chat.VerbCompact && turn.Trigger == ""
		return len(turn.Prompts) == 0 && isOnItsWay(input) && cameBefore && (isItsPrompt || isItsCompaction)
	})
}

// eventForEnd is the event for a turn that has ended, if it is worth one.
func (g givenInputs) eventForEnd(ended *rollout.Turn) (event agent.Event, isNews bool) {
	cause, hasCause := g.causeOf(ended)
	switch {
	case hasCause && cause.IsCommand():
		return compactionDone(cause, ended), true
	case hasCause && ended.Outcome == chat.NoAnswer:
		return agent.Event{Kind: agent.InputBlocked, Input: cause.Key}, true
	case isHousekeeping(ended):
		return agent.Event{}, false
	}
	return agent.Event{Kind: agent.TurnEnded, Turn: g.describe(ended)}, true
}

func compactionDone(command agent.Input, turn *rollout.Turn) agent.Event {
	done := agent.Event{Kind: agent.CommandDone, Input: command.Key, Text: turn.Text, Succeeded: turn.Compacted}
	if !done.Succeeded && done.Text == "" {
		done.Text = string(turn.Outcome)
	}
	return done
}

// isHousekeeping reports whether a turn has so far had nothing to do with the model's work, as one that compacts or runs a "!" command.
func isHousekeeping(turn *rollout.Turn) bool {
	return len(turn.Prompts) == 0 && !turn.Replied && turn.Trigger != rollout.ByGoal && turn.Trigger != rollout.ByQueue
}

// describe puts a turn of the rollout into the words that all agents share.
func (g givenInputs) describe(t *rollout.Turn) *agent.Turn {
	turn := &agent.Turn{
		ID:       agent.TurnID(t.ID),
		Started:  t.Started,
		Ended:    t.Ended,
		Origin:   agent.ByPerson,
		Replied:  t.Replied || t.Steps > 0,
		Work:     agent.Work{Steps: t.Steps, Step: t.Step},
		Outcome:  t.Outcome,
		Passages: slices.Clone(t.Passages),
		Usage:    t.Usage,
		Failure:  describeFailure(t.Failure),
		Limit:    t.Limit,
	}
	if t.Outcome != "" {
		turn.Text = t.Text
	}
	if len(t.Prompts) == 0 && t.Trigger != rollout.ByQueue {
		turn.Origin = agent.ByItself
	}
	for _, passage := range t.Passages {
		if !passage.Rejected {
			turn.Work.Words.Text = passage.Text
		}
	}
	if cause, hasCause := g.causeOf(t); hasCause {
		turn.Inputs = append(turn.Inputs, cause.Key)
	}
	for _, prompt := range t.Prompts {
		input, isGiven := g.withClient(prompt.Client)
		switch {
		case isGiven:
			turn.Inputs = append(turn.Inputs, input.Key)
		case prompt.Client != rollout.NoteClient:
			turn.OtherPrompts = append(turn.OtherPrompts, prompt.Text)
		}
	}
	return turn
}

func describeFailure(failure rollout.Failure) agent.Failure {
	described := agent.Failure{Code: string(failure.Code)}
	isRequestRefused := failure.Status >= http.StatusBadRequest && failure.Status < http.StatusInternalServerError
	switch {
	case failure.Code == rollout.CodeUnauthorized, failure.Status == http.StatusUnauthorized:
		described.Remedy = agent.RemedySignIn
	case failure.Code.IsServerTrouble() && !isRequestRefused:
		described.Remedy = agent.RemedyRetry
	}
	return described
}
