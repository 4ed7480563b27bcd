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

// longTurn is the length from which a turn's answer notifies those who asked.
const longTurn = 30 * time.Second

// takeReport stores the agent's checkpoint, with all that follows from the events before it.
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
		return // a process that was let go is no longer ours to hear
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

func takeInputEvent(s *step, event agent.Event) {
	input := s.inputs().find(event.Input)
	if input == nil || !input.wasGiven() {
		return
	}
	if event.Kind == agent.InputInTurn {
		if input.mayStillRun() {
			s.report(chat.Result{Input: input.Key()})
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

// finishTurn posts a turn's reply, and settles each message that the turn served.
func finishTurn(s *step, turn *agent.Turn) {
	to := targetOf(s, turn)
	s.record().TurnTo = to
	s.record().KeepsAgent = true
	wasTold := turn.Outcome == chat.Interrupted && turn.ID == s.record().StoppedTurn
	withdrawContinueCard(s)
	if turn.Replied && turn.Limit == nil {
		endLimit(s)
	}
	if turn.Replied {
		s.record().Usage = turn.Usage
	}
	switch {
	case turn.Limit != nil:
		postPassages(s, turn, to)
		hitLimit(s, turn, to)
	case wasTold:
		postPassages(s, turn, to)
	case !notice.IsNews(turn):
	case notice.MayContinue(turn):
		offerContinue(s, chat.Topic(turn.ID), to, replyTo(s, turn))
	default:
		s.send(chat.Topic(turn.ID), chat.PostReply, to, replyTo(s, turn))
	}
	if s.state.Cards.Progress.shows(turn) {
		endTurnProgress(s, turn.Ended)
	}

	s.record().Active = s.now
	for _, key := range turn.Inputs {
		if input := s.inputs().find(key); input != nil {
			s.settleWithAnswer(input, turn.Outcome, answerFor(input, turn))
		}
	}
}

// answerFor is the turn's answer if a program waits for it. A person reads theirs in the thread, and gets none here.
func answerFor(input *Input, turn *agent.Turn) string {
	if !input.Content.From.User.IsCaller() {
		return ""
	}
	return notice.Answer(turn)
}

// replyTo words a turn's reply. After a long turn in a group it mentions those who asked, since they have looked away by then.
func replyTo(s *step, turn *agent.Turn) chat.Reply {
	var askers []chat.Arg
	for _, key := range turn.Inputs {
		input := s.inputs().find(key)
		if input == nil || input.Content.To.Direct || input.Content.From.User.IsCaller() {
			continue
		}
		isKnown := func(asker chat.Arg) bool { return asker.Person == input.Content.From.User }
		if !slices.ContainsFunc(askers, isKnown) {
			askers = append(askers, chat.Arg{Person: input.Content.From.User, Rings: true})
		}
	}
	reply, length := notice.Turn(turn), turn.Ended.Sub(turn.Started)
	if len(askers) == 0 || length < longTurn || turn.Outcome == chat.Interrupted {
		return reply
	}
	return reply.Add(chat.SayForYou, chat.Series(askers...), chat.Span(length))
}

// postPassages keeps what the model wrote in a turn whose end is told in another way.
func postPassages(s *step, turn *agent.Turn, to chat.Target) {
	if len(turn.Passages) > 0 {
		s.send(chat.Topic(turn.ID), chat.PostKind(chat.SayEarlierText), to, notice.Passages(turn))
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
