package conversation

import (
	"cmp"
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// LatestTarget is where the open turn replies, or else where the last one did.
func (r Record) LatestTarget() chat.Target { return cmp.Or(r.TurnTo, r.Home) }

// targetOf is where a turn's replies go: to the last message that it serves.
// A turn that serves none replies where the work began that it goes on with.
func targetOf(s *step, turn *agent.Turn) chat.Target {
	for _, key := range slices.Backward(turn.Inputs) {
		if input := s.inputs().find(key); input != nil {
			return input.Content.To
		}
	}
	record := s.record()
	switch turn.Origin {
	case agent.ByTask:
		return cmp.Or(record.EndedTaskTo, record.LatestTarget())
	case agent.ByItself:
		return record.LatestTarget()
	default:
		return record.Home
	}
}

// currentTarget is where the person is who waits for the agent now.
func currentTarget(s *step) chat.Target {
	if turn := s.seen.Agent.Turn; turn != nil {
		return targetOf(s, turn)
	}
	if oldest := s.inputs().first(isOpenMessage); oldest != nil {
		return oldest.Content.To
	}
	return backgroundTarget(s)
}

// backgroundTarget is where the turn replied that started the newest task, or else the last turn.
func backgroundTarget(s *step) chat.Target {
	if tasks := s.state.Tasks; len(tasks) > 0 {
		return tasks[len(tasks)-1].To
	}
	return s.record().LatestTarget()
}

// questionTarget is where a question's card goes. A subagent's follows the turn that started it.
func questionTarget(s *step, question agent.Question) chat.Target {
	if question.Asker == "" {
		return currentTarget(s)
	}
	for _, task := range s.state.Tasks {
		if task.Task == (agent.Task{Kind: agent.Subagent, Name: question.Asker}) {
			return task.To
		}
	}
	if turn := s.seen.Agent.Turn; turn != nil {
		return targetOf(s, turn)
	}
	return backgroundTarget(s)
}
