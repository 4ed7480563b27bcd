package codex

import (
	"cmp"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

var noon = time.Date(2026, 12, 26, 12, 0, 0, 0, time.UTC)

func submitted() agent.Input {
	return agent.Input{Key: "m1", Tag: "abc123", Text: "hello", Progress: agent.Submitted, GivenAt: noon}
}

// summary names what a decision does, or is empty.
func (d decision) summary() string {
	if len(d.events) > 0 {
		return string(d.events[0].Kind)
	}
	return cmp.Or(string(d.delivery.Step), string(d.delivery.Obstacle))
}

func TestAnInputIsSentAgainOnlyIfItIsCertainlyNotThere(t *testing.T) {
	ours := []appserver.Queued{{ID: "q1", Client: "lark:abc123"}}
	var (
		absent      = threadFacts{isReachable: true, activity: agent.Idle}
		stalled     = threadFacts{activity: agent.Idle}
		paused      = threadFacts{isReachable: true, activity: agent.Idle, queue: ours}
		starting    = threadFacts{isReachable: true, activity: agent.Working}
		behindDesk  = threadFacts{isReachable: true, activity: agent.Working, queue: ours}
		inItsHooks  = threadFacts{isReachable: true, activity: agent.Working, turn: &rollout.Turn{Trigger: rollout.ByQueue, Started: noon}}
		someoneElse = threadFacts{isReachable: true, activity: agent.Idle, queue: []appserver.Queued{{ID: "q2", Client: "theirs"}}}
	)
	type look struct {
		seen threadFacts
		want string
	}
	// The looks are a second apart.
	for name, test := range map[string]struct {
		sent  chat.InputKey
		looks []look
	}{
		"it never arrived":              {looks: []look{{absent, ""}, {absent, ""}, {absent, "not_submitted"}}},
		"another's prompt is not ours":  {looks: []look{{someoneElse, ""}, {someoneElse, ""}, {someoneElse, "not_submitted"}}},
		"the server has taken it":       {sent: "m1", looks: []look{{absent, ""}, {absent, ""}, {absent, ""}, {absent, ""}}},
		"a stalled server may have it":  {looks: []look{{absent, ""}, {stalled, "unreachable"}, {stalled, "unreachable"}, {absent, ""}, {absent, ""}}},
		"a turn may be its own":         {looks: []look{{absent, ""}, {starting, ""}, {absent, ""}, {absent, ""}}},
		"it has only just left":         {looks: []look{{paused, ""}, {paused, "prepare"}, {absent, ""}, {absent, ""}}},
		"a paused queue is started":     {sent: "m1", looks: []look{{paused, ""}, {paused, "prepare"}, {paused, "prepare"}}},
		"the desk was a moment earlier": {sent: "m1", looks: []look{{behindDesk, "queued"}}},
		"its turn is slow to record it": {sent: "m1", looks: []look{{inItsHooks, ""}, {inItsHooks, "queued"}}},
	} {
		s := sender{sent: test.sent}
		for i, look := range test.looks {
			now := noon.Add(time.Duration(i) * time.Second)
			if got := s.follow(now, submitted(), look.seen).summary(); got != look.want {
				t.Errorf("%s: look %d leads to %q, want %q", name, i, got, look.want)
			}
		}
	}
}

func TestAnInputThatWasSeenInTheQueueIsNotSentAgainAfterARestart(t *testing.T) {
	input := submitted()
	input.Progress = agent.Queued
	var s sender
	for _, now := range []time.Time{noon, noon.Add(time.Hour)} {
		if got := s.follow(now, input, threadFacts{isReachable: true, activity: agent.Idle}).summary(); got != "" {
			t.Errorf("it leads to %q", got)
		}
	}
}

func TestAnInputIsOfferedOnlyToAnIdleThread(t *testing.T) {
	for _, test := range []struct {
		seen threadFacts
		want string
	}{
		{threadFacts{isReachable: true, activity: agent.Idle}, "stage"},
		{threadFacts{isReachable: true, activity: agent.Working}, "busy"},
		{threadFacts{isReachable: true, activity: agent.Idle, turn: &rollout.Turn{}}, "busy"}, // its end may be a usage limit
		{threadFacts{isReachable: true, activity: agent.Asking}, "question"},
		{threadFacts{activity: agent.Idle}, "unreachable"},
	} {
		if got := (decision{delivery: offer(agent.Input{Key: "m1", Text: "hello"}, test.seen)}).summary(); got != test.want {
			t.Errorf("%+v leads to %q, want %q", test.seen, got, test.want)
		}
	}
}
