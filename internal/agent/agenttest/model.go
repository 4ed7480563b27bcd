package agenttest

import (
	"slices"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// Work has the model take one step in the open turn.
func (p *Process) Work(step string) {
	p.turn.Replied = true
	p.turn.Work = agent.Work{Steps: p.turn.Work.Steps + 1, Step: step, Words: agent.Words{Text: p.turn.Work.Words.Text}}
}

// Say has the model write a passage that is not its answer.
func (p *Process) Say(text string) {
	p.turn.Replied = true
	p.turn.Passages = append(slices.Clip(p.turn.Passages), agent.Passage{Text: text})
	p.turn.Work.Words = agent.Words{Text: text}
}

// WriteLine has the model add a line to the text that it is writing, or begin one.
func (p *Process) WriteLine(line string) {
	words := &p.turn.Work.Words
	if words.Growing == "" {
		*words = agent.Words{Growing: p.fake.newID("text")}
	}
	words.Text += line + "\n"
}

// SendMessage has the model send a message, and go on with its turn.
func (p *Process) SendMessage(text string) {
	p.turn.Replied = true
	p.write(record{event: agent.Event{Kind: agent.MessageWritten, Message: agent.MessageID(p.fake.newID("message")), Text: text}})
}

// Ask opens a question, and returns its id.
func (p *Process) Ask(question agent.Question) agent.QuestionID {
	question.ID = agent.QuestionID(p.fake.newID("question"))
	question.State = agent.Waiting
	p.questions = append(slices.Clip(p.questions), question)
	return question.ID
}

// Answer ends the open turn with an answer.
func (p *Process) Answer(text string) {
	p.turn.Replied = true
	p.endTurn(chat.Answered, text)
}

// Fail ends the open turn with an error that another try may get past.
func (p *Process) Fail(text string) {
	p.turn.Failure = agent.Failure{Code: "server_error", Remedy: agent.RemedyRetry}
	p.endTurn(chat.Failed, text)
}

// Throttle ends the open turn with a refusal that is no known limit.
func (p *Process) Throttle(words string) { p.endTurn(chat.RateLimited, words) }

// HitLimit ends the open turn with a usage limit.
func (p *Process) HitLimit(limit agent.Limit, words string, willResume bool) {
	p.turn.Limit = &limit
	p.endTurn(chat.RateLimited, words)
	if willResume {
		p.write(record{event: agent.Event{Kind: agent.WillResume}})
	}
}

// ResumeByItself starts a turn with no prompt.
func (p *Process) ResumeByItself() { p.startTurn(agent.ByItself) }

// StartTask starts background work.
func (p *Process) StartTask(task agent.Task) { p.tasks = append(slices.Clip(p.tasks), task) }

// FinishTask ends the oldest task. If no turn is open, it reports back in one of its own.
func (p *Process) FinishTask() {
	p.endOldestTask()
	if p.turn == nil {
		p.startTurn(agent.ByTask)
	}
}

func (p *Process) endOldestTask() {
	p.dropQuestionsOf(p.tasks[0].Name)
	p.tasks = p.tasks[1:]
}

// SetTimer schedules a prompt. If the timer Returns, the session's next process has it too.
func (p *Process) SetTimer(timer agent.Timer) { p.setTimers(append(slices.Clip(p.timers), timer)) }

// EndTimer ends the oldest timer, as its deletion or its last run does.
func (p *Process) EndTimer() { p.setTimers(p.timers[1:]) }

func (p *Process) setTimers(timers []agent.Timer) {
	p.timers = timers
	p.fake.timers[p.Session] = slices.DeleteFunc(slices.Clone(timers), func(timer agent.Timer) bool { return !timer.Returns })
}
