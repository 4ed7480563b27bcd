package conversation

import (
	"strconv"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

const (
	// firstProgress is how long a turn runs before it gets a progress card, and the least time between two patches.
	firstProgress = 10 * time.Second
	// The time between patches is the turn's length divided by this. That makes 18 calls to Lark in ten minutes.
	progressSlowdown = 5
)

// ProgressPhase is the state of a progress card.
type ProgressPhase string

// The phases of a progress card.
const (
	ProgressLive    ProgressPhase = "live"
	ProgressStopped ProgressPhase = "stopped" // its Stop button was pressed, and the turn is about to end
)

// ProgressCard is the one quiet card of a turn that takes a while. Card is nil if there is none.
type ProgressCard struct {
	Phase ProgressPhase
	Turn  agent.TurnID
	// Started is when the turn began, and Shown when the card was last brought up to date.
	Started, Shown time.Time
	Card           *chat.Card
}

func (p ProgressCard) shows(turn *agent.Turn) bool {
	return p.Card != nil && turn != nil && p.Turn == turn.ID
}

// progressDue is when a turn's card is next posted or patched. shown is zero if there is no card yet.
func progressDue(started, shown time.Time) time.Time {
	if shown.IsZero() {
		return started.Add(firstProgress)
	}
	return shown.Add(max(firstProgress, shown.Sub(started)/progressSlowdown))
}

// showProgress keeps the progress card true to the open turn.
func showProgress(s *step) {
	progress, turn := &s.state.Cards.Progress, s.seen.Agent.Turn
	if !s.process().exists() {
		turn = nil
	}
	if progress.Card != nil && !progress.shows(turn) {
		closeProgressCard(s, s.now)
	}
	if turn == nil || turn.Started.IsZero() || progress.Phase == ProgressStopped {
		return
	}
	if progress.Card != nil && s.inputs().clickOn(progress.Card) != nil {
		stopFromCard(s, turn)
		return
	}
	if activity := s.seen.Agent.Activity; activity.AtRest() || activity == agent.Asking {
		return // the turn is about to end, or a question has a card of its own
	}
	if due := progressDue(turn.Started, progress.Shown); s.now.Before(due) {
		s.wakeAt(due)
		return
	}

	reply := notice.Progress(turn.Work, s.now.Sub(turn.Started)).WithButton(chat.SayStop)
	if progress.Card == nil {
		card := s.newCard(targetOf(s, turn), chat.NeedUser, reply)
		*progress = ProgressCard{Phase: ProgressLive, Turn: turn.ID, Started: turn.Started, Card: card}
		s.postCard(card)
	} else {
		s.post(progress.Card.Patch(chat.PostKind(strconv.FormatInt(s.now.Unix(), 10)), reply))
	}
	progress.Shown = s.now
}

func stopFromCard(s *step, turn *agent.Turn) {
	if !mayInterruptNow(s) {
		return
	}
	progress := &s.state.Cards.Progress
	click := s.inputs().clickOn(progress.Card)
	chosen := progress.Card.Reply.Chosen(click.Content.Click)
	s.post(progress.Card.Patch("stopped", notice.Progress(turn.Work, s.now.Sub(turn.Started)).Closed(chosen)))
	progress.Phase = ProgressStopped
	s.settle(click, chat.Obeyed)
	interrupt(s)
}

func closeProgressCard(s *step, ended time.Time) {
	progress := s.state.Cards.Progress
	s.closeCard(progress.Card, notice.ProgressOver(later(ended, progress.Shown).Sub(progress.Started)))
	s.state.Cards.Progress = ProgressCard{}
}
