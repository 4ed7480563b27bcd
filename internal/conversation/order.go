package conversation

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// sameBurst is how close together two messages are written, and arrive, if they only changed places on their way.
// Nobody corrects a message in that time: they are a file and its caption, or the like.
const sameBurst = 500 * time.Millisecond

// noteTurnTaken notes that a message is being carried out. If it goes ahead of one that waits, as some
// commands do, it overtakes nothing: what comes late waits in its place, as it would have on time.
func noteTurnTaken(s *step, message *Input) {
	written := message.Content.Created
	waitsBefore := func(i Input) bool { return isWaitingInQueue(i) && i.Content.Created.Before(written) }
	if !message.verb().Rules().OnlyReads && !s.inputs().has(waitsBefore) {
		s.record().Reached = later(s.record().Reached, written)
	}
}

// offerIfOvertaken keeps a message that has just arrived from running after a later one, which may have taken it back.
func offerIfOvertaken(s *step, message *Input) {
	isLate := message.isMessage() && message.Content.Created.Before(s.record().Reached)
	if isLate && !message.verb().Rules().OnlyReads && !isOfTheLastBurst(s, *message.Content) {
		s.offerResend(message, chat.Overtaken, chat.Notice(chat.SayOvertaken))
	}
}

// isOfTheLastBurst reports whether a message was overtaken only by ones that were written with it, and given to the agent just now.
func isOfTheLastBurst(s *step, message chat.Input) bool {
	reached := s.record().Reached
	wasJustGiven := func(i Input) bool {
		return i.isWithAgent() && i.Content.Created.Equal(reached) && s.now.Sub(i.GivenAt) < sameBurst
	}
	return !message.Missed && reached.Sub(message.Created) < sameBurst && s.inputs().has(wasJustGiven)
}
