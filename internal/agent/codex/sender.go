package codex

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

const (
	// pausedAfter is how long an input may wait in the queue of an idle thread before that is taken to be paused.
	pausedAfter = 300 * time.Millisecond
	// absentAfter is far longer than an input is in neither the queue nor a turn, on its way from one to the other.
	absentAfter = 2 * time.Second
)

// sender decides how each input gets to Codex, exactly once. It has no I/O.
//
// Codex runs a repeated input twice, pauses its queue on an interrupt, and fails all of it at a usage limit.
// So an input is sent only to an idle thread, one at a time. The others wait in the conversation,
// where they outlive the process and can be recalled.
type sender struct {
	// sent is the input that the server is known to have taken. It is never sent again.
	sent chat.InputKey
	// standstill is since when the input on its way has been seen in the same place, while the thread was idle.
	standstill standstill
}

type standstill struct {
	input    chat.InputKey
	isQueued bool
	since    time.Time
}

// threadFacts is what a sender knows of the thread. Queue was listed before the rollout was read.
type threadFacts struct {
	// isReachable is false if the server has not listed its queue.
	isReachable bool
	queue       []appserver.Queued
	activity    agent.Activity
	// turn is the one that is open in the rollout, or nil.
	turn *rollout.Turn
}

func (s threadFacts) isIdle() bool { return s.activity.AtRest() && s.turn == nil }

func (s threadFacts) queued(input agent.Input) (appserver.Queued, bool) {
	isIt := func(prompt appserver.Queued) bool { return prompt.Client == rollout.ClientWithTag(input.Tag) }
	if i := slices.IndexFunc(s.queue, isIt); i >= 0 {
		return s.queue[i], true
	}
	return appserver.Queued{}, false
}

// decision is a sender's part of a report.
type decision struct {
	delivery agent.Delivery
	events   []agent.Event
	wake     time.Time
	// paused is the prompt that a Prepare has to start.
	paused appserver.Queued
}

// follow decides about an input that was submitted, and is in no turn yet. If the thread is idle, an input
// in its queue has to be started, and one that is nowhere to be found has never arrived.
func (s *sender) follow(now time.Time, input agent.Input, seen threadFacts) decision {
	next := decision{delivery: agent.Delivery{Input: input.Key}}
	if !seen.isReachable {
		s.standstill = standstill{}
		next.delivery.Obstacle = agent.ObstacleUnreachable
		return next
	}

	prompt, isQueued := seen.queued(input)
	if !seen.isIdle() {
		s.standstill = standstill{}
		hasArrived := isQueued || isSlowToStart(now, input, seen.turn)
		if input.Progress == agent.Submitted && hasArrived {
			next.events = []agent.Event{{Kind: agent.InputQueued, Input: input.Key}}
		}
		return next
	}

	if s.standstill.input != input.Key || s.standstill.isQueued != isQueued {
		s.standstill = standstill{input: input.Key, isQueued: isQueued, since: now}
	}
	waited := now.Sub(s.standstill.since)
	wasTaken := s.sent == input.Key || input.Progress == agent.Queued
	switch {
	case isQueued && waited < pausedAfter:
		next.wake = s.standstill.since.Add(pausedAfter)
	case isQueued:
		s.standstill.since = now
		next.delivery.Step = agent.StepPrepare
		next.paused = prompt
	case wasTaken: // it is about to show, or else the conversation gives up on it
	case waited < absentAfter:
		next.wake = s.standstill.since.Add(absentAfter)
	default:
		s.standstill = standstill{}
		next.events = []agent.Event{{Kind: agent.InputNotSubmitted, Input: input.Key}}
	}
	return next
}

// isSlowToStart reports whether the open turn is a prompt's own, and is still busy with hooks or a compaction.
func isSlowToStart(now time.Time, input agent.Input, turn *rollout.Turn) bool {
	if turn == nil || input.IsCommand() {
		return false
	}
	_, isItsOwn := givenInputs{input}.causeOf(turn)
	return isItsOwn && now.Sub(turn.Started) >= pausedAfter
}

// offer is for the input whose turn it is, while no other is on its way.
func offer(input agent.Input, seen threadFacts) agent.Delivery {
	delivery := agent.Delivery{Input: input.Key}
	switch {
	case !seen.isReachable:
		delivery.Obstacle = agent.ObstacleUnreachable
	case seen.activity == agent.Asking:
		delivery.Obstacle = agent.ObstacleQuestion
	case !seen.isIdle():
		delivery.Obstacle = agent.ObstacleBusy
	case input.Progress == agent.Staged:
		delivery.Step = agent.StepSubmit
	default:
		delivery.Step = agent.StepStage
		delivery.Wording = wordingOf(input)
	}
	return delivery
}
