package conversation

import (
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

// longTurn is the length from which a turn's answer notifies those who asked.
const longTurn = 30 * time.Second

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
	case !notice.IsNews(turn): // nothing is posted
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
