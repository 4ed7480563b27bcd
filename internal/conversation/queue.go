package conversation

import (
	"slices"

	"github.com/botmux/botmux/internal/chat"
)

// MaxLate is how many inputs are remembered after they were given up on, in case the agent still runs them.
const MaxLate = 50

// queue is a conversation's inputs, oldest first. The pointers that its methods
// return are valid until an input is added.
type queue []Input

// with returns the queue with an input added in the order of writing.
func (q queue) with(input Input) queue {
	at := len(q)
	for at > 0 && q[at-1].Content.Created.After(input.Content.Created) {
		at--
	}
	return slices.Insert(q, at, input)
}

// first returns the oldest input that matches, or nil.
func (q queue) first(matches func(Input) bool) *Input {
	if i := slices.IndexFunc(q, matches); i >= 0 {
		return &q[i]
	}
	return nil
}

func (q queue) all(matches func(Input) bool) []*Input {
	var found []*Input
	for i := range q {
		if matches(q[i]) {
			found = append(found, &q[i])
		}
	}
	return found
}

func (q queue) has(matches func(Input) bool) bool { return q.first(matches) != nil }

func (q queue) find(key chat.InputKey) *Input {
	return q.first(func(i Input) bool { return i.Key() == key })
}

// clickOn returns the click on a card that is yet to be dealt with, or nil.
func (q queue) clickOn(card *chat.Card) *Input {
	return q.first(func(i Input) bool { return isOpenClick(i) && i.Content.Click.Card == card.ID })
}

// next returns the input whose turn it is to go to the agent, or nil.
// Nothing follows a command until that is done.
func (q queue) next() *Input {
	if staging := q.first(func(i Input) bool { return i.Stage == Staging }); staging != nil {
		return staging
	}
	if q.has(isRunningCommand) {
		return nil
	}
	return q.first(isWaitingInQueue)
}

// countBeforeTurn counts the messages that no turn has taken up yet.
func (q queue) countBeforeTurn() int {
	return len(q.all(func(i Input) bool { return isOpenInQueue(i) && i.Stage != Running }))
}

// changedFrom returns the inputs that are neither as they were before nor as they arrived.
func (q queue) changedFrom(before, arrivals []Input) []Input {
	var changed []Input
	for _, input := range q {
		if !slices.Contains(before, input) && !slices.Contains(arrivals, input) {
			changed = append(changed, input)
		}
	}
	return changed
}

// hasMovedFrom reports whether a queued message has reached another stage.
func (q queue) hasMovedFrom(before queue) bool {
	return before.has(func(old Input) bool { return isOpenInQueue(old) && q.find(old.Key()).Stage != old.Stage })
}

// withoutFinished drops the settled inputs, but for the latest of those that may still run.
func (q queue) withoutFinished() queue {
	excess := len(q.all(Input.mayStillRun)) - MaxLate
	kept := q[:0]
	for _, input := range q {
		switch {
		case input.mayStillRun() && excess > 0:
			excess--
		case input.isOpen(), input.mayStillRun():
			kept = append(kept, input)
		}
	}
	return kept
}

func isOpenClick(i Input) bool      { return i.isOpen() && i.Content.Kind == chat.InputClick }
func isOpenMessage(i Input) bool    { return i.isOpen() && i.isMessage() }
func isOpenInQueue(i Input) bool    { return i.isOpen() && i.isQueued() }
func isWaitingMessage(i Input) bool { return i.isWaiting() && i.isMessage() }
func isWaitingInQueue(i Input) bool { return i.isWaiting() && i.isQueued() }
func isRunningCommand(i Input) bool { return i.isCommand() && i.Stage == Submitting }
func isQueuedInAgent(i Input) bool {
	return i.Stage == Accepted || (i.Stage == Submitting && !i.isCommand())
}
