package conversation

import (
	"cmp"
	"slices"

	"github.com/botmux/botmux/internal/chat"
)

// stepUnopened is the whole of a step until the conversation is open.
func stepUnopened(s *step) {
	wasForgotten := isForgotten(s)
	receiveInputs(s)
	if wasForgotten {
		closeForgotten(s)
	} else {
		open(s)
	}
	if s.awaitsErrand() {
		explainWaits(s)
	}
}

// open deals with the input that the front has made this conversation for.
func open(s *step) {
	opener := s.inputs().first(func(i Input) bool { return i.isOpen() && i.opens() })
	if opener == nil { // it was recalled
		declineToOpen(s)
		return
	}
	switch opener.verb() {
	case chat.VerbNew:
		openNew(s, opener)
	case chat.VerbAdopt:
		openAdopted(s, opener)
	case chat.VerbReopen:
		reopen(s, opener)
	default:
		openAtStart(s, opener)
	}
}

// opens reports whether the front has made the conversation for this input.
func (i Input) opens() bool { return i.Content.Home != chat.Target{} }

// isForgotten reports whether inputs arrive for a conversation that the front takes to be open, but of
// which this machine knows nothing. That happens when the machine has lost its database.
func isForgotten(s *step) bool {
	hasOpener := s.inputs().has(Input.opens) || slices.ContainsFunc(s.seen.Arrivals, Input.opens)
	return len(s.seen.Arrivals) > 0 && !hasOpener
}

// closeForgotten tells the senders. A fresh agent would otherwise answer them as if it knew what was said before.
func closeForgotten(s *step) {
	for _, input := range s.inputs().all(isWaitingMessage) {
		s.refuse(input, chat.SayForgotten, chat.Text(s.seen.Settings.Machine))
	}
	declineToOpen(s)
	s.plan.Commit.Update.Ending = chat.EndingClosed
}

// agentIn is the agent of a conversation that opens in a place, unless a person has chosen one.
func agentIn(s *step, to place) chat.AgentName { return cmp.Or(to.agent, s.seen.Settings.DefaultAgent) }

// openIn opens the conversation with the chosen agent, or with that of its place if none is chosen.
func openIn(s *step, opener *Input, to place, chosen chat.AgentName) {
	record := s.record()
	record.Agent = cmp.Or(chosen, agentIn(s, to))
	record.KeepsAgent = chosen != ""
	record.Home = opener.Content.Home
	record.Asker = opener.Content.From.User
	record.Active = s.now
	moveTo(s, to)
	s.process().enter(Asleep, s.now)
}

// declineToOpen leaves the thread without a conversation.
func declineToOpen(s *step) {
	s.process().enter(Closed, s.now)
	s.record().Closed = s.now
	s.plan.Commit.Update.Ending = chat.EndingNeverOpened
	returnInputsAfterClose(s)
}

// reopen undoes /close. This conversation takes over all that the closed one had, so that nothing ever leaves the phase Closed.
func reopen(s *step, opener *Input) {
	s.plan.Look.Reopen = opener.Content.Reopens
	if s.seen.Asked.Reopen != opener.Content.Reopens {
		return
	}
	closed := s.seen.Closed
	if why := reasonNotToReopen(closed); why != "" {
		s.refuse(opener, why)
		declineToOpen(s)
		return
	}
	old, record := closed.Record, s.record()
	openIn(s, opener, place{chosen: old.ChosenDir, workdir: old.Workdir, worktree: old.Worktree}, old.Agent)
	record.KeepsAgent = old.KeepsAgent
	record.Title = old.Title
	record.Model = old.Model
	record.Mode = old.Mode
	record.ChosenMode = old.ChosenMode
	record.Usage = old.Usage
	record.Session = old.Session
	record.Checkpoint = old.Checkpoint
	s.state.Grants = append(s.state.Grants, closed.Grants...)
	s.reply(opener, chat.Obeyed, chat.Notice(chat.SayReopened))
}

func reasonNotToReopen(closed *ClosedConversation) chat.Say {
	switch {
	case closed == nil:
		return chat.SayNothingToReopen
	case closed.Record.Adopted:
		return chat.SayReopenAdopted
	case closed.Successor != "":
		return chat.SayReopenTaken
	}
	return ""
}
