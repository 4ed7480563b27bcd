package conversation

import (
	"reflect"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
)

const (
	// firstProgress is how long a turn runs before it gets a progress card, and the least time between two patches.
	firstProgress = 10 * time.Second
	// The time between patches is the turn's length divided by this, which keeps a long turn's calls to Lark few.
	progressSlowdown = 4
)

// ProgressStyle says what a thread sees of a turn before its answer.
type ProgressStyle string

// The styles.
const (
	ProgressLiveWords ProgressStyle = "live"  // a card with the steps, and the words as they are written
	ProgressQuiet     ProgressStyle = "quiet" // a card with the steps
	ProgressOff       ProgressStyle = "off"
)

// ProgressPhase is the state of a progress card.
type ProgressPhase string

// The phases of a progress card.
const (
	ProgressLive    ProgressPhase = "live"
	ProgressStopped ProgressPhase = "stopped" // its Stop button was pressed, and the work is about to end
)

// ProgressCard is the one quiet card of work that takes a while: a turn, or the tasks that outlive it.
// Card is nil if there is none.
type ProgressCard struct {
	Phase ProgressPhase
	// Turn is empty while it shows only tasks.
	Turn agent.TurnID
	// Started is when the work began, and Shown when the card was last brought up to date.
	Started, Shown time.Time
	// EarlyPatches counts those that were made for new words, before they were due.
	EarlyPatches int
	Card         *chat.Card
}

func (p ProgressCard) shows(turn *agent.Turn) bool {
	return p.Card != nil && turn != nil && p.Turn == turn.ID
}

func (p ProgressCard) showsOnlyTasks() bool { return p.Card != nil && p.Turn == "" }

// firstProgressDue is when a turn gets its card. That is sooner if a message in the agent's queue
// has waited long, since the card is all that tells its sender why.
func firstProgressDue(s *step, turn *agent.Turn) time.Time {
	waitingSince := later(turn.Started, s.state.askedUntil) // while a question had a card, the thread knew what was going on
	if queued := s.inputs().first(func(i Input) bool { return i.Stage == Accepted }); queued != nil {
		waitingSince = earlier(waitingSince, queued.Content.WrittenAt())
	}
	return later(waitingSince.Add(firstProgress), turn.Started.Add(explainAfter))
}

// nextProgressDue is when a turn's card is next patched.
func nextProgressDue(started, shown time.Time, words agent.Words) time.Time {
	leastGap := firstProgress
	if words.Growing != "" {
		leastGap = wordsGap
	}
	return shown.Add(max(leastGap, shown.Sub(started)/progressSlowdown))
}

// workToShow is a turn's work, without its words unless they are wanted.
func workToShow(s *step, turn *agent.Turn) agent.Work {
	work := turn.Work
	if s.seen.Settings.Progress != ProgressLiveWords {
		work.Words = agent.Words{}
	}
	return work
}

// isTurnAtWork reports whether a turn is open that neither is about to end nor waits for an answer.
func isTurnAtWork(report agent.Report) bool {
	isOpen := report.Turn != nil && !report.Turn.Started.IsZero()
	return isOpen && !report.Activity.AtRest() && report.Activity != agent.Asking
}

// showProgress keeps the progress card true to the open turn and to the tasks.
func showProgress(s *step) {
	progress, report := &s.state.Cards.Progress, s.seen.Agent
	if !s.process().exists() {
		report = agent.Report{}
	}
	switch {
	case progress.Card != nil && isLettingGo(s):
		closeProgressCard(s, chat.Notice(chat.SayLeftAtDesk))
	case progress.showsOnlyTasks() && len(report.Tasks) == 0:
		closeProgressCard(s, chat.Notice(chat.SayTasksOver))
	case progress.Turn != "" && !progress.shows(report.Turn):
		endTurnProgress(s, s.now)
	}
	if progress.Card != nil && s.inputs().clickOn(progress.Card) != nil && mayInterruptNow(s) {
		stopFromCard(s)
		return
	}
	if s.seen.Settings.Progress == ProgressOff || isLettingGo(s) {
		return
	}
	if isTurnAtWork(report) {
		showTurn(s, report.Turn)
	} else if report.Turn != nil && isAsking(report) {
		noteWordsOnQuestion(s, report.Turn)
	}
	if progress.Turn == "" && len(report.Tasks) > 0 {
		showTasks(s)
	}
}

