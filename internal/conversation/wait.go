package conversation

import (
	"cmp"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

const (
	// longestSilence is how long a message may stand still before its sender is told why, whatever the reason.
	longestSilence = 10 * time.Second
	// explainAfter is for the reasons that are not going to pass in a moment.
	explainAfter = 1500 * time.Millisecond
	// stillAfter is longer than any one step of a message's way takes on a busy machine.
	stillAfter = 4 * time.Second
	// lateAfter is the age from which a message counts as having come late.
	lateAfter = time.Minute
	// firstLook is how long a message whose reason is overdue gets to move, once it is found.
	firstLook = 500 * time.Millisecond
	// screenAfter leaves the agent time to describe what it waits for, before its screen is shown instead.
	screenAfter = 3 * time.Second
)

// screenUse says whether a reason comes with the screen card.
type screenUse uint8

const (
	noScreen screenUse = iota
	screenIfKeys
	screenAlways
)

// explanation says how a reason is told.
type explanation struct {
	say chat.Say
	// after is how long the reason has to last. If it is zero, only longestSilence applies.
	after  time.Duration
	screen screenUse
	// mayBeBrief says that it is often over in a moment, so that even an overdue message first waits for that.
	mayBeBrief bool
	// isFault says that it will hardly pass by itself, so the notice advises /restart or /detach.
	isFault bool
	// button, if set, is a way on for those who meet need.
	button chat.Say
	need   chat.Need
}

var explanations = map[HoldReason]explanation{
	HoldSlot:     {say: chat.SayHeldSlot, after: explainAfter},
	HoldTimers:   {say: chat.SayHeldByTimers, after: explainAfter},
	HoldWorktree: {say: chat.SayHeldWorktree, mayBeBrief: true},
	HoldErrand:   {say: chat.SayHeldErrand, mayBeBrief: true},
	HoldStart:    {say: chat.SayHeldStart, screen: screenIfKeys},
	HoldClosing:  {say: chat.SayHeldClosing},
	HoldFetch:    {say: chat.SayHeldFetch},
	HoldMoving:   {say: chat.SayHeldMoving},

	HoldLimit:   {say: chat.SayHeldLimit, after: explainAfter, button: chat.SaySendNow, need: chat.NeedUser},
	HoldResume:  {say: chat.SayHeldResume, after: explainAfter, button: chat.SaySendNow, need: chat.NeedUser},
	HoldBusy:    {say: chat.SayHeldBusy, after: explainAfter},
	HoldTasks:   {say: chat.SayHeldTasks, after: explainAfter},
	HoldCommand: {say: chat.SayHeldCommand},
	HoldClash:   {say: chat.SayHeldClash, after: explainAfter},

	HoldDraft:       {say: chat.SayHeldDraft, after: explainAfter, button: chat.SayStash, need: chat.NeedOwner},
	HoldSecondDraft: {say: chat.SayHeldSecondDraft, after: explainAfter, isFault: true},
	HoldQuestion:    {say: chat.SayHeldDialog, after: explainAfter},
	HoldTerminal:    {say: chat.SayHeldTerminal, after: screenAfter, screen: screenAlways, isFault: true},
	HoldUnreachable: {say: chat.SayHeldAway, after: screenAfter, isFault: true},
	HoldUnreadable:  {say: chat.SayHeldUnreadable, after: screenAfter, screen: screenAlways, isFault: true},
	HoldTooSmall:    {say: chat.SayHeldTooSmall, after: screenAfter, screen: screenAlways, isFault: true},
	HoldSetting:     {say: chat.SayHeldSetting, after: explainAfter, screen: screenIfKeys, isFault: true},
	HoldNotShown:    {say: chat.SayHeldNotShown, screen: screenIfKeys, isFault: true},
	HoldSettling:    {say: chat.SayHeldSettling, isFault: true},

	HoldUnknown: {say: chat.SayHeldUnknown, screen: screenAlways, isFault: true},
}

// wait is the machine of one message that does not move. It is not stored, and is found anew after a restart.
type wait struct {
	message chat.InputKey
	reason  HoldReason
	// since is when this reason began.
	since time.Time
	// untoldSince is since when the sender has not known the true reason. It is zero while they do.
	untoldSince time.Time
	// firstSeen is when the message was found to stand still, for any reason.
	firstSeen time.Time
}

// explainAt is when the reason is to be told: once it has lasted, or once the sender has been left without one for too long.
// So a reason that keeps changing is told too. Only a message that came very late gets more time as long as it moves.
func (w wait) explainAt(movedAt time.Time) time.Time {
	at := w.since.Add(cmp.Or(explanations[w.reason].after, longestSilence))
	if w.untoldSince.IsZero() {
		return at
	}
	overdueAt := later(w.untoldSince.Add(longestSilence), w.firstSeen.Add(firstLook))
	cameLate := w.firstSeen.Sub(w.untoldSince) > lateAfter
	if cameLate {
		overdueAt = later(overdueAt, movedAt.Add(stillAfter))
	}
	if explanations[w.reason].mayBeBrief {
		overdueAt = later(overdueAt, w.since.Add(firstLook))
	}
	return earlier(at, overdueAt)
}

// waits are oldest first. They are shared between states, so they are replaced and never edited.
type waits []wait

func (ws waits) has(reason HoldReason) bool {
	return slices.ContainsFunc(ws, func(w wait) bool { return w.reason == reason })
}

// of returns a message's wait, which is zero if it has none.
func (ws waits) of(message chat.InputKey) wait {
	if i := slices.IndexFunc(ws, func(w wait) bool { return w.message == message }); i >= 0 {
		return ws[i]
	}
	return wait{}
}

// explainWaits keeps the promise never to be silent. Every message that does not move has a reason,
// which its sender is told. Whatever has no words or card of its own gets the screen.
func explainWaits(s *step) {
	if s.state.Cards.Screen.Card != nil {
		s.plan.Look.Terminal = true
	}
	if isReportOutdated(s) {
		s.wakeAt(s.now)
		return
	}
	noteWaits(s)
	handleHoldCard(s)
	for _, w := range s.state.waits {
		explainWait(s, w)
	}
	followScreen(s)
}

// isReportOutdated reports whether the next step, which follows at once, will know better why things stand still.
func isReportOutdated(s *step) bool {
	look := s.plan.Look
	look.Terminal = s.seen.Asked.Terminal
	hasMovedOn := s.hasEffects() || len(s.plan.Commit.Update.Results) > 0 || len(s.seen.Agent.Events) > 0
	return hasMovedOn || look != s.seen.Asked
}

// noteWaits finds the present reason of each open message, and keeps the times of those that it had before.
func noteWaits(s *step) {
	var found waits
	for _, message := range s.inputs().all(Input.isOpen) {
		reason := holdOf(s, message)
		if reason == "" {
			continue
		}
		w := s.state.waits.of(message.Key())
		if w.reason == "" {
			w = newWait(s, message)
		}
		isInMovingQueue := reason == HoldMoving && w.since.Before(s.state.movedAt)
		if w.reason != reason || isInMovingQueue {
			w.reason = reason
			w.since = s.now
		}
		switch {
		case isExplained(s, message, reason):
			w.untoldSince = time.Time{}
		case w.untoldSince.IsZero():
			w.untoldSince = s.now
		}
		found = append(found, w)
	}
	s.state.waits = found
	if found.has(HoldMoving) {
		s.wakeAt(s.state.movedAt.Add(stillAfter))
	}
}

// newWait begins a wait. Unless they know its reason, the sender has waited since they wrote,
// however late the message has come here and however often the daemon has started since.
func newWait(s *step, message *Input) wait {
	w := wait{message: message.Key(), firstSeen: s.now}
	hasHadDialogs := message.verb() == chat.VerbRewind && message.Stage == Submitting
	isOnItsWay := message.Stage != Accepted && message.Stage != Running && !hasHadDialogs
	if isOnItsWay {
		w.untoldSince = message.Content.WrittenAt()
	}
	return w
}

// isExplained reports whether the sender has been told a reason, and still has the card that is its way on.
func isExplained(s *step, message *Input, reason HoldReason) bool {
	how, cards := explanations[reason], s.state.Cards
	lacksButton := how.button != "" && cards.Hold.Reason != reason
	lacksScreen := how.screen == screenAlways && cards.Screen.Card == nil
	return message.ToldHold == reason && !lacksButton && !lacksScreen
}

// explainWait tells a reason when it is due: once for all the messages that have it, as a reply to the last of them.
// One that comes back after another is told again, so that the newest notice is the true one.
func explainWait(s *step, w wait) {
	how := explanations[w.reason]
	if isExplained(s, s.inputs().find(w.message), w.reason) {
		return
	}
	if due := w.explainAt(s.state.movedAt); s.now.Before(due) {
		s.wakeAt(due)
		return
	}
	mayOpenScreen := how.screen != noScreen && s.state.Cards.Screen.Card == nil
	if mayOpenScreen && !s.seen.Asked.Terminal {
		s.plan.Look.Terminal = true
		return
	}

	held := s.inputs().all(func(i Input) bool { return s.state.waits.of(i.Key()).reason == w.reason })
	for _, message := range held {
		message.noteHoldTold(w.reason)
	}
	last := held[len(held)-1]
	why := holdNotice(s, w.reason, last)
	switch {
	case mayOpenScreen && needsScreen(s, w.reason):
		openScreen(s, ScreenOffered, last.Content.To, why)
	case how.button != "" && s.state.Cards.Hold.Card == nil:
		card := s.newCard(last.Content.To, how.need, why.WithButton(how.button))
		s.state.Cards.Hold = HoldCard{Reason: w.reason, Card: card}
		s.postCard(card)
	default:
		s.tell(last.Content.To, why)
	}
}

// holdNotice words a reason, and the ways on that work for this message.
func holdNotice(s *step, reason HoldReason, message *Input) chat.Reply {
	how := explanations[reason]
	var args []chat.Arg
	switch reason {
	case HoldLimit:
		args = append(args, chat.Arg{Time: s.limit().resetsAt()})
	case HoldResume:
		args = append(args, chat.Arg{Time: s.limit().endsAt()})
	case HoldSlot:
		args = append(args, chat.Number(s.seen.Slot.Taken))
	case HoldTimers:
		args = append(args, chat.Number(s.seen.Slot.Taken), chat.Number(s.seen.Slot.KeptByTimers))
	case HoldSetting:
		args = append(args, chat.Text(s.seen.Agent.Delivery.Setting))
	default:
	}
	why := chat.Notice(how.say, args...)
	if message.canBeRecalled() {
		why = why.Add(chat.SayWayRecall)
	}
	if how.isFault {
		why = why.Add(adviceForFault(s))
	}
	return why
}

func adviceForFault(s *step) chat.Say {
	if s.record().Adopted {
		return chat.SayWayDetach
	}
	return chat.SayWayRestart
}

// wordsForEndedWait close the card of a reason that has passed. They do not say that the wait is over while a message still waits.
func wordsForEndedWait(s *step) chat.Say {
	if s.inputs().has(isWaitingInQueue) {
		return chat.SayOutdated
	}
	return chat.SayNoLongerHeld
}
