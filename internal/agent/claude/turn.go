package claude

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/usagelimit"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
	"github.com/botmux/botmux/internal/turnqueue"
)

var origins = map[transcript.Origin]agent.Origin{
	transcript.OriginHuman: agent.ByPerson,
	transcript.OriginTask:  agent.ByTask,
	transcript.OriginAuto:  agent.ByItself,
}

// describeTurn puts a turn of the transcript into the words that all agents share.
func describeTurn(t *turnqueue.Turn) *agent.Turn {
	turn := &agent.Turn{
		ID:      agent.TurnID(t.ID),
		Started: t.Started,
		Ended:   t.Ended,
		Origin:  origins[t.Origin],
		Inputs:  t.Messages,
		Replied: t.Replied,
		Work:    describeWork(t.Activity),
		Outcome: t.Outcome,
		Text:    t.Text,
		Usage:   agent.Usage(t.Usage),
		Failure: describeFailure(t.Failure.Code),
	}
	for _, passage := range t.Passages() {
		turn.Passages = append(turn.Passages, agent.Passage(passage))
		if !passage.Rejected {
			turn.Work.Words.Text = passage.Text
		}
	}
	for _, prompt := range t.Prompts {
		if !prompt.Ours {
			_, text := turnqueue.CutTag(prompt.Text)
			turn.OtherPrompts = append(turn.OtherPrompts, text)
		}
	}
	if limit, isLimit := usagelimit.Parse(t.Failure, t.Text, t.Ended, time.Local); isLimit {
		turn.Outcome = chat.RateLimited
		turn.Limit = &limit
	}
	return turn
}

func describeFailure(code transcript.ErrorCode) agent.Failure {
	failure := agent.Failure{Code: string(code)}
	switch {
	case code.Retryable():
		failure.Remedy = agent.RemedyRetry
	case code == transcript.CodeAuthentication:
		failure.Remedy = agent.RemedySignIn
	}
	return failure
}

var todoStates = map[transcript.TodoStatus]agent.TodoState{
	transcript.TodoActive: agent.TodoActive,
	transcript.TodoDone:   agent.TodoDone,
}

func describeWork(activity transcript.Activity) agent.Work {
	work := agent.Work{Steps: activity.Calls, Step: activity.Tool + " " + activity.Subject}
	for _, todo := range activity.Todos {
		work.Todos = append(work.Todos, agent.Todo{Text: todo.Text, State: todoStates[todo.Status]})
	}
	return work
}
