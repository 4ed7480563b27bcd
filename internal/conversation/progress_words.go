package conversation

import (
	"time"

	"github.com/botmux/botmux/internal/agent"
)

const (
	// firstWords is how long the model's words wait for the progress card. A short turn has ended by then, and gets none.
	firstWords = 2 * time.Second
	// wordsGap is the least time between two patches while a text grows.
	wordsGap = 5 * time.Second
	// maxEarlyPatches is how often in one turn a new text is shown before the next patch is due.
	maxEarlyPatches = 3
)

// unshownWords is how far the progress card is behind what the model writes. It is not stored.
type unshownWords struct {
	// since is when the turn first had words that should not wait for the next patch, or zero.
	since time.Time
	turn  agent.TurnID
	// shown names the growing text that the card has the start of.
	shown string
	// onQuestion are the words that stood before the turn's last question, and so on its card.
	onQuestion string
}

// noteWords notes since when a turn has had words that should be shown soon: its first, or the start of a long text.
func noteWords(s *step, turn *agent.Turn) {
	unshown, progress, words := &s.state.words, s.state.Cards.Progress, turn.Work.Words
	if unshown.turn != turn.ID {
		*unshown = unshownWords{turn: turn.ID}
	}
	isFirst := !progress.shows(turn) && words.Text != "" && words.Text != unshown.onQuestion
	isNewText := words.Growing != "" && words.Growing != unshown.shown && progress.EarlyPatches < maxEarlyPatches
	switch {
	case s.seen.Settings.Progress != ProgressLiveWords: // no words are shown
	case progress.shows(turn) && !isNewText:
		unshown.since = time.Time{}
	case unshown.since.IsZero() && (isFirst || isNewText):
		unshown.since = s.now
	}
}

// noteWordsOnQuestion notes the words that a question's card shows, so that no progress card is made just to repeat them.
func noteWordsOnQuestion(s *step, turn *agent.Turn) {
	s.state.words = unshownWords{turn: turn.ID, onQuestion: turn.Work.Words.Text}
}

// wordsDue is when the card has to show the turn's words, or zero if they can wait.
func wordsDue(s *step, turn *agent.Turn) time.Time {
	if s.state.words.since.IsZero() || turn.Work.Words.Text == "" {
		return time.Time{}
	}
	return s.state.words.since.Add(firstWords)
}