func showTurn(s *step, turn *agent.Turn) {
	progress := &s.state.Cards.Progress
	due := firstProgressDue(s, turn)
	switch {
	case !progress.shows(turn): // this is its first card
	case progress.Phase == ProgressStopped:
		due = progress.Shown.Add(firstProgress) // the turn has not stopped, so the button is needed again
	default:
		due = nextProgressDue(turn.Started, progress.Shown, workToShow(s, turn).Words)
	}
	noteWords(s, turn)
	isEarly := s.now.Before(due)
	if forWords := wordsDue(s, turn); !forWords.IsZero() {
		due = earlier(due, forWords)
	}
	if s.now.Before(due) {
		s.wakeAt(due)
		return
	}
	if isEarly && progress.shows(turn) {
		progress.EarlyPatches++
	}
	s.state.words = unshownWords{turn: turn.ID, shown: turn.Work.Words.Growing}
	if progress.showsOnlyTasks() {
		closeProgressCard(s, chat.Notice(chat.SayOutdated)) // the turn's card names them too
	}
	if progress.Card == nil {
		*progress = ProgressCard{Turn: turn.ID, Started: turn.Started}
	}
	putProgress(s, targetOf(s, turn), describeProgress(s))
}

// showTasks keeps a card for the tasks that outlive their turn. That has no elapsed time, so it needs no patch while the same tasks run.
func showTasks(s *step) {
	progress, oldest := &s.state.Cards.Progress, s.state.Tasks[0]
	reply := notice.Background(s.seen.Agent.Tasks)
	isCurrent := progress.Phase == ProgressLive && reflect.DeepEqual(progress.Card.Reply.Blocks, reply.Blocks)
	leftToTurn := progress.Card == nil && isTurnAtWork(s.seen.Agent)
	if isCurrent || leftToTurn {
		return
	}
	if due := later(oldest.Seen, progress.Shown).Add(firstProgress); s.now.Before(due) {
		s.wakeAt(due)
		return
	}
	putProgress(s, backgroundTarget(s), reply)
}

// describeProgress is what the card has to show now.
func describeProgress(s *step) chat.Reply {
	report := s.seen.Agent
	if s.state.Cards.Progress.Turn == "" {
		return notice.Background(report.Tasks)
	}
	return notice.Progress(workToShow(s, report.Turn), report.Tasks, s.now.Sub(report.Turn.Started))
}

// putProgress posts the card, or patches the one that there is.
func putProgress(s *step, to chat.Target, reply chat.Reply) {
	progress := &s.state.Cards.Progress
	reply = reply.WithButton(chat.SayStop)
	switch {
	case progress.Card == nil:
		progress.Card = s.newCard(to, chat.NeedUser, reply)
		s.postCard(progress.Card)
	case progress.Phase == ProgressStopped:
		progress.Card = s.renewCard(progress.Card, reply)
	default:
		progress.Card = s.patchCard(progress.Card, reply)
	}
	progress.Phase = ProgressLive
	progress.Shown = s.now
}

func stopFromCard(s *step) {
	progress := &s.state.Cards.Progress
	click := s.inputs().clickOn(progress.Card)
	chosen := progress.Card.Reply.Chosen(click.Content.Click)
	progress.Card = s.patchCard(progress.Card, describeProgress(s).Closed(chosen))
	progress.Phase = ProgressStopped
	progress.Shown = s.now
	s.settle(click, chat.Obeyed)
	stopWork(s)
}

// endTurnProgress closes the card of a turn that has ended, unless tasks go on. It then shows those.
func endTurnProgress(s *step, ended time.Time) {
	progress, tasks := &s.state.Cards.Progress, s.seen.Agent.Tasks
	if len(tasks) == 0 || !s.process().exists() {
		closeProgressCard(s, notice.ProgressOver(later(ended, progress.Shown).Sub(progress.Started)))
		return
	}
	progress.Turn = ""
	putProgress(s, progress.Card.To, notice.Background(tasks))
}

func closeProgressCard(s *step, last chat.Reply) {
	s.closeCard(s.state.Cards.Progress.Card, last)
	s.state.Cards.Progress = ProgressCard{}
}
