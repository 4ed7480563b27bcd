package conversation

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// unconfirmedAfter is how long the agent may be quiet without showing an input that it was given.
const unconfirmedAfter = 30 * time.Second

// takeReport applies the events of the agent's report. What follows from them is committed with its checkpoint.
func takeReport(s *step) {
	report, record := s.seen.Agent, s.record()
	record.Checkpoint = report.Checkpoint
	if record.Session != report.Session {
		record.Usage.Tokens = 0
	}
	record.Session = report.Session
	record.ProcessID = report.Process.ID
	startedTasks := dropEndedTasks(s)
	if !s.process().exists() {
		return // the events are of an adopted process that was let go
	}
	followDirectory(s)
	before := *record
	followMode(s)

	for i, event := range report.Events {
		switch event.Kind {
		case agent.TurnEnded:
			finishTurn(s, event.Turn)
		case agent.WillResume:
			s.limit().expectResume()
		case agent.AnswersUnreadable:
			reply := chat.Notice(chat.SayUnreadable, chat.Text(event.Text))
			s.send(chat.Topic(record.Session), chat.PostKind(chat.SayUnreadable), record.Home, reply)
		case agent.ModeNotSet:
			undoLoosening(s, before)
			refuseModeCommand(s)
		case agent.HistoryGone:
			s.tell(currentTarget(s), chat.Notice(chat.SayHistoryGone))
		case agent.MessageWritten:
			postMessage(s, event, report.Events[i+1:])
		case agent.SessionRewound:
			record.Usage.Tokens = 0
		case agent.Incompatible:
			tellOfIncompatibility(s, event)
		default:
			takeInputEvent(s, event)
		}
	}
	if report.Turn != nil {
		record.TurnTo = targetOf(s, report.Turn)
		record.KeepsAgent = true
	}
	addTasks(s, startedTasks)
}

// postMessage posts what the model has sent in mid-turn. That turn may have ended among the later events of the same report.
func postMessage(s *step, message agent.Event, later []agent.Event) {
	turn := s.seen.Agent.Turn
	if i := slices.IndexFunc(later, func(e agent.Event) bool { return e.Kind == agent.TurnEnded }); i >= 0 {
		turn = later[i].Turn
	}
	to := s.record().LatestTarget()
	if turn != nil {
		to = targetOf(s, turn)
	}
	if !chat.IsBlank(message.Text) {
		s.send(chat.Topic(message.Message), chat.PostKind(agent.MessageWritten), to, chat.Reply{}.AddMarkdown(message.Text))
	}
}

// tellOfIncompatibility refuses the input that the agent cannot take. With none, the thread is told once for each process and cause.
func tellOfIncompatibility(s *step, event agent.Event) {
	why := notice.Incompatible(event.Text)
	if event.Input == "" {
		topic := chat.Topic(string(s.record().ProcessID) + "/" + event.Text)
		s.send(topic, chat.PostKind(chat.SayIncompatible), currentTarget(s), why)
		return
	}
	input := s.inputs().find(event.Input)
	if input != nil && input.isOpen() && input.Stage != Running {
		s.offerResend(input, chat.Refused, why)
	}
}

// takeInputEvent applies an event about an input that the agent was given.
func takeInputEvent(s *step, event agent.Event) {
	input := s.inputs().find(event.Input)
	if input == nil || !input.wasGiven() {
		return
	}
	if event.Kind == agent.InputInTurn {
		if input.mayStillRun() {
			s.report(chat.Result{Input: input.Key()}) // it has turned up after all, so its outcome is taken back
		}
		input.run()
		return
	}
	// After a restart the open turn is reported again, with all that led to it.
	if input.Stage == Running || input.Stage == Settled {
		return
	}
	switch event.Kind {
	case agent.InputQueued:
		input.accept()
	case agent.InputNotSubmitted:
		input.takeBackSubmit()
	case agent.InputWithdrawn:
		s.offerResend(input, chat.Withdrawn, chat.Notice(chat.SayWithdrawn))
	case agent.InputMislaid:
		s.offerResend(input, chat.Unconfirmed, chat.Notice(chat.SayMislaid))
	case agent.InputBlocked:
		s.reply(input, chat.Blocked, notice.Blocked(event.Text))
	case agent.InputRefused:
		s.offerResend(input, chat.Refused, notice.Refused(event.Text))
	case agent.InputUntraceable:
		s.send(chat.Topic(input.Key()), chat.PostKind(chat.SayAmbiguous), input.Content.To, chat.Notice(chat.SayAmbiguous))
	case agent.CommandDone:
		finishCommand(s, input, event)
	default:
	}
}

// giveUpOnUnconfirmed settles the messages that the agent should long have shown.
// They are never submitted again, since they may still turn up.
func giveUpOnUnconfirmed(s *step) {
	report := s.seen.Agent
	unconfirmed := s.inputs().all(func(i Input) bool { return i.isWithAgent() && i.Stage != Staging })
	if len(unconfirmed) == 0 || report.Turn != nil || report.QuietSince.IsZero() {
		return
	}
	deadline := report.QuietSince.Add(unconfirmedAfter)
	if s.now.Before(deadline) {
		s.wakeAt(deadline)
		return
	}
	for _, input := range unconfirmed {
		s.offerResend(input, chat.Unconfirmed, chat.Notice(chat.SayUnconfirmed))
	}
}
