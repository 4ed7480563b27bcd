package conversation

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// sameBurst is the time within which two messages count as written together, such as a file and its caption.
// If those change places on their way, both still run: nobody corrects a message so soon.
const sameBurst = 500 * time.Millisecond

// noteCarriedOut moves Record.Reached on to a message that is being carried out. It does not for a command that
// only reads, or that goes ahead of a waiting message: an older message that arrives later would have waited too.
func noteCarriedOut(s *step, message *Input) {
	written := message.Content.Created
	waitsBefore := func(i Input) bool { return isWaitingInQueue(i) && i.Content.Created.Before(written) }
	if !message.verb().Rules().OnlyReads && !s.inputs().has(waitsBefore) {
		s.record().Reached = later(s.record().Reached, written)
	}
}

// offerIfOvertaken keeps a message that has just arrived from running after a later one, which may have taken it back.
func offerIfOvertaken(s *step, message *Input) {
	isLate := message.isMessage() && message.Content.Created.Before(s.record().Reached)
	if isLate && !message.verb().Rules().OnlyReads && !isOfLastBurst(s, *message.Content) {
		s.offerResend(message, chat.Overtaken, chat.Notice(chat.SayOvertaken))
	}
}

// isOfLastBurst reports whether a message has only changed places with the one that went ahead of it: they were
// written together, and it came just after the agent got the other. The other may be a /stop.
func isOfLastBurst(s *step, message chat.Input) bool {
	reached := s.record().Reached
	came := s.now.Add(-s.seen.ArrivalsWaited)
	wasJustGiven := func(i Input) bool {
		return i.isWithAgent() && i.Content.Created.Equal(reached) && came.Sub(i.GivenAt) < sameBurst
	}
	wasWrittenTogether := reached.Sub(message.Created) < sameBurst
	wasJustStopped := came.Sub(s.state.stoppedAt) < sameBurst
	hasJustGoneAhead := wasJustStopped || s.inputs().has(wasJustGiven)
	return !message.Missed && wasWrittenTogether && hasJustGoneAhead
}
